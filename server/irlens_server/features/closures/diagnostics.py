"""Keeps the diagnostics of open documents current.

On a large module they come in stages: the checks that need no flow at once, and the rest when typing pauses.
Until then, what the last full check found in the items that have not changed stays in place.
"""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from lsprotocol import types as lsp

from irlens.checks import llvm_verdict
from irlens.checks.finding import Finding
from irlens.checks.registry import as_configured, global_findings, local_findings
from irlens.closures.index import Checkpoint
from irlens.limits import InputError
from irlens.llvm.process import Worker
from irlens.llvm.verification import Problem, Verification, verify
from irlens.syntax.module import Module, Place
from irlens_server.features.closures.diagnostic_data import as_diagnostic
from irlens_server.scheduler import Superseded
from irlens_server.server import Server
from irlens_server.workspace import Document

_LARGE_CHARACTERS, _ITEMS_AT_A_TIME = 300_000, 500
# The first lets the requests that follow a change go first. The second waits for a pause in typing.
_BREATH_SECONDS, _PAUSE_SECONDS = 0.02, 0.3


@dataclass
class _State:
    """What is known of one document. `sent` is what the client has, and for which version."""

    found: dict[str, list[Finding]] = field(default_factory=dict)
    sent: tuple[int | None, list[dict[str, Any]]] = (None, [])
    verified: Module | None = None
    task: "asyncio.Task[None] | None" = None
    first_stage: asyncio.Event = field(default_factory=asyncio.Event)


def _carried(findings: list[Finding], module: Module) -> list[Finding]:
    """Those whose item is still there, placed in the module as it is now."""

    def moved(place: Place) -> Place:
        return place._replace(module=module) if place.module.path == module.path and place.item in module else place

    return [
        one
        if one.place.module is module
        else one._replace(
            place=moved(one.place), related=tuple(r._replace(place=moved(r.place)) for r in one.related), fix=None
        )
        for one in findings
        if one.place.item in module
    ]


class Diagnostics:
    def __init__(self, server: Server) -> None:
        self.server = server
        self.states: dict[str, _State] = {}
        self._worker, self._llvm_thread = Worker(), ThreadPoolExecutor(1)

    def findings(self, document: Document) -> list[Finding]:
        stages = self.states[document.uri].found.values()
        found = [one for stage in stages for one in _carried(stage, document.module)]
        return list(as_configured(found, self.server.files.config(document.module)))

    async def _deliver(self, document: Document, is_final: bool) -> None:
        state, server = self.states[document.uri], self.server
        items = await asyncio.to_thread(
            lambda: [as_diagnostic(server.positions, one) for one in self.findings(document)]
        )
        if items != state.sent[1] or (is_final and state.sent[0] != document.version):
            state.sent = document.version, items
            if not server.supports("text_document.diagnostic"):
                params = {"uri": document.uri, "version": document.version, "diagnostics": items}
                server.notify_plainly(lsp.TEXT_DOCUMENT_PUBLISH_DIAGNOSTICS, params)
            elif state.first_stage.is_set() and server.supports("workspace.diagnostics.refresh_support"):
                server.workspace_diagnostic_refresh(None)
        state.first_stage.set()
        while server.files.complaints:
            server.warn_once(server.files.complaints.pop())

    def _local(self, module: Module, checkpoint: Checkpoint) -> list[Finding]:
        program, found = self.server.files.program(module), []
        for start in range(0, len(module.items), _ITEMS_AT_A_TIME):
            checkpoint()
            found += local_findings(program, module, module.items[start : start + _ITEMS_AT_A_TIME])
        return found

    async def _ask_llvm(self, module: Module) -> list[Problem]:
        """A small module goes to a worker that stays. A large one gets its own, so that it can be stopped."""
        if module.starts[-1] <= _LARGE_CHARACTERS:
            return await asyncio.get_running_loop().run_in_executor(self._llvm_thread, verify, module, self._worker)
        verification = Verification([module])
        try:
            return await asyncio.shield(asyncio.wrap_future(verification.problems))
        finally:
            verification.cancel()

    async def _verify(self, module: Module, state: _State) -> None:
        if not self.server.settings.verify:
            state.found["llvm"], state.verified = [], None
        elif state.verified is not module:
            problems = await self._ask_llvm(module)
            state.found["llvm"] = await asyncio.to_thread(llvm_verdict.findings, problems)
            state.verified = module if all(problem.stage != "abort" for problem in problems) else None

    async def _stages(self, document: Document) -> None:
        state, module, scheduler = self.states[document.uri], document.module, self.server.scheduler
        is_typing = module.starts[-1] > _LARGE_CHARACTERS and scheduler.has_analysed(module)
        if is_typing:
            state.found["local"] = await asyncio.to_thread(self._local, module, scheduler.checkpoint())
            await self._deliver(document, is_final=False)
            await asyncio.sleep(_PAUSE_SECONDS)
        verifying = asyncio.ensure_future(self._verify(module, state))
        try:
            analysis = await scheduler.analysis(module)
            if not is_typing:
                state.found["local"] = await scheduler.run(partial(self._local, module))
            state.found["global"] = await scheduler.run(partial(global_findings, analysis))
        except InputError as error:
            state.found = {"local": [llvm_verdict.UNVERIFIED.at(Place.at(module, 0, 0), f"not analysed: {error}")]}
        finally:
            if (task := asyncio.current_task()) and task.cancelling():
                verifying.cancel()
        await verifying
        await self._deliver(document, is_final=True)

    async def _check(self, document: Document) -> None:
        is_large, is_new = document.module.starts[-1] > _LARGE_CHARACTERS, not self.states[document.uri].found
        await asyncio.sleep(_BREATH_SECONDS * ((3 if is_new else 1) if is_large else 0.25))
        with suppress(Superseded):
            await self._stages(document)

    def restart(self, changed: str) -> None:
        """A change to one module can bear on every other of its program."""
        documents = self.server.files.documents
        for uri, state in list(self.states.items()):
            if state.task:
                state.task.cancel()
            if uri not in documents:
                del self.states[uri]
                self.server.text_document_publish_diagnostics(lsp.PublishDiagnosticsParams(uri, []))
        for uri in sorted(documents, key=lambda uri: uri != changed):
            state = self.states.setdefault(uri, _State())
            if uri == changed:
                state.first_stage.set()
                state.first_stage = asyncio.Event()
            state.task = asyncio.ensure_future(self._check(documents[uri]))

    async def settled(self, uri: str, first_stage_will_do: bool = False) -> _State:
        while True:
            state = self.states[self.server.buffer(uri).uri]
            task, stage = state.task, state.first_stage
            assert task
            waiting = [task, *([asyncio.ensure_future(stage.wait())] if first_stage_will_do else [])]
            await asyncio.wait(waiting, return_when=asyncio.FIRST_COMPLETED)
            if state.task is task:
                if task.done():
                    task.result()
                return state
