"""What the page shows of one function's text. Rows count from the function's first line."""

from bisect import bisect_right
from typing import NamedTuple

from irlens.program.cfg import successors
from irlens.syntax.code import Block, Code, Statement
from irlens.syntax.outline import Item

# What the first and the later labels of a terminator stand for.
_EXITS = {"br": ("true", "false"), "switch": ("jump", "case"), "invoke": ("jump", "unwind")}


class Body(NamedTuple):
    # Each block's name, first and last instruction's row, and exits as a block's number and a kind.
    blocks: list[tuple[str, int, int, list[tuple[int, str]]]]
    # The row of the first direct call to each name.
    calls: dict[str, int]


def row_of(item: Item, offset: int) -> int:
    return bisect_right(item.line_starts, offset) - 1


def _exits(code: Code, block: Block, numbers: dict[str, int]) -> list[tuple[int, str]]:
    names = successors(code, block)
    opcode = code.instructions[block.end - 1].opcode if len(names) > 1 else ""
    kinds = _EXITS.get(opcode, ("jump", "jump"))
    return list(dict.fromkeys((numbers[name], kinds[at > 0]) for at, name in enumerate(names) if name in numbers))


def _read(item: Item) -> Body:
    code = item.code
    numbers = {block.name: number for number, block in enumerate(code.blocks)}

    def row(statement: Statement) -> int:
        return row_of(item, code.span(statement).start)

    blocks = []
    for block in code.blocks:
        statements = code.instructions[block.first : block.end] or [block.label or code.header]
        last = row_of(item, code.span(statements[-1]).end - 1)
        blocks.append((block.name, row(statements[0]), last, _exits(code, block, numbers)))
    first_calls = {one.callee: one for one in reversed(code.instructions) if one.shape.callee}
    return Body(blocks, {name: row(call) for name, call in first_calls.items()})


def body_of(item: Item) -> Body:
    if item.kind != "define":
        return Body([], {})
    if body_of not in item.memo:
        item.memo[body_of] = _read(item)
    body: Body = item.memo[body_of]
    return body
