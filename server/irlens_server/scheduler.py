"""Runs analysis off the event loop, and drops work that an edit has superseded."""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import Any, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from irlens import cache
from irlens.closures.analysis import Analysis
from irlens.closures.index import Checkpoint, index_around
from irlens.closures.preparation import prepare
from irlens.limits import InputError
from irlens.program.program import Program
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens_server.progress import Progress
from irlens_server.workspace import Workspace

T = TypeVar("T")

# Where flow takes longer than this, a request made while typing is answered from the flow before the edit.
_SLOW_SECONDS = 0.15
# A module of up to this size is analysed in about the time that a hover may take.
_QUICK_CHARACTERS = 4_000_000
# A small module may turn out to be part of a large program.
_LONGEST_WAIT_SECONDS = 1.5


class Superseded(JsonRpcException):
    def __init__(self) -> None:
        super().__init__("The document has changed.", lsp.LSPErrorCodes.ContentModified)


class BeyondLimits(JsonRpcException, InputError):
    """Reaches the editor as a refusal, unless the feature has something else to show."""


class Scheduler:
    def __init__(self, server: LanguageServer, files: Workspace) -> None:
        self._server, self._files = server, files
        self._thread = ThreadPoolExecutor(1)
        self.generation = 0
        # By path: the last analysis that was not stale, and whether its flow was slow.
        self._latest: dict[str, tuple[Analysis, bool]] = {}
        self._overdue: set[str] = set()
        self._jobs: dict[tuple[Module, bool], asyncio.Future[Any]] = {}

    def supersede(self, uri: str) -> None:
        self.generation += 1
        self._jobs = {}
        needed = {document.module.path for document in self._files.documents.values()}
        self._latest = {path: kept for path, kept in self._latest.items() if path in needed}
        self._overdue &= needed

    def checkpoint(self) -> Checkpoint:
        """One that gives up at the next change."""
        generation = self.generation

        def check() -> None:
            if self.generation != generation:
                raise Superseded

        return check

    async def run(self, work: Callable[[Checkpoint], T]) -> T:
        """Heavy work goes one job at a time, since threads would only slow each other down."""
        return await asyncio.get_running_loop().run_in_executor(self._thread, work, self.checkpoint())

    async def idle(self) -> None:
        """Waits for the heavy work that has been asked for."""
        await self.run(lambda _: None)

    def _analyse(self, module: Module, hurry: bool, progress: Progress, checkpoint: Checkpoint) -> Analysis:
        checkpoint()
        program = self._files.program(module)
        prepare(program.modules, "spawn", cache.is_worthwhile(program.modules), progress.indexed, checkpoint)
        progress.step = "following closures", 90
        known = [self._latest[one.path] for one in (module, *program.modules) if one.path in self._latest]
        earlier, was_slow = known[0] if known else (None, False)
        started = time.perf_counter()
        analysis = Analysis(program, earlier, checkpoint, hurry and was_slow)
        checkpoint()
        if not analysis.stale:
            is_new = earlier is None or analysis.flow is not earlier.flow
            slow = time.perf_counter() - started > _SLOW_SECONDS if is_new else was_slow
            self._latest.update({one.path: (analysis, slow) for one in program.modules})
        return analysis

    async def _job(self, module: Module, hurry: bool) -> Analysis:
        if (module, hurry) not in self._jobs:
            progress, loop = Progress(self._server, "Indexing IR"), asyncio.get_running_loop()
            job: asyncio.Future[Any] = loop.run_in_executor(
                None if hurry else self._thread, self._analyse, module, hurry, progress, self.checkpoint()
            )
            # A job that is superseded after its requests were cancelled has nobody left to hear of it.
            job.add_done_callback(asyncio.Future.exception)
            self._jobs[module, hurry] = job
            progress.follow(job)
        try:
            analysis: Analysis = await asyncio.shield(self._jobs[module, hurry])
        except InputError as error:
            raise BeyondLimits(str(error), lsp.LSPErrorCodes.RequestFailed) from error
        return analysis

    async def analysis(self, module: Module) -> Analysis:
        """Of the module's program, as it is now. Raises Superseded if that changes first."""
        return await self._job(module, hurry=False)

    async def recent_analysis(self, module: Module) -> Analysis:
        """For what is shown while typing: on a large program it may be `stale`, and so come at once."""
        exact = self._jobs.get((module, False))
        is_slow = self._latest.get(module.path, (None, False))[1]
        return await self._job(module, hurry=is_slow and not (exact and exact.done()))

    async def analysis_for_hover(self, module: Module, item: Item) -> Analysis:
        """Until a large module or program has been analysed once, this is of the one function alone."""
        if self.has_analysed(module) or not item.is_function:
            return await self.recent_analysis(module)
        if module.starts[-1] < _QUICK_CHARACTERS and module.path not in self._overdue:
            with suppress(TimeoutError):
                return await asyncio.wait_for(self.recent_analysis(module), _LONGEST_WAIT_SECONDS)
            self._overdue.add(module.path)
        return await asyncio.to_thread(lambda: Analysis(Program([module]), partial=index_around(module, item)))

    def has_analysed(self, module: Module) -> bool:
        return module.path in self._latest
