"""The table of an open module's program."""

from collections.abc import Iterator
from typing import NamedTuple

from irlens.program.program import Program, Symbol
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens.tables.arithmetic import Offset, offsets_in
from irlens.tables.slots import Slot, Table, may_be_wasm
from irlens_server.server import Server


class View(NamedTuple):
    """A table as the module with that `number` sees it."""

    program: Program
    table: Table
    number: int

    def symbol(self, name: str) -> Symbol:
        return self.program.resolve(self.number, name)

    def listed(self) -> list[Slot]:
        """The slots of this module's own map."""
        return [slot for slot in self.table.slots if slot.module == self.number]

    def steps_in(self, item: Item) -> Iterator[tuple[Offset, Slot | None]]:
        """Each offset from a mapped function, with the slot that it gives if that is in the map."""
        if item.kind in ("define", "global"):
            for offset in offsets_in(self.program.modules[self.number], item):
                if (function := self.symbol(offset.name)) in self.table.own:
                    yield offset, self.table.beside(function, offset.distance)


class Tables:
    """Hints are asked for item by item, so the last answer is kept until something changes."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._last: tuple[Module, int, View | None] | None = None

    async def seen_from(self, module: Module) -> View | None:
        """None if the program has no map."""
        if not may_be_wasm(Program([module])):
            return None
        generation = self._server.scheduler.generation
        if self._last is None or self._last[:2] != (module, generation):
            program = await self._server.program(module)
            table = Table(program)
            self._last = module, generation, View(program, table, program.number_of(module)) if table else None
        return self._last[2]
