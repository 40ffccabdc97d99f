"""Which function the maps of a program put in each slot of the wasm table."""

from typing import NamedTuple

from irlens.program.program import Program, Symbol
from irlens.syntax.module import Module, Place
from irlens.syntax.shapes import Value

MAP_NAME = "llvm.wasm.indirect_function_table_map"
# Slot 0 is the null pointer.
FIRST_SLOT = 1


class Element(NamedTuple):
    """`name` is the symbol that it spells, or '' for any other constant."""

    place: Place
    value: Value
    name: str


class Slot(NamedTuple):
    """`function` is None for a faulty element. `within` holds the slots of the map that `module` has."""

    number: int
    function: Symbol | None
    module: int
    within: range

    @property
    def position(self) -> int:
        return self.number - self.within.start


def elements_of(module: Module) -> list[Element]:
    item = module.find("@", MAP_NAME)
    if item is None or item.kind != "global":
        return []
    if Element not in module.memo:
        header = item.code.header
        module.memo[Element] = [
            Element(Place.of(module, item, header, value), value, header.global_name(value))
            for initialiser in header.shape.operands
            for value in (initialiser.parts if initialiser.kind == "aggregate" else ())
        ]
    found: list[Element] = module.memo[Element]
    return found


def may_be_wasm(program: Program) -> bool:
    return program.target.architecture in ("wasm", "")


class Table:
    """Maps follow each other in the order of their modules' paths. It holds no positions in the text."""

    def __init__(self, program: Program) -> None:
        self.slots: list[Slot] = []
        numbers = range(len(program.modules) if may_be_wasm(program) else 0)
        for number in sorted(numbers, key=lambda one: program.modules[one].path):
            elements, first = elements_of(program.modules[number]), FIRST_SLOT + len(self.slots)
            within = range(first, first + len(elements))
            for slot, element in zip(within, elements):
                symbol = program.resolve(number, element.name)
                item = program.item(symbol) if element.name else None
                self.slots.append(Slot(slot, symbol if item and item.is_function else None, number, within))
        # A function's address is its last slot.
        self.own = {slot.function: slot for slot in self.slots if slot.function}

    def __bool__(self) -> bool:
        return bool(self.slots)

    def at(self, number: int) -> Slot:
        return self.slots[number - FIRST_SLOT]

    def beside(self, function: Symbol, offset: int) -> Slot | None:
        """The slot at an offset from a mapped function's address, unless that leaves its map."""
        own = self.own[function]
        return self.at(own.number + offset) if own.number + offset in own.within else None

    def is_duplicate(self, slot: Slot) -> bool:
        """Whether a slot holds a function whose address is a later one."""
        return slot.function is not None and self.own[slot.function] != slot


def element_in(program: Program, slot: Slot) -> Element:
    return elements_of(program.modules[slot.module])[slot.position]
