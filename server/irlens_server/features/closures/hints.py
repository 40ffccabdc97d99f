"""Inlay hints on env parameters, dynamic calls and captured variables."""

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.captures import captures_of
from irlens.closures.describe import CAVEATS, counted, variable_name
from irlens.closures.index import summary_of
from irlens.program.program import Symbol
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens_server.features.closures.marks import takes_env
from irlens_server.server import Hint, Server


def _call_hint(analysis: Analysis, record: Record) -> Hint:
    targets = list(dict.fromkeys(real for target in record.targets for real in analysis.calls.through_stubs(target)))
    names = [llgo.without_import_paths(target.name) for target in targets]
    where = names[0] if len(names) == 1 else counted(len(names), "target")
    label = f"{record.kind} → " + ((where + ("" if record.complete else ", …")) if names else "?")
    caveat = [] if record.complete else [f"Incomplete: {CAVEATS[record.unseen]}."]
    return Hint(analysis.place(record.site).end, label, "\n".join([*names[:10], *caveat]))


def _capture_hints(module: Module, item: Item) -> list[Hint]:
    captures, hints = captures_of(module), []
    for variable in captures.seen_from(item):
        name = variable_name(variable)
        places = [captures.place(item, one.statement) for one in variable.usage.arrivals if one.item is item]
        for place in places + [variable.place] * (variable.item is item):
            hints.append(Hint(place.end, f"{name or 'capture'}: {variable.kind}", str(variable.reason)))
    return hints


def register(server: Server) -> None:
    async def closure_hints(module: Module, item: Item) -> list[Hint]:
        wanted, hints = server.settings.inlay_hints, list[Hint]()
        if not item.is_function or module.is_duplicate(item):
            return hints
        facts = summary_of(item, module).facts
        if wanted.env_parameters and await takes_env(server, module, item):
            header = item.code.header
            hints.append(Hint(item.code.span(header, header.shape.operands[facts.signature.env_index]).end, "env"))
        if wanted.dynamic_calls and any(not call.callee for call in facts.calls):
            analysis = await server.scheduler.recent_analysis(module)
            records = analysis.records_in(Symbol(analysis.program.number_of(module), item.name))
            hints += [_call_hint(analysis, record) for record in records]
        if (
            wanted.captures
            and item.kind == "define"
            and (facts.pairs or facts.signature.hidden or llgo.is_literal(item.name))
        ):
            await server.scheduler.recent_analysis(module)
            hints += _capture_hints(module, item)
        return hints

    server.hint_sources.append(closure_hints)
