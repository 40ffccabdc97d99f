"""Follows a captured variable's cell through its creator and every closure that captures it."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from irlens.closures import llgo
from irlens.closures.envs import (
    Creation,
    Reading,
    Slot,
    constant_offset,
    env_half_uses,
    read_creation,
    read_env,
    real_uses,
)
from irlens.closures.index import summary_of
from irlens.program.layout import layout_of
from irlens.syntax.code import Code, Statement
from irlens.syntax.lexer import GAP
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens.syntax.types import Type

_ALIGNMENT = re.compile(rf"\balign{GAP}\(?{GAP}(\d{{1,10}})")


class Access(NamedTuple):
    """A use of a cell. `root` defines the pointer that it starts from. `type` and `offset` may be unknown."""

    item: Item
    statement: Statement
    root: Statement
    offset: int | None = None
    type: Type | None = None


class Capture(NamedTuple):
    """A cell's address, stored in a slot of a closure's env by the function `item`."""

    item: Item
    creation: Creation
    slot: Slot
    root: Statement | None


class Usage(NamedTuple):
    captures: list[Capture]
    reads: list[Access]
    writes: list[Access]
    # Uses that let the address itself be seen.
    exposures: list[Access]
    # The instructions by which closures get the address from their env.
    arrivals: list[Access]


def _list_for_argument(usage: Usage, call: Statement, position: int) -> list[Access]:
    attributes = call.shape.operands[position].attributes
    copies = call.callee.startswith(("llvm.memcpy.", "llvm.memmove.", "llvm.memset."))
    if "sret" in attributes or (copies and position == 0):
        return usage.writes
    return usage.reads if copies or "byval" in attributes else usage.exposures


def _inspections(code: Code, creation: Creation) -> Iterator[Statement]:
    """The ways in which a creator may get at the env's slots again, other than by calling the closure."""
    for one in creation.strays:
        is_handed_on = one.opcode in ("store", "insertvalue", "icmp") or (one.shape.callee and not one.callee)
        if not (is_handed_on or one.refers_to(creation.entry) or one.callee.startswith("llvm.lifetime.")):
            yield one
    yield from (one for one in env_half_uses(code, creation) if one.opcode in ("load", "getelementptr"))


class Tracer:
    """Statements are compared by identity, so it keeps each function's parse while it lives."""

    def __init__(self, module: Module) -> None:
        self.module, self.layout = module, layout_of(module)
        self._codes: dict[Item, Code] = {}
        self._creations: dict[Item, list[Creation]] = {}
        self._filling: dict[Statement, list[tuple[Creation, Slot]]] = {}

    def code(self, item: Item) -> Code:
        return self._codes.get(item) or self._codes.setdefault(item, item.code)

    def creations(self, item: Item) -> list[Creation]:
        """The source closures that a function makes. A bound method captures a value, not a variable."""
        if item not in self._creations:
            summary = summary_of(item, self.module)
            found = self._creations[item] = []
            for pair in sorted(summary.facts.pairs, key=lambda pair: summary.origins[pair.site]):
                entry = self.module.find("@", pair.entry)
                is_source = not (llgo.is_bound(pair.entry) or llgo.is_stub(pair.entry) or pair.loose)
                if pair.fields and entry and entry.is_function and (is_source or llgo.is_literal(pair.entry)):
                    code = self.code(item)
                    allocation, pairing = (code.instructions[summary.origins[n]] for n in (pair.env, pair.site))
                    found.append(read_creation(code, self.layout, pair.entry, allocation, pairing))
                    for slot in found[-1].slots:
                        self._filling.setdefault(slot.access, []).append((found[-1], slot))
        return self._creations[item]

    def trace(self, item: Item, roots: list[Statement], captures: list[Capture]) -> Usage:
        """Every use of the cell that `roots` define, or that `captures` store."""
        usage = Usage(captures, [], [], [], [])
        for root in roots:
            self._follow(usage, item, root, roots)
        seen = set()
        for capture in usage.captures:
            entry = self.module.find("@", capture.creation.entry)
            inspections = _inspections(self.code(capture.item), capture.creation)
            usage.exposures.extend(Access(capture.item, one, one) for one in inspections)
            if entry is None or entry.kind != "define":
                usage.exposures.append(Access(capture.item, capture.slot.access, capture.slot.access))
            elif (entry, capture.slot.offset) not in seen:
                seen.add((entry, capture.slot.offset))
                reading = read_env(self.code(entry), self.layout)
                strays = (*reading.strays, *self._other_ways_to(capture.slot, self.code(entry), reading))
                usage.exposures.extend(Access(entry, stray, stray) for stray in strays)
                for slot in reading.slots:
                    if slot.offset == capture.slot.offset:
                        usage.arrivals.append(Access(entry, slot.access, slot.access))
                        self._follow(usage, entry, slot.access, [])
        return usage

    def _other_ways_to(self, slot: Slot, code: Code, reading: Reading) -> Iterator[Statement]:
        """An entry's reads that take a slot along with others, and its uses of a field's address that are not reads."""
        for read in reading.slots:
            if read.offset < slot.offset < read.offset + self.layout.size(read.type):
                yield read.access
        yield from (user for field in reading.fields for user in real_uses(code, field.result) if user.opcode != "load")

    def claimed_alignment(self, usage: Usage) -> int:
        """The most that any read or write states, or implies by its type."""
        claims = [1]
        for access in (*usage.reads, *usage.writes):
            stated = _ALIGNMENT.findall(self.code(access.item).source(access.statement))
            claims += map(int, stated)
            if access.type and not stated:
                claims.append(self.layout.measure(access.type).align)
        return max(claims)

    def _follow(self, usage: Usage, item: Item, root: Statement, siblings: list[Statement]) -> None:
        code = self.code(item)
        self.creations(item)
        pointers: list[tuple[str, int | None]] = [(root.result, 0)]
        seen = {root}
        for name, offset in pointers:
            for user in real_uses(code, name):
                if user in siblings or user in seen:
                    continue
                if user.opcode == "getelementptr" or llgo.runtime_name(user.callee) == llgo.CHECKED_POINTER:
                    step = constant_offset(user, self.layout) if user.opcode == "getelementptr" else 0
                    pointers.append((user.result, None if step is None or offset is None else offset + step))
                    seen.add(user)
                else:
                    self._note(usage, Access(item, user, root, offset), name)

    def _note(self, usage: Usage, access: Access, name: str) -> None:
        user = access.statement
        operands = user.shape.operands
        if {"volatile", "atomic"} & set(user.shape.flags):
            usage.exposures.append(access)
        elif user.opcode == "load":
            usage.reads.append(access._replace(type=user.shape.type))
        elif user.opcode == "store" and user.operand(0) != name:
            usage.writes.append(access._replace(type=operands[0].type))
        elif user in self._filling and access.offset == 0:
            usage.captures.extend(Capture(access.item, *filled, access.root) for filled in self._filling[user])
        elif user.opcode == "icmp" and any(value.kind == "null" for value in operands):
            return
        elif user.shape.callee and name not in map(user.local_name, (user.shape.callee, *user.shape.extras)):
            for position, value in enumerate(operands):
                if user.local_name(value) == name and not user.callee.startswith("llvm.lifetime."):
                    _list_for_argument(usage, user, position).append(access._replace(type=value.pointee))
        else:
            usage.exposures.append(access)
