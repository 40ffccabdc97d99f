"""Finds where a value that is not a word came from. Code that copies memory by hand moves addresses in these."""

from collections.abc import Iterator

from irlens.program.layout import Layout
from irlens.syntax.code import Code, Statement
from irlens.syntax.shapes import Value

_KEEP_BITS = frozenset(
    "phi select freeze bitcast trunc zext sext ptrtoint extractelement insertelement shufflevector".split()
)


def sources_of(code: Code, layout: Layout, user: Statement, value: Value) -> Iterator[tuple[Statement, Value | None]]:
    """Each load that its bits come from, and each operand that has words and is narrowed to make it."""
    waiting, seen = [(user, value)], {user}
    for one, operand in waiting:
        made = code.definitions.get(one.local_name(operand))
        if operand.kind == "expression" or layout.words(operand.type):
            yield one, operand
        elif made and made not in seen:
            seen.add(made)
            if made.opcode == "load":
                yield made, None
            elif made.opcode in _KEEP_BITS:
                waiting += [(made, inner) for inner in made.shape.operands[made.opcode == "select" :]]
