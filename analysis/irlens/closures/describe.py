"""Words for what analysis found, shared by hovers and reports."""

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.captures import Reason, Variable
from irlens.closures.flow import Site
from irlens.closures.idioms import UnitReader
from irlens.program import debuginfo
from irlens.program.program import Symbol
from irlens.program.targets import Target
from irlens.syntax.code import Statement
from irlens.syntax.lexer import spell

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
    register = target.register(transport)
    return f"{transport}: env is in {register}" if register else f"{transport}: env is a hidden argument"


def call_line(analysis: Analysis, record: Record) -> str:
    """The whole unit as `call dest, fn, argc, args…`."""
    code, call = analysis.place(record.site).item.code, analysis.statement(record.site)
    unit = UnitReader(code, analysis.indexes[record.function.module].layout).read(call)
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
    previous: Statement | None = None
    for step in analysis.flow.route(target, Site(record.function, record.call.code)):
        if isinstance(step, Site):
            statement, place = analysis.statement(step), analysis.place(step)
            verb = _STEPS.get(statement.opcode, "returned by the call" if statement.shape.callee else "copied")
            if statement.index < 0:
                is_parameter = step.node in analysis.flow.instances[step.function].facts.parameters
                verb = "received as a parameter" if is_parameter else "returned"
            text = f"{verb if steps else 'named'} in {_literal(step.function.name)} at {{}}"
            if not previous or steps[-1].places != (place,):
                steps.append(Reason(text, (place,)))
            previous = statement
            continue
        holder, offset = step.object, f"offset {step.offset}" if not step.stride else "an element"
        if holder.kind in ("global", "itab"):
            symbol = holder.key if holder.kind == "global" else holder.key[1].key
            where = f"at {offset} of" if holder.kind == "global" else "in the method table of"
            kept = Reason(f"kept {where} {_literal(symbol.name)}, {{}}", (analysis.program.place(symbol),))
        else:
            kept = Reason(f"kept at {offset} of the {holder.kind} object made at {{}}", (analysis.place(holder.key),))
        steps += [] if steps and steps[-1].places == kept.places and not previous else [kept]
        previous = None
    return steps


def _literal(name: str) -> str:
    return llgo.without_import_paths(name).replace("{", "{{").replace("}", "}}")
