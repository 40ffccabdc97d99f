"""Classifies each captured variable by Go's rule."""

from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from irlens.closures import llgo
from irlens.closures.cells import Access, Capture, Tracer, Usage
from irlens.closures.envs import allocated_size, real_uses
from irlens.closures.index import summary_of
from irlens.lazy import lazy
from irlens.program.cfg import first_reached
from irlens.syntax.code import Code, Statement
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import Item
from irlens.syntax.types import Type


class Reason(NamedTuple):
    """Each `{}` in the text stands for one of the places."""

    text: str
    places: tuple[Place, ...] = ()

    def __str__(self) -> str:
        return self.text.format(*(f"line {place.line}" for place in self.places))


class Variable(NamedTuple):
    """`kind` is zero-sized, by-reference, constant or by-value. `item` is the function that declares it.

    `cells` define its address. A loop variable has several, and a zero-sized one may have none.
    """

    item: Item
    place: Place
    cells: tuple[Statement, ...]
    size: int
    type: Type | None
    kind: str
    reason: Reason
    usage: Usage


class Captures(Tracer):
    """The captured variables of one module, worked out one function at a time."""

    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self._declared: dict[Item, list[Variable]] = {}

    def place(self, item: Item, statement: Statement) -> Place:
        return Place(self.module, item, *self.code(item).span(statement))

    def declared_in(self, item: Item) -> list[Variable]:
        if item not in self._declared:
            found, traced = list[Variable](), set[str]()
            for creation in self.creations(item):
                for slot in creation.slots:
                    store = slot.access
                    if store.global_name(store.shape.operands[0]) == llgo.ZERO_SIZED_ADDRESS:
                        usage = self.trace(item, [], [Capture(item, creation, slot, None)])
                        found.append(self._variable(item, store, [], 0, usage))
                    elif store.operand(0) not in traced:
                        found += (made := self._cell_variable(item, store.operand(0)))
                        traced.update(cell.result for one in made for cell in one.cells)
            self._declared[item] = sorted(found, key=lambda variable: variable.place.start)
        return self._declared[item]

    def all(self) -> list[Variable]:
        return [variable for item in self.module.of_kind("define") for variable in self.declared_in(item)]

    def seen_from(self, item: Item) -> list[Variable]:
        """The variables that a function declares or gets from its env."""
        ancestors = [item]
        for one in ancestors:
            ancestors += [maker for maker in self._makers.get(one.name, ()) if maker not in ancestors]
        inherited = [variable for one in ancestors[1:] for variable in self.declared_in(one)]
        captured = [v for v in inherited if any(one.creation.entry == item.name for one in v.usage.captures)]
        return captured + self.declared_in(item)

    @lazy
    def _makers(self) -> dict[str, list[Item]]:
        makers: dict[str, list[Item]] = {}
        for item in self.module.of_kind("define"):
            for pair in summary_of(item, self.module).facts.pairs:
                makers.setdefault(pair.entry, []).append(item)
        return makers

    def _cell_variable(self, item: Item, name: str) -> list[Variable]:
        cells = _joined_by_phis(self.code(item), name)
        made = [cell for cell in cells if cell.opcode != "phi"]
        sizes = {allocated_size(cell, self.layout) for cell in made}
        size = sizes.pop() if len(sizes) == 1 else None
        return [] if size is None else [self._variable(item, made[0], cells, size, self.trace(item, cells, []))]

    def _variable(self, item: Item, at: Statement, cells: list[Statement], size: int, usage: Usage) -> Variable:
        whole = (one.type for one in (*usage.writes, *usage.reads) if one.type and self.layout.size(one.type) == size)
        fields = (
            user.shape.source
            for root in (*(Access(item, cell, cell) for cell in cells), *usage.arrivals)
            for user in real_uses(self.code(root.item), root.statement.result)
            if user.opcode == "getelementptr" and self.layout.size(user.shape.source) == size
        )
        type = next(whole, None) or next(fields, None)
        return Variable(
            item, self.place(item, at), tuple(cells), size, type, *self._judge(item, cells, size, usage), usage
        )

    def _judge(self, item: Item, cells: list[Statement], size: int, usage: Usage) -> tuple[str, Reason]:
        def because(text: str, *accesses: Access) -> Reason:
            return Reason(text, tuple(self.place(access.item, access.statement) for access in accesses))

        if not size:
            return "zero-sized", Reason("it has no bytes")
        code = self.code(item)
        captures = [Access(item, one.slot.access, one.root) for one in usage.captures if one.item is item and one.root]
        own = [write for write in usage.writes if write.root in cells]
        if inner := next((write for write in usage.writes if write.root not in cells), None):
            return "by-reference", because("assigned inside a closure at {}", inner)
        resumed, after_defers = _resumptions(code)
        if late := _late_write(code, captures, own, resumed):
            return "by-reference", because("assigned at {}, after the capture at {}", *late)
        if usage.exposures:
            return "by-reference", because("its address is used at {}", usage.exposures[0])
        # Only a named result is read once the deferred calls have run, and they end in an indirect branch.
        reads = {read.statement: read for read in usage.reads if read.root in cells}
        if found := first_reached(code, after_defers, reads, barrier=cells[0]):
            return "by-reference", because("it is a named result, read at {} after the deferred calls", reads[found[1]])
        uses = {**reads, **{capture.statement: capture for capture in captures}}
        if use := _reached_from(code, resumed, uses, cells[0]):
            return "by-reference", because("it is used at {}, after a `longjmp`", uses[use])
        if size > llgo.LARGEST_BY_VALUE:
            return "by-reference", Reason(f"its {size} bytes are over the {llgo.LARGEST_BY_VALUE} that Go copies")
        if len(cells) == 1 and self._is_constant(code, cells[0], own, list(uses.values())):
            return "constant", because("set to a constant at {}", own[0]) if own else Reason("it keeps its zero value")
        return "by-value", because("never assigned after the capture at {}", *captures[:1])

    def _is_constant(self, code: Code, cell: Statement, writes: list[Access], uses: list[Access]) -> bool:
        """Whether constants are stored, without overlap, on every path from the cell to every use."""
        end, goals = 0, [use.statement for use in uses]
        if llgo.runtime_name(cell.callee) != llgo.ZEROING_ALLOCATOR:
            return False
        for _, store, _, offset, type in sorted(writes, key=lambda write: write.offset or 0):
            if store.opcode != "store" or offset is None or type is None or offset < end:
                return False
            if any(part.kind in ("local", "undef", "blockaddress") for part in store.shape.operands[0].walk()):
                return False
            if first_reached(code, [cell], goals, barrier=store):
                return False
            end = offset + self.layout.size(type)
        return end <= (allocated_size(cell, self.layout) or 0)


