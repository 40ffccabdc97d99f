"""Finds the addresses that global initialisers hold."""

import re
from collections.abc import Iterator

from irlens.closures import llgo
from irlens.closures.summary import Contents
from irlens.program.layout import Layout
from irlens.syntax import chunks, lexer
from irlens.syntax.outline import Item
from irlens.syntax.shapes import Shape, Value

# Integers seldom bear on where the addresses are, and without them most initialisers share one parse.
_INTEGERS = re.compile(r" (?<=\d )-?\d++(?=,| \})")
_CONSTANT = re.compile(
    rf"@{lexer.NAME}{lexer.GAP}={lexer.GAP}(?!extern)(?:[^\[{{<%;/]|(?>{lexer.COMMENT}))*?\bconstant\b", re.ASCII
).match
_EMPTY = {constant: Contents((), (), constant, False) for constant in (False, True)}


def symbol_in(value: Value, layout: Layout) -> tuple[int, int] | None:
    """The hole of the symbol that a constant points into, and the offset within it."""
    if value.kind == "global":
        return value.hole, 0
    if value.kind != "expression":
        return None
    inner = next(filter(None, (symbol_in(part, layout) for part in value.parts)), None)
    if inner and value.word == "getelementptr":
        return inner[0], inner[1] + layout.displacement(value.source, value.parts[1:])[0]
    if inner and value.word in ("add", "sub"):
        return inner[0], inner[1] + (value.parts[1].number or 0) * (1 if value.word == "add" else -1)
    return inner


def is_pair_constant(value: Value, layout: Layout) -> bool:
    """Whether a constant is two pointers, of which the first is a symbol."""
    parts = value.parts
    return (
        value.kind == "aggregate"
        and len(parts) == 2
        and parts[0].uncast().kind == "global"
        and layout.is_pair(value.type)
        and not llgo.is_interface(value.type)
    )


def placed_parts(value: Value, layout: Layout, offset: int = 0) -> Iterator[tuple[int, Value]]:
    """A constant and every member of it, each with its offset."""
    yield offset, value
    if value.kind == "aggregate":
        for index, part in enumerate(value.parts):
            if part.kind in ("aggregate", "global", "expression", "local"):
                yield from placed_parts(part, layout, offset + layout.member(value.type, [index])[1])


_Holes = tuple[list[tuple[int, int, int]], list[tuple[int, bool]]]


def _holes(shape: Shape, layout: Layout) -> _Holes:
    found: _Holes | None = layout.plans.get(shape)
    if found is None:
        placed = [one for initialiser in shape.operands for one in placed_parts(initialiser, layout)]
        found = layout.plans[shape] = (
            [(offset, *symbol) for offset, part in placed if (symbol := symbol_in(part, layout))],
            [
                (part.parts[0].uncast().hole, part.parts[1].kind in ("null", "zero"))
                for _, part in placed
                if is_pair_constant(part, layout)
            ],
        )
    return found


def read_contents(item: Item, layout: Layout) -> Contents:
    if item.text.count("@") == 1:
        return _EMPTY[bool(_CONSTANT(item.text))]
    skeleton, names = lexer.split(item.text)
    if "(" not in skeleton:
        skeleton = _INTEGERS.sub(" 0", skeleton)
    shape = chunks.learn(skeleton, names, 0).shapes_for(names)[0]
    pointers, pairs = _holes(shape, layout)
    return Contents(
        tuple([(offset, names[hole], within) for offset, hole, within in pointers]),
        tuple([(names[hole], is_null) for hole, is_null in pairs]),
        "constant" in shape.flags and bool(shape.operands),
        shape.opcode == "alias",
        shape.opcode == "ifunc",
    )
