"""Cuts a skeleton into chunks of whole statements, and remembers how each chunk parses."""

import re
from collections.abc import Callable
from operator import itemgetter

from irlens.syntax.cursor import Tokens
from irlens.syntax.shapes import Shape
from irlens.syntax.statements import StatementParser

# A line that starts a statement. Any other line break is left inside a chunk, where it is only white space.
cut = re.compile(
    r'\n(?=[ \t]*+(?:% *=|(?:call|br|store|ret|tail|invoke|switch|unreachable|indirectbr)\s|[-\w$.]++:|":|#dbg_))',
    re.ASCII,
).split

_MOST_CHUNKS = 16_000
_LONGEST_KEPT = 50_000


class Chunk:
    """A parsed skeleton. Its shapes differ only by the named types that fill its holes."""

    __slots__ = ("errors", "fixed", "holes", "roles", "shapes", "tokens", "type_names", "unfinished")

    def __init__(self, skeleton: str, names: list[str], first: int) -> None:
        self.tokens = Tokens(skeleton)
        self.roles = self.tokens.roles
        self.holes = len(self.roles)
        held = names[first : first + self.holes]
        shapes = StatementParser(self.tokens, held).statements()
        self.errors = sum(bool(shape.error) for shape in shapes)
        self.unfinished = bool(shapes and shapes[-1].error) and shapes[-1].error_at == len(skeleton)
        typed = [hole for hole, role in enumerate(self.roles) if role in ("type", "type-string")]
        self.type_names: Callable[[list[str]], object] = itemgetter(*typed) if typed else len
        self.fixed = None if typed else shapes
        self.shapes = {self.type_names(held): shapes}

    def shapes_for(self, names: list[str]) -> tuple[Shape, ...]:
        key = self.type_names(names)
        shapes = self.shapes.get(key)
        if shapes is None:
            shapes = self.shapes[key] = StatementParser(self.tokens, names).statements()
        return shapes


known: dict[str, Chunk] = {}


def learn(skeleton: str, names: list[str], first: int) -> Chunk:
    """The chunk for a skeleton whose holes start at `names[first]`."""
    chunk = known.get(skeleton) or Chunk(skeleton, names, first)
    if len(known) > _MOST_CHUNKS:
        known.clear()
    if len(skeleton) < _LONGEST_KEPT:
        known[skeleton] = chunk
    return chunk
