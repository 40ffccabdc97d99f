"""The two ends of an env: how its creator fills it, and how its entry reads it."""

from typing import NamedTuple

from irlens.closures import llgo
from irlens.program.layout import Layout
from irlens.syntax.code import Code, Statement
from irlens.syntax.types import Type


class Slot(NamedTuple):
    """One field of an env, as it is written or read. `address` computes where it is, unless it is first."""

    offset: int
    type: Type
    access: Statement
    address: Statement | None = None


class Creation(NamedTuple):
    """An allocation that is filled and paired with an entry. `strays` use the env in some other way."""

    entry: str
    allocation: Statement
    pairing: Statement
    slots: tuple[Slot, ...]
    strays: tuple[Statement, ...]


class Reading(NamedTuple):
    """What an entry does with its env. A slot's `access` yields the field's value.

    `records` load the whole env, `fields` are the addresses of fields, and `strays` are all other uses.
    """

    slots: tuple[Slot, ...]
    records: tuple[Statement, ...]
    fields: tuple[Statement, ...]
    strays: tuple[Statement, ...]


def real_uses(code: Code, name: str) -> list[Statement]:
    """The instructions that use a value, less those that only describe it to a debugger."""
    users = dict.fromkeys(user for user, _ in code.uses.get(name, ()))
    return [user for user in users if user.opcode != "debug" and not user.callee.startswith("llvm.dbg.")]


def env_half_uses(code: Code, creation: Creation) -> list[Statement]:
    """What the creator does with the env after taking it out of the pair again."""
    extracts = [one for one in real_uses(code, creation.pairing.result) if one.opcode == "extractvalue"]
    return [user for one in extracts if one.shape.indices == (1,) for user in real_uses(code, one.result)]


def constant_offset(one: Statement, layout: Layout) -> int | None:
    if one.opcode != "getelementptr":
        return None
    offset, stride = layout.displacement(one.shape.source, one.shape.operands[1:])
    return None if stride else offset


def allocated_size(one: Statement | None, layout: Layout) -> int | None:
    """The size of what an instruction allocates, if it is an allocation and that is known."""
    if one and one.opcode == "alloca" and not one.shape.operands:
        return layout.size(one.shape.source)
    if one and llgo.runtime_name(one.callee) in (llgo.ALLOCATOR, llgo.ZEROING_ALLOCATOR) and one.shape.operands:
        return one.shape.operands[0].number
    return None


def read_creation(code: Code, layout: Layout, entry: str, allocation: Statement, pairing: Statement) -> Creation:
    slots, strays = [], []
    for user in real_uses(code, allocation.result):
        offset = constant_offset(user, layout)
        address = user if offset is not None else None
        pointer = address.result if address else allocation.result
        for one in real_uses(code, pointer) if address else [user]:
            if one.opcode == "store" and one.operand(1) == pointer and one.operand(0) != pointer:
                slots.append(Slot(offset or 0, one.shape.operands[0].type, one, address))
            elif one is not pairing:
                strays.append(one)
    return Creation(entry, allocation, pairing, tuple(sorted(slots, key=lambda slot: slot.offset)), tuple(strays))


def read_env(code: Code, layout: Layout) -> Reading:
    return read_through(code, layout, code.parameters[code.header.shape.signature.env_index :][:1])


def read_through(code: Code, layout: Layout, pointers: list[str]) -> Reading:
    """`pointers` are local values that all hold the env."""
    slots, records, fields, strays = [], [], [], []
    for user in (user for pointer in pointers for user in real_uses(code, pointer)):
        offset = constant_offset(user, layout)
        if offset is not None:
            fields.append(user)
            loads = [one for one in real_uses(code, user.result) if one.opcode == "load"]
            slots += [Slot(offset, load.shape.type, load, user) for load in loads]
        elif user.opcode != "load":
            strays.append(user)
        elif layout.resolve(user.shape.type).kind != "struct":
            slots.append(Slot(0, user.shape.type, user))
        else:
            records.append(user)
            for one in real_uses(code, user.result):
                if one.opcode == "extractvalue":
                    type, at = layout.member(user.shape.type, one.shape.indices)
                    slots.append(Slot(at, type, one))
                else:
                    strays.append(one)
    return Reading(tuple(slots), tuple(records), tuple(fields), tuple(strays))
