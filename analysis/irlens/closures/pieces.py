"""Finds where bits that are not a word came from. Code that copies memory by hand moves addresses in these."""

from collections.abc import Iterator

from irlens.program.layout import Layout
from irlens.syntax.code import Code, Statement
from irlens.syntax.shapes import Value
from irlens.syntax.types import Type

_KEEP_BITS = frozenset(
    "phi select freeze bitcast trunc zext sext ptrtoint extractelement insertelement shufflevector "
    "extractvalue insertvalue and or xor shl lshr ashr".split()
)
_HAND_OVER = frozenset("call invoke callbr va_arg atomicrmw cmpxchg".split())
_MOST_STEPS, _MOST_PIECES = 64, 32

# A load that the bits come from, an operand with words that is narrowed to make them, or None for any bits at all.
Source = Statement | tuple[Statement, Value] | None


def piece_offsets(type: Type, layout: Layout) -> list[int]:
    """The word-sized parts of a value in memory that are not among its words."""
    known: dict[Type, list[int]] = layout.memo.setdefault(piece_offsets, {})
    if type not in known:
        words = layout.words(type)
        size = 0 if any(word.stride for word in words) else min(layout.size(type), _MOST_PIECES * layout.word)
        known[type] = sorted({*range(0, size, layout.word)}.difference([word.offset for word in words]))
    return known[type]


def sources_of(code: Code, layout: Layout, user: Statement, value: Value) -> Iterator[Source]:
    waiting, seen = [(user, value)], {user}
    for one, operand in waiting:
        made = code.definitions.get(one.local_name(operand))
        if layout.words(operand.type) and not piece_offsets(operand.type, layout):
            # A word that is put in an aggregate stays a word.
            yield from [(one, operand)] * (one.opcode != "insertvalue")
        elif operand.kind == "expression":
            yield one, operand
        elif made is None:
            yield from [None] * (operand.kind == "local")
        elif made not in seen:
            seen.add(made)
            if made.opcode == "load":
                yield made
            elif made.opcode in _KEEP_BITS and len(seen) < _MOST_STEPS:
                waiting += [(made, inner) for inner in made.shape.operands[made.opcode == "select" :]]
            elif made.opcode in _KEEP_BITS or made.opcode in _HAND_OVER:
                yield None
