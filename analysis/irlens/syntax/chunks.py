"""Cuts a skeleton into chunks of whole statements, and remembers how each chunk parses."""

import re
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


class _Variants(dict[object, tuple[Shape, ...]]):
    """A skeleton's shapes, by the named types that fill its holes."""

    __slots__ = ("tokens", "type_names")

    def __init__(self, tokens: Tokens, typed: list[int]) -> None:
        self.tokens, self.type_names = tokens, itemgetter(*typed)


class Chunk:
    """A parsed skeleton. Its shapes are `fixed` unless it names types, and only then are its tokens kept."""

    __slots__ = ("_variants", "errors", "fixed", "holes", "roles", "unfinished")

    def __init__(self, skeleton: str, names: list[str], first: int) -> None:
        tokens = Tokens(skeleton)
        self.roles = tokens.roles
        self.holes = len(self.roles)
        held = names[first : first + self.holes]
        shapes = StatementParser(tokens, held).statements()
        self.errors = sum(bool(shape.error) for shape in shapes)
        self.unfinished = bool(shapes and shapes[-1].error) and shapes[-1].error_at == len(skeleton)
        self.fixed, self._variants = shapes, None
        if typed := [hole for hole, role in enumerate(self.roles) if role in ("type", "type-string")]:
            self.fixed, self._variants = (), _Variants(tokens, typed)
            self._variants[self._variants.type_names(held)] = shapes

    def shapes_for(self, names: list[str]) -> tuple[Shape, ...]:
        variants = self._variants
        if variants is None:
            return self.fixed
        key = variants.type_names(names)
        shapes = variants.get(key)
        if shapes is None:
            shapes = variants[key] = StatementParser(variants.tokens, names).statements()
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
