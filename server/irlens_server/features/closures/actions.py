"""The rewrites, as code actions."""

from collections.abc import Callable, Iterator

from lsprotocol import types as lsp

from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.captures import Variable, captures_of
from irlens.closures.llgo import is_llgo
from irlens.program.targets import TRANSPORTS
from irlens.rewrites import direct_calls, stubless
from irlens.rewrites.differences import line_edits
from irlens.rewrites.figures import outside_symbols
from irlens.rewrites.pipeline import CAPTURE_PASSES, Filter, Rewriter, default_transport
from irlens.syntax.module import Module
from irlens_server.features.closures.subject import Subject, subject_at
from irlens_server.features.code_actions import resolves_edits
from irlens_server.server import Action, Cursor, Edits, Server

STUBLESS_TITLE = "Rewrite to the stubless ABI"
_WHOLE_FILE = {
    "constants": "Recreate every constant capture in this file",
    "by-value": "Capture by value wherever possible in this file",
    "direct-calls": "Make every proven call in this file direct",
    "cell-as-env": "Use a shared variable's cell as the env wherever possible in this file",
}


def _in_module(module: Module) -> Filter:
    def wanted(analysis: Analysis, one: Variable | Record) -> bool:
        return (
            analysis.program.modules[one.function.module] if isinstance(one, Record) else one.place.module
        ).path == module.path

    return wanted


class _Offers:
    """From a stale analysis no action is disabled: its objections are found when it is resolved."""

    def __init__(self, server: Server, module: Module, analysis: Analysis) -> None:
        self.server, self.module, self.analysis = server, module, analysis
        self.transport = server.files.config(module).transport

    def _rewrite(self, name: str, transport: str = "", wanted: Filter | None = None) -> Callable[[], Edits]:
        def compute() -> Edits:
            result = Rewriter(self.analysis, transport or self.transport, wanted).run([name])
            if result.transport and (outside := outside_symbols(result.after)):
                note = "irlens: the runtime and these outside symbols must be stubless too:\n" + "\n".join(outside)
                self.server.window_log_message(lsp.LogMessageParams(lsp.MessageType.Info, note))
            pairs = zip(result.before.program.modules, result.after.program.modules)
            return {old: line_edits(old, new) for old, new in pairs if new is not old}

        return compute

    def stubless(self, kind: str, name: str = "stubless", title: str = STUBLESS_TITLE) -> Iterator[Action]:
        known = self.transport or default_transport(self.analysis) or not stubless.applies(self.analysis)
        for transport in ("",) if known else TRANSPORTS:
            yield Action(title + f" ({transport})" * bool(transport), f"{kind}.{name}", self._rewrite(name, transport))

    def whole_file(self) -> Iterator[Action]:
        for name, title in _WHOLE_FILE.items():
            yield Action(title, f"source.irlens.{name}", self._rewrite(name, wanted=_in_module(self.module)))
        yield from self.stubless("source.irlens", "all", "Rewrite to the stubless ABI, with every closure pass")

    def one_call(self, record: Record) -> Action:
        def wanted(analysis: Analysis, one: Variable | Record) -> bool:
            return analysis.program is self.analysis.program and isinstance(one, Record) and one.site == record.site

        objection = "" if self.analysis.stale else direct_calls.objection(self.analysis, record)
        compute = self._rewrite(direct_calls.NAME, wanted=wanted)
        return Action(direct_calls.TITLE, f"refactor.rewrite.{direct_calls.NAME}", compute, _sentence(objection))

    def one_closure(self, variables: list[Variable]) -> Iterator[Action]:
        places = {variable.place for variable in variables}

        def wanted(analysis: Analysis, one: Variable | Record) -> bool:
            return isinstance(one, Variable) and one.place in places

        for name, one in CAPTURE_PASSES.items() if variables else ():
            disabled = ""
            if not self.analysis.stale:
                number = self.analysis.program.number_of(variables[0].place.module)
                objections = [one.objection(self.analysis, number, variable) for variable in variables]
                disabled = _sentence(objections[0]) if all(objections) else ""
            yield Action(one.TITLE, f"refactor.rewrite.{name}", self._rewrite(name, wanted=wanted), disabled)

    def at(self, subject: Subject) -> Iterator[Action]:
        entry, record = subject.named or subject.made or self.analysis.entry(*subject.function), subject.record
        is_entry = entry is not None and (entry.takes_env or bool(entry.pairings))
        if (is_entry or (record and record.kind == "funcval")) and stubless.applies(self.analysis):
            yield from self.stubless("refactor.rewrite")
        if record:
            yield self.one_call(record)
        elif subject.variable:
            yield from self.one_closure([subject.variable])
        elif entry and entry.kind == "closure":
            place = self.analysis.program.place(entry.symbol)
            seen = captures_of(place.module).seen_from(place.item) if place.item.kind == "define" else []
            yield from self.one_closure([variable for variable in seen if variable.item is not place.item])


def _sentence(objection: str) -> str:
    return objection and f"{objection[0].upper()}{objection[1:]}."


def register(server: Server) -> None:
    async def rewrites(cursor: Cursor, params: lsp.CodeActionParams) -> list[Action]:
        kinds = [getattr(kind, "value", kind) for kind in params.context.only or ()]
        automatic = params.context.trigger_kind == lsp.CodeActionTriggerKind.Automatic
        wants_source = any(kind.startswith("source") for kind in kinds) or not (kinds or automatic)
        subject = (
            await subject_at(server, cursor)
            if not kinds or any(kind.startswith("refactor") for kind in kinds)
            else None
        )
        if subject is None and not (wants_source and (kinds or is_llgo(cursor.module))):
            return []
        # An editor asks by itself after each keystroke. Resolving lists again, and never as an automatic request.
        hurry = automatic and resolves_edits(server)
        analysed = server.scheduler.recent_analysis if hurry else server.scheduler.analysis
        offers = _Offers(server, cursor.module, await analysed(cursor.module))
        subject = subject and await subject_at(server, cursor)
        found = list(offers.at(subject)) if subject else []
        if wants_source:
            repeated = not kinds and any(action.title.startswith(STUBLESS_TITLE) for action in found)
            found += offers.stubless("source.irlens") if stubless.applies(offers.analysis) and not repeated else ()
            found += offers.whole_file()
        return found

    server.action_sources.append(rewrites)
