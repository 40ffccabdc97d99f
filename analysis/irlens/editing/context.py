"""The word that is being typed at a cursor, and what the statement before it expects."""

import re
from bisect import bisect_left
from typing import NamedTuple

from irlens.syntax.expectation import Expectation, expectation
from irlens.syntax.lexer import ends_in_block_comment, line_start, without_block_comments
from irlens.syntax.outline import Item

_WORD = re.compile(r';[^\r\n]*|[%@!$]?"[^"\r\n]*"?|[%@!#]?[-\w$.]+|[%@!#]', re.ASCII)
_LONGEST_STATEMENT = 5_000


class Context(NamedTuple):
    """`typed` is the word's part before the cursor, and `start` and `end` are offsets in the item."""

    typed: str
    start: int
    end: int
    expected: Expectation
    # How many of the function's instructions start before the word.
    passed: int


def context_at(item: Item, offset: int) -> Context:
    if ends_in_block_comment(item.text[:offset]):
        return Context(";", offset, offset, Expectation(), 0)
    text, code = without_block_comments(item.text), item.code
    line = line_start(text, offset)
    start = end = offset
    for word in _WORD.finditer(text, line):
        if word.end() >= offset:
            # An open quote runs to the end of the line, which is not the user's to lose.
            if word.start() < offset:
                start, end = word.start(), offset if word[0].count('"') == 1 else word.end()
            break
    passed = bisect_left(code.instructions, start, key=lambda one: code.span(one).start)
    first = code.span(code.instructions[passed - 1]).start if passed else 0
    expected = expectation(text[first:start]) if start - first < _LONGEST_STATEMENT else Expectation()
    if expected.finished and (expected.opcode in ("label", "define") or not text[line:start].strip()):
        expected = Expectation(wanted="instruction")
    return Context(text[start:offset], start, end, expected, passed)
