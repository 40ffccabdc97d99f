"""Copies a captured value into the env, and drops its heap cell.

    %n = call ptr @AllocZ(i64 8)           becomes   %n = alloca i64
    store ptr %n, ptr %slot                          store i64 (load %n), ptr %slot

The body then reads the slot where it used to read the cell.
"""

from irlens.closures.analysis import Analysis
from irlens.closures.captures import Variable
from irlens.program.abi import scalars
from irlens.program.layout import Layout
from irlens.rewrites.function_patch import local
from irlens.rewrites.reshape import Change, Reshaper, first_objection
from irlens.syntax import types
from irlens.syntax.types import Type

NAME = "by-value"
TITLE = "Copy captured values into the env"


def _slot_type(variable: Variable, layout: Layout) -> Type | None:
    """A type that carries every byte, and is as aligned as any access claims."""
    accesses = [*variable.usage.reads, *variable.usage.writes]
    claimed = max([1, *(one.statement.shape.align for one in accesses)])
    if any(one.statement.shape.callee for one in accesses):
        claimed = max(claimed, min(layout.word, variable.size & -variable.size))
    type = variable.type
    if type and layout.measure(type).align >= claimed:
        # Padding is not copied with a typed value, so nothing else may be kept in it.
        parts = scalars(type, layout)
        if all(one.type is type for one in accesses) or (
            all(part == f"i{8 * layout.word}" for part in parts) and len(parts) * layout.word == variable.size
        ):
            return type
    for width in (8, 4, 2, 1):
        unit = types.integer(8 * width)
        if variable.size % width == 0 and layout.measure(unit).align >= claimed:
            return types.array(variable.size // width, unit)
    return None


def objection(analysis: Analysis, number: int, variable: Variable) -> str:
    layout = analysis.indexes[number].layout
    if variable.kind not in ("by-value", "constant"):
        return f"it is {variable.kind}: {variable.reason}"
    if len(variable.cells) > 1:
        return "each turn of its loop gets a new cell, which the loop itself reads"
    if variable.cells[0].opcode != "call":
        return "its cell is not on the heap"
    if layout.size(variable.cells[0].shape.operands[0].type) != layout.word:
        return "the module has no data layout that gives its pointer size"
    type = _slot_type(variable, layout)
    if type is None or layout.measure(type).align > 2 * layout.word:
        return "it needs more alignment than an env has"
    if any(
        one.offset is not None and one.type and one.offset + layout.size(one.type) > variable.size
        for one in (*variable.usage.reads, *variable.usage.writes)
    ):
        return "it is accessed beyond its size"
    return first_objection(analysis, number, variable)


def apply(reshaper: Reshaper, variable: Variable) -> None:
    layout, cell, creator = reshaper.captures.layout, variable.cells[0], reshaper.function(variable.item)
    type = _slot_type(variable, layout)
    assert type
    name, align = local(creator.fresh("cell")), f", align {layout.measure(type).align}"
    # In the entry block it is allocated once, however often its declaration runs.
    creator.insert_before(creator.code.instructions[0], f"{name} = alloca {type}{align}")
    creator.replace(cell, f"store {type} zeroinitializer, ptr {name}{align}{creator.debug_suffix(cell)}")
    creator.substitute(cell.result, name)
    creator.leaves_gaps = True
    for capture in variable.usage.captures:
        reshaper.change(capture, Change(type=type))
    reshaper.patch.done["heap cells dropped"] += 1