def _joined_by_phis(code: Code, name: str) -> list[Statement]:
    """Each turn of a loop gives its variable a new cell, and phis choose between them."""
    cells = [code.definitions[name]] if name in code.definitions else []
    for cell in cells:
        incoming = [code.definitions.get(cell.local_name(value)) for value in cell.shape.operands]
        if cell.opcode == "phi" and None in incoming:
            return []
        joined = [user for user in real_uses(code, cell.result) if user.opcode == "phi" and _joins_cells(code, user)]
        cells += [
            one for one in dict.fromkeys([*joined, *incoming * (cell.opcode == "phi")]) if one and one not in cells
        ]
    return sorted(cells, key=lambda cell: cell.index)


def _joins_cells(code: Code, phi: Statement) -> bool:
    incoming = [code.definitions.get(phi.local_name(value)) for value in phi.shape.operands]
    return all(
        one and (one.opcode == "phi" or llgo.runtime_name(one.callee) == llgo.ZEROING_ALLOCATOR) for one in incoming
    )


def phi_edges(code: Code, phi: Statement) -> list[tuple[Statement, Statement]]:
    """Each cell that a phi chooses from, and the branch that brings it."""
    cells = [code.definitions[phi.local_name(value)] for value in phi.shape.operands]
    blocks = [code.block_named.get(label) for label in phi.labels]
    return [(cell, code.instructions[block.end - 1]) for cell, block in zip(cells, blocks) if block]


def _is_new_each_time(code: Code, root: Statement) -> bool:
    return root.opcode != "phi" or all(
        cell.opcode != "phi" and not first_reached(code, [root], [branch], barrier=cell)
        for cell, branch in phi_edges(code, root)
    )


def _second_return(code: Code, call: Statement) -> Statement:
    """Where a `setjmp` goes on after a `longjmp`: the branch for a result that is not zero, or else anywhere."""
    test, branch = [*code.instructions[call.index + 1 : call.index + 3], call, call][:2]
    is_zero_test = test.opcode == "icmp" and test.operand(0) == call.result and test.shape.operands[1].number == 0
    if not is_zero_test or test.shape.flags not in (("eq",), ("ne",)) or branch.opcode != "br":
        return call
    block = code.block_named.get(branch.labels["eq" in test.shape.flags]) if branch.operand(0) == test.result else None
    return code.instructions[block.first] if block and block.end > block.first else call


@lru_cache(maxsize=4)
def _resumptions(code: Code) -> tuple[list[Statement], list[Statement]]:
    """Where a function goes on after a `longjmp`, and the branches by which it does after its deferred calls."""
    resumed = [_second_return(code, one) for one in code.instructions if llgo.returns_twice(one.callee)]
    return resumed, [one for one in code.instructions if one.opcode == "indirectbr"]


def _reached_from(
    code: Code, starts: list[Statement], goals: Collection[Statement], barrier: Statement | None
) -> Statement | None:
    """A goal that is one of the starts, or that can run after one."""
    starts = [start for start in starts if start is not barrier]
    later = first_reached(code, starts, goals, barrier)
    return next((start for start in starts if start in goals), later[1] if later else None)


def _late_write(
    code: Code, captures: list[Access], writes: list[Access], resumed: list[Statement]
) -> tuple[Access, Access] | None:
    """A write, and a capture that it can follow while the pointer written through is still the same cell."""
    for root in dict.fromkeys(write.root for write in writes):
        through = {write.statement: write for write in writes if write.root is root}
        for capture in captures:
            is_renewed = root.opcode != "phi" or (capture.root is root and _is_new_each_time(code, root))
            if found := _reached_from(code, [capture.statement, *resumed], through, root if is_renewed else None):
                return through[found], capture
    return None


def captures_of(module: Module) -> Captures:
    found: Captures = module.memo.get(Captures) or module.memo.setdefault(Captures, Captures(module))
    return found
