"""Recreates constant captures inside the closures that use them.

    n := 42; return func() int { return n }

The cell and the env slot go, and the body says 42. A closure left with no captures is `{code, null}`.
"""

from irlens.closures.analysis import Analysis
from irlens.closures.captures import Variable
from irlens.closures.envs import real_uses
from irlens.rewrites.env_proofs import first_objection
from irlens.rewrites.patch import symbol
from irlens.rewrites.reshape import Change, Reshaper
from irlens.syntax import types
from irlens.syntax.types import Type

NAME = "constants"
TITLE = "Recreate constant captures inside the closure"


def objection(analysis: Analysis, number: int, variable: Variable) -> str:
    if variable.kind != "constant":
        return f"it is {variable.kind}, not constant"
    return first_objection(analysis, number, variable)


def _pieces(reshaper: Reshaper, variable: Variable) -> dict[int, tuple[Type, str]]:
    """The type and text of each constant that is stored, by offset."""
    code = reshaper.captures.code(variable.item)
    return {
        write.offset or 0: (value.type, code.source(write.statement, value))
        for write in sorted(variable.usage.writes, key=lambda write: write.offset or 0)
        for value in write.statement.shape.operands[:1]
    }


def _define(reshaper: Reshaper, variable: Variable, pieces: dict[int, tuple[Type, str]], name: str) -> None:
    layout, fields, end = reshaper.captures.layout, [], 0
    for offset, piece in (*pieces.items(), (variable.size, None)):
        if offset > end:
            fields.append((types.array(offset - end, types.integer(8)), "zeroinitializer"))
        if piece:
            fields.append(piece)
            end = offset + layout.size(piece[0])
    value = f"{fields[0][0]} {fields[0][1]}"
    if len(fields) > 1:
        listed = ", ".join(f"{type} {text}" for type, text in fields)
        value = f"{types.struct(tuple(type for type, _ in fields), packed=True)} <{{ {listed} }}>"
    align = max(layout.word, reshaper.captures.claimed_alignment(variable.usage))
    reshaper.module.add(name, f"{symbol(name)} = private unnamed_addr constant {value}, align {align}")


def apply(reshaper: Reshaper, variable: Variable) -> None:
    usage, pieces, cell = variable.usage, _pieces(reshaper, variable), variable.cells[0]
    done = {write.statement for write in usage.writes} | {capture.slot.access for capture in usage.captures}
    for read in usage.reads:
        zero = (read.type, "zeroinitializer")
        type, text = pieces.get(-1 if read.offset is None else read.offset, (None, "")) if pieces else zero
        if read.statement.opcode == "load" and type is read.type:
            reshaper.function(read.item).delete(read.statement)
            reshaper.function(read.item).substitute(read.statement.result, text)
            done.add(read.statement)
    # Whatever still wants an address, such as an index that varies, gets that of a constant.
    pointers = [(variable.item, cell), *((one.item, one.statement) for one in usage.arrivals)]
    address = "undef"
    for item, pointer in pointers:
        for user in real_uses(reshaper.captures.code(item), pointer.result):
            if user.opcode == "getelementptr":
                pointers.append((item, user))
            elif user not in done and address == "undef":
                name = reshaper.module.fresh(f"{variable.item.name}.constant")
                _define(reshaper, variable, pieces, name)
                address = symbol(name)
    creator = reshaper.function(variable.item)
    for statement in (cell, *(write.statement for write in usage.writes)):
        creator.delete(statement)
    creator.substitute(cell.result, address)
    for capture in usage.captures:
        reshaper.change(capture, Change(address))
    reshaper.patch.done["constant captures recreated"] += 1
