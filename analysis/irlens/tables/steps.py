"""Follows arithmetic on the addresses of mapped functions while flow is solved.

An address in a map is located as the function in its slot, at the distance from that function's own slot.
So the distance is 0 except for an earlier duplicate, from which further steps still start at the right place.
"""

from collections.abc import Callable
from math import gcd

from irlens.closures.solver import Location, Locations, Object, Solver
from irlens.program.program import Symbol
from irlens.tables.slots import Table


class Steps:
    def __init__(
        self,
        table: Table,
        solver: Solver,
        object_of: Callable[[Symbol], Object | None],
        sources: dict[object, list[int]],
    ) -> None:
        self.table, self._solver, self._object_of, self._sources = table, solver, object_of, sources
        # For a node and a function that a step brings there: the node and the function that it starts from.
        self.came_from: dict[tuple[int, object], tuple[int, Symbol]] = {}
        # The functions to whose addresses some instruction adds an offset.
        self.starts: set[Symbol] = set()

    def is_mapped(self, object: Object) -> bool:
        return object.kind == "function" and object.key in self.table.own

    def locate(self, object: Object, offset: int) -> int:
        slot = self.table.beside(object.key, offset) if self.is_mapped(object) else None
        if slot and slot.function and (found := self._object_of(slot.function)):
            object, offset = found, slot.number - self.table.own[slot.function].number
        return self._solver.locate(object, offset)

    def is_duplicate(self, location: Location) -> bool:
        """Whether a location with an offset is an earlier slot of its own function."""
        object, offset, stride = location
        slot = self.table.beside(object.key, offset) if offset and not stride and self.is_mapped(object) else None
        return slot is not None and slot.function == object.key

    def is_astray(self, location: Location) -> bool:
        """Whether a location is named after a mapped function, but is not that function."""
        object, offset, stride = location
        return bool(offset) and not stride and self.is_mapped(object) and not self.is_duplicate(location)

    def shift(self, new: Locations, needs: tuple[int, int, int, int]) -> None:
        source, to, offset, stride = needs
        solver = self._solver
        mapped = frozenset([number for number in new if self.is_mapped(solver.locations[number].object)])
        solver.shift(new - mapped, (to, offset, stride))
        for number in mapped:
            object, at, step = solver.locations[number]
            self.starts.add(object.key)
            if step or stride:
                solver.add(to, self._candidates(object, at + offset, gcd(step, stride)))
                continue
            reached = self.locate(object, at + offset)
            solver.add(to, frozenset((reached,)))
            function = solver.locations[reached].object.key
            if (to, function) not in self.came_from:
                self.came_from[to, function] = source, object.key
                self._sources.setdefault(function, []).append(to)

    def _candidates(self, start: Object, offset: int, stride: int) -> Locations:
        """An offset that is only known at run time may give any function in step. None of them is proven."""
        own = self.table.own[start.key]
        functions = [self.table.at(one).function for one in own.within if (one - own.number - offset) % stride == 0]
        objects = [found for function in functions if function and (found := self._object_of(function))]
        return frozenset([self._solver.locate(object, 0, 1) for object in objects or [start]])
