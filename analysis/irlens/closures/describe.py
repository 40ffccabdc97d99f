"""Words for what analysis found, shared by hovers and reports."""

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.captures import Reason, Variable
from irlens.closures.flow import Site
from irlens.closures.idioms import Unit, UnitReader
from irlens.closures.solver import Location
from irlens.program import debuginfo
from irlens.program.program import Symbol
from irlens.program.targets import Target
from irlens.syntax.lexer import spell
from irlens.syntax.module import Place

CAVEATS = {
    "open": "modules that are not here can supply other targets",
    "lost": "the value passes through code or memory that irlens cannot follow",
    "": "flow does not show every target",
}
_STEPS = {"load": "loaded", "store": "stored", "phi": "merged", "select": "chosen", "ret": "returned"}


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def travel(transport: str, target: Target) -> str:
    """How a funcval call passes its env."""
    if transport in ("", "stub", "explicit"):
        return {
            "": "",
            "stub": "stub ABI: env is the first argument",
            "explicit": "explicit: env is passed unless null",
        }[transport]
    register = target.register(transport).replace("X18", "X18 (X15 in LLVM 22)")
    return f"{transport}: env is in {register}" if register else f"{transport}: env is a hidden argument"


def unit_of(analysis: Analysis, record: Record) -> Unit:
    layout = analysis.indexes[record.function.module].layout
    return UnitReader(analysis.place(record.site).item.code, layout).read(analysis.statement(record.site))


def call_line(analysis: Analysis, record: Record) -> str:
    """The whole unit as `call dest, fn, argc, args…`."""
    unit = unit_of(analysis, record)
    code, call = analysis.place(record.site).item.code, unit.call
    operands = list(call.shape.operands)
    if record.kind == "funcval":
        del operands[call.shape.signature.env_index]
    merges = [user for user, _ in code.uses.get(call.result, ()) if user.opcode == "phi"] if unit.plain_edge else []
    result = (merges[0] if merges else call).result
    assert call.shape.callee
    called = (unit.pair if record.kind == "funcval" else "") or unit.code
    function = code.source(call, call.shape.callee) if called[:1] in ("", "@") else "%" + spell(called)
    arguments = [" ".join(code.source(call, value).split()) for value in operands]
    verb = "tail_call" if {"tail", "musttail"} & set(call.shape.flags) else "call"
    return f"{verb} " + ", ".join(["%" + spell(result) if result else "_", function, str(len(operands)), *arguments])


def variable_name(variable: Variable) -> str:
    """Its name in the source, where there is debug info."""
    names = (debuginfo.variable_name(variable.place.module, variable.item, cell.result) for cell in variable.cells)
    return next(filter(None, names), "")


def variable_label(variable: Variable) -> str:
    return variable_name(variable) or ("%" + spell(variable.cells[0].result) if variable.cells else "(no cell)")


def route_of(analysis: Analysis, record: Record, target: Symbol) -> list[Reason]:
    """The steps by which a target reaches a call."""
    steps: list[Reason] = []
    function = None
    for step in analysis.routes.between(target, Site(record.function, record.call.code)):
        if isinstance(step, Site):
            within = f" in {_literal(step.function.name)}" if step.function != function else ""
            reason = Reason(f"{_verb(analysis, step) if steps else 'named'}{within} at {{}}", (_place(analysis, step),))
            function = step.function
        else:
            reason = _kept(analysis, step)
        steps += [] if steps and steps[-1].places == reason.places else [reason]
    return steps


def _place(analysis: Analysis, site: Site) -> Place:
    """A result belongs to no one instruction, unless the function has a single `ret`."""
    place = analysis.place(site)
    is_result = site.node in analysis.flow.instances[site.function].facts.results
    returns = [one for one in place.item.code.instructions if one.opcode == "ret"] if is_result else []
    return Place.of(place.module, place.item, returns[0]) if len(returns) == 1 else place


def _verb(analysis: Analysis, site: Site) -> str:
    statement = analysis.statement(site)
    if statement.index < 0:
        return "received" if site.node in analysis.flow.instances[site.function].facts.parameters else "returned"
    return _STEPS.get(statement.opcode, "the result" if statement.shape.callee else "copied")


def _kept(analysis: Analysis, field: Location) -> Reason:
    holder, part = field.object, "an element" if field.stride else f"offset {field.offset}"
    if holder.kind == "itab":
        return Reason(
            f"a method of {_literal(holder.key[1].key.name)} at {{}}", (analysis.program.place(holder.key[1].key),)
        )
    if holder.kind == "global":
        return Reason(f"kept in {part} of {_literal(holder.key.name)} at {{}}", (analysis.program.place(holder.key),))
    return Reason(f"kept in {part} of the object from {{}}", (analysis.place(holder.key),))


def _literal(name: str) -> str:
    return llgo.without_import_paths(name).replace("{", "{{").replace("}", "}}")
