"""The spans that a reader thinks of as one thing: blocks, and whatever encloses an offset."""

import re
from typing import NamedTuple

from irlens.program.names import WORD, word_at
from irlens.syntax.code import Code, Span, Statement
from irlens.syntax.outline import Item

_WORD_OR_BRACKET = re.compile(rf"{WORD.pattern}|(?P<opener>[(\[{{<])|(?P<closer>[)\]}}>])", re.ASCII)


class BlockRegion(NamedTuple):
    """`label` is empty, at the first instruction, where the block's name is implicit."""

    name: str
    label: Span
    whole: Span


def block_regions(item: Item) -> list[BlockRegion]:
    if BlockRegion not in item.memo:
        code, found = item.code, []
        for block in code.blocks if item.kind == "define" else ():
            first = code.span(block.label or code.instructions[block.first])
            last = code.span(code.instructions[block.end - 1]) if block.end > block.first else first
            label = Span(first.start, first.end - 1 if block.label else first.start)
            found.append(BlockRegion(block.name, label, Span(first.start, last.end)))
        item.memo[BlockRegion] = found
    regions: list[BlockRegion] = item.memo[BlockRegion]
    return regions


def statement_at(item: Item, offset: int) -> Statement | None:
    """The instruction, debug record or header that holds an offset."""
    if not item.is_function and item.kind not in ("global", "type"):
        return None
    code = item.code
    others = (one for one in (code.header, *code.records) if holds(code.span(one), offset))
    return code.instruction_at(offset) or next(others, None)


def holds(span: Span, offset: int) -> bool:
    return span.start <= offset <= span.end


def _bracketed(text: str, within: Span) -> list[Span]:
    groups, openers = [], []
    for found in _WORD_OR_BRACKET.finditer(text, *within):
        if found["opener"]:
            openers.append(found.start())
        elif found["closer"] and openers:
            groups.append(Span(openers.pop(), found.end()))
    return groups


def _values(code: Code, statement: Statement) -> list[Span]:
    return [code.span(statement, value, typed=True) for value in statement.shape.values()]


def enclosing_spans(item: Item, offset: int) -> list[Span]:
    """From the word at an offset out to the whole item, each span inside the next."""
    statement = statement_at(item, offset)
    spans = [item.content, *filter(None, [word_at(item, offset)])]
    if statement:
        own = item.code.span(statement)
        spans += [own, *_values(item.code, statement), *_bracketed(item.text, own)]
    if item.kind == "define":
        spans += [region.whole for region in block_regions(item)]
    elif not statement:
        spans += _bracketed(item.text, item.content)
    nested: list[Span] = []
    for span in sorted({span for span in spans if holds(span, offset)}, key=lambda span: span.end - span.start):
        if not nested or (holds(span, nested[-1].start) and holds(span, nested[-1].end)):
            nested.append(span)
    return nested
