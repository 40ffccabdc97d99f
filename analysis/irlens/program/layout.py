"""Sizes, alignments and offsets under a module's data layout and type definitions."""

import re
from collections.abc import Sequence
from functools import lru_cache
from math import gcd
from typing import Any, NamedTuple

from irlens.limits import MAX_NESTING, InputError
from irlens.syntax import types
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens.syntax.shapes import Shape, Value
from irlens.syntax.types import Type

_SPECIFICATION = re.compile(r"([pifv])(\d{0,6}):(\d{1,6})(?::(\d{1,6}))?")
_DEFAULT_ALIGNMENTS = {("i", 1): 1, ("i", 8): 1, ("i", 16): 2, ("i", 32): 4, ("i", 64): 4}
_NARROW = re.compile(r"i.86|wasm32|arm(?!64)|thumb|riscv32|mips(el)?-|powerpc-|xtensa").match
_MOST_LISTED_WORDS = 32


class Measure(NamedTuple):
    size: int
    align: int
    offsets: tuple[int, ...] = ()


class Word(NamedTuple):
    """A pointer-sized part of a value. In a long array one Word, with a stride, stands for every element's."""

    offset: int
    stride: int
    is_pointer: bool


class Layout:
    """Analyses keep in `memo` what they derive from the layout alone."""

    def __init__(self, datalayout: str, triple: str, definitions: tuple[Item, ...]) -> None:
        self._definitions = {item.name: item for item in definitions}
        self._resolved: dict[Type, Type] = {}
        self._measures: dict[Type, Measure] = {}
        self._words: dict[Type, tuple[Word, ...]] = {}
        self._alignments = dict(_DEFAULT_ALIGNMENTS)
        # With no data layout, the back end supplies the triple's.
        self.word = 4 if not datalayout and _NARROW(triple) else 8
        if not datalayout and not re.match("i.86", triple):
            self._alignments["i", 64] = 8
        self._pointers = {0: Measure(self.word, self.word)}
        for part in datalayout.split("-"):
            if found := _SPECIFICATION.match(part):
                number, first, second = (int(group or 0) for group in found.groups()[1:])
                if found[1] == "p":
                    self._pointers[number] = Measure(first // 8 or 1, second // 8 or 1)
                else:
                    self._alignments[found[1], number] = first // 8 or 1
        self.word = self._pointers[0].size
        self.memo: dict[object, Any] = {}
        # How to read each shape. It keeps parses alive, so any thread may clear it at any time.
        self.plans: dict[Shape, Any] = {}

    def resolve(self, type: Type) -> Type:
        """A named type's body, or OPAQUE. Any other type is returned as it is."""
        if type.kind != "named":
            return type
        if type not in self._resolved:
            body = type
            for _ in range(MAX_NESTING):
                item = self._definitions.get(body.name)
                body = item.code.header.shape.type if item else types.OPAQUE
                if body.kind != "named":
                    break
            self._resolved[type] = types.OPAQUE if body.kind == "named" else body
        return self._resolved[type]

    def measure(self, type: Type, within: tuple[Type, ...] = ()) -> Measure:
        found = self._measures.get(type)
        if found is None:
            if type in within and type.kind == "named":
                # LLVM rejects a type that contains itself, and says where.
                self._resolved[type] = types.OPAQUE
            if len(within) > MAX_NESTING:
                raise InputError(f"type {within[0]} nests deeper than the limit of {MAX_NESTING}")
            found = self._measures[type] = self._measure(self.resolve(type), (*within, type))
        return found

    def size(self, type: Type) -> int:
        return self.measure(type).size

    def _measure(self, type: Type, within: tuple[Type, ...]) -> Measure:
        if type.kind == "ptr":
            return self._pointers.get(type.count, self._pointers[0])
        if type.kind == "array":
            element = self.measure(type.elements[0], within)
            return Measure(element.size * type.count, element.align)
        if type.kind == "struct":
            size, align, offsets = 0, 1, []
            for field in type.elements:
                part = self.measure(field, within)
                needed = 1 if type.count else part.align
                offsets.append(_rounded(size, needed))
                size, align = offsets[-1] + part.size, max(align, needed)
            return Measure(_rounded(size, align), align, tuple(offsets))
        if type.kind not in ("int", "float", "vector"):
            return Measure(0, 1)
        bits = type.count
        if type.kind == "vector":
            lane = type.elements[0]
            bits *= lane.count if lane.kind in ("int", "float") else self.measure(lane, within).size * 8
        size = (bits + 7) // 8
        align = self._alignments.get((type.kind[0], bits), 0)
        if not align and type.kind == "int":
            widths = sorted(width for kind, width in self._alignments if kind == "i")
            align = self._alignments["i", next((width for width in widths if width > bits), widths[-1])]
        align = align or 1 << max(size - 1, 0).bit_length()
        return Measure(_rounded(size, align), align)

    def member(self, type: Type, indices: Sequence[int]) -> tuple[Type, int]:
        """The type and offset of a member of an aggregate. UNKNOWN where there is none."""
        offset = 0
        for index in indices:
            body = self.resolve(type)
            if body.kind == "struct" and 0 <= index < len(body.elements):
                offset, type = offset + self.measure(body).offsets[index], body.elements[index]
            elif body.kind in ("array", "vector"):
                type = body.elements[0]
                offset += index * self.size(type)
            else:
                return types.UNKNOWN, offset
        return type, offset

    def type_of(self, shape: Shape) -> Type:
        """The type of an instruction's result."""
        if shape.opcode == "extractvalue":
            return self.member(shape.operands[0].type, shape.indices)[0]
        return shape.type

    def displacement(self, source: Type, indices: Sequence[Value]) -> tuple[int, int]:
        """What a getelementptr adds: a constant, and an unknown multiple of a stride that may be 0."""
        offset = stride = 0
        type = types.array(0, source)
        for index in indices:
            type, step = self.member(type, [index.number or 0])
            offset += step
            if index.number is None:
                stride = gcd(stride, self.size(type))
        return offset, stride

    def words(self, type: Type) -> tuple[Word, ...]:
        """The parts of a value that can hold an address: pointers, and integers at least as wide."""
        found = self._words.get(type)
        if found is None:
            self.measure(type)
            found = self._words[type] = tuple(self._list_words(self.resolve(type)))
        return found

    def _list_words(self, type: Type) -> list[Word]:
        if type.kind == "ptr":
            return [Word(0, 0, True)]
        if type.kind == "int":
            return [Word(at * self.word, 0, False) for at in range(min(type.count // (8 * self.word), 4))]
        if type.kind == "struct":
            placed = list(zip(type.elements, self.measure(type).offsets))
            found = [Word(at + w.offset, w.stride, w.is_pointer) for field, at in placed for w in self.words(field)]
            return found if len(found) <= _MOST_LISTED_WORDS**2 else [Word(0, self.word, True)]
        if type.kind not in ("array", "vector"):
            return []
        inner, step = self.words(type.elements[0]), self.size(type.elements[0])
        if len(inner) * type.count > _MOST_LISTED_WORDS:
            return [Word(w.offset, gcd(w.stride, step), w.is_pointer) for w in inner]
        count = type.count if inner else 0
        return [Word(index * step + w.offset, w.stride, w.is_pointer) for index in range(count) for w in inner]

    def is_pair(self, type: Type) -> bool:
        """Whether a type is a struct of exactly two pointers, as a funcval is."""
        body = self.resolve(type)
        return body.kind == "struct" and [field.kind for field in body.elements] == ["ptr", "ptr"]


def _rounded(size: int, align: int) -> int:
    return -(-size // align) * align


_shared = lru_cache(maxsize=1024)(Layout)


def _settings(module: Module) -> tuple[str, str, tuple[Item, ...]]:
    definitions = tuple(module.items[index] for index in module.table("%").values())
    return module.setting("datalayout"), module.setting("triple"), definitions


def new_layout(module: Module) -> Layout:
    """One that nothing else keeps."""
    return Layout(*_settings(module))


def layout_of(module: Module) -> Layout:
    """The same object for as long as the module's types, triple and data layout are not edited."""
    if Layout not in module.memo:
        module.memo[Layout] = _shared(*_settings(module))
    layout: Layout = module.memo[Layout]
    return layout
