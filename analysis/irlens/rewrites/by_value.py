"""Copies a captured value into the env, and drops its heap cell.

    %n = call ptr @AllocZ(i64 8)           becomes   %n = alloca i64
    store ptr %n, ptr %slot                          store i64 (load %n), ptr %slot

The body then reads the slot where it used to read the cell. A loop variable's cells all become the one `alloca`.
"""

from irlens.closures.analysis import Analysis
from irlens.closures.captures import Captures, Variable, captures_of, phi_edges
from irlens.program.abi import scalars
from irlens.program.cfg import first_reached
from irlens.rewrites.env_proofs import first_objection
from irlens.rewrites.function_patch import local
from irlens.rewrites.reshape import Change, Reshaper
from irlens.syntax import types
from irlens.syntax.code import Code
from irlens.syntax.types import Type

NAME = "by-value"
TITLE = "Copy captured values into the env"


def _slot_type(variable: Variable, captures: Captures) -> Type | None:
    """A type that carries every byte, and is as aligned as any access claims."""
    layout, type, claimed = captures.layout, variable.type, captures.claimed_alignment(variable.usage)
    if type and layout.measure(type).align >= claimed:
        # Padding is not copied with a typed value, so nothing else may be kept in it.
        is_only_type = all(one.type is type for one in (*variable.usage.reads, *variable.usage.writes))
        parts = scalars(type, layout)
        is_all_words = set(parts) == {f"i{8 * layout.word}"} and len(parts) * layout.word == variable.size
        if is_only_type or is_all_words:
            return type
    for width in (8, 4, 2, 1):
        unit = types.integer(8 * width)
        if variable.size % width == 0 and layout.measure(unit).align >= claimed:
            return types.array(variable.size // width, unit)
    return None


def _uses_an_earlier_cell(code: Code, variable: Variable) -> bool:
    """Whether the declaring function touches one turn's cell once the next turn's has been allocated."""
    usage = variable.usage
    uses = [(one.root, one.statement) for one in (*usage.reads, *usage.writes)]
    uses += [(one.root, one.slot.access) for one in usage.captures if one.root]
    uses += [edge for cell in variable.cells if cell.opcode == "phi" for edge in phi_edges(code, cell)]
    for root in variable.cells:
        others = [cell for cell in variable.cells if cell is not root and cell.opcode != "phi"]
        if first_reached(code, others, [use for through, use in uses if through is root], barrier=root):
            return True
    return False


def objection(analysis: Analysis, number: int, variable: Variable) -> str:
    if variable.kind not in ("by-value", "constant"):
        return f"it is {variable.kind}: {variable.reason}"
    if reason := first_objection(analysis, number, variable):
        return reason
    captures = captures_of(analysis.program.modules[number])
    layout, accesses = captures.layout, (*variable.usage.reads, *variable.usage.writes)
    if _uses_an_earlier_cell(captures.code(variable.item), variable):
        return "its loop still uses one turn's cell after making the next"
    if any(layout.size(cell.shape.operands[0].type) != layout.word for cell in variable.cells):
        return "the module has no data layout that gives its pointer size"
    type = _slot_type(variable, captures)
    if type is None or layout.measure(type).align > 2 * layout.word:
        return "it needs more alignment than an env has"
    if any(one.type and not 0 <= (one.offset or 0) <= variable.size - layout.size(one.type) for one in accesses):
        return "it is accessed beyond its size"
    if any(one.item is variable.item and {"tail", "musttail"} & set(one.statement.shape.flags) for one in accesses):
        return "a tail call is given its address, and so could not be given one on the stack"
    return ""


def apply(reshaper: Reshaper, variable: Variable) -> None:
    creator, type = reshaper.function(variable.item), _slot_type(variable, reshaper.captures)
    assert type
    name, align = local(creator.fresh("cell")), f", align {reshaper.captures.layout.measure(type).align}"
    # In the entry block it is allocated once, however often its declaration runs.
    creator.insert_before(creator.code.instructions[0], f"{name} = alloca {type}{align}")
    for cell in variable.cells:
        creator.substitute(cell.result, name)
        if cell.opcode == "phi":
            creator.delete(cell)
        else:
            creator.replace(cell, f"store {type} zeroinitializer, ptr {name}{align}{creator.debug_suffix(cell)}")
            reshaper.patch.done["heap cells dropped"] += 1
    creator.leaves_gaps = True
    for capture in variable.usage.captures:
        reshaper.change(capture, Change(type=type))
