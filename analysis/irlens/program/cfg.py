"""A function's control flow, by block name."""

from collections.abc import Iterable
from functools import lru_cache

from irlens.syntax.code import Block, Code, Statement


def successors(code: Code, block: Block) -> list[str]:
    if block.end == block.first:
        return []
    last = code.instructions[block.end - 1]
    return last.labels if last.shape.opcode != "phi" else []


@lru_cache(maxsize=4)
def predecessors(code: Code) -> dict[str, list[str]]:
    """One entry for each edge, so a block may be listed twice."""
    found: dict[str, list[str]] = {block.name: [] for block in code.blocks}
    for block in code.blocks:
        for name in successors(code, block):
            found.setdefault(name, []).append(block.name)
    return found


def dominators_first(code: Code) -> list[Block]:
    """Every block, in an order that puts each definition before its uses outside phis."""
    if len(code.blocks) < 3:
        return code.blocks
    unseen = dict(code.block_named)
    order, stack = [], [code.blocks[0].name]
    while stack:
        if block := unseen.pop(stack.pop(), None):
            order.append(block)
            stack += reversed(successors(code, block))
    placed = set(order)
    return order + [block for block in code.blocks if block not in placed]


def first_reached(
    code: Code, origins: Iterable[Statement], goals: Iterable[Statement], barrier: Statement | None = None
) -> tuple[Statement, Statement] | None:
    """An origin and a goal that can run after it with no run of `barrier` between them.

    It walks back from the goals, since a barrier mostly stands just before them.
    """
    starts = set(origins)
    marks: dict[Block, list[Statement]] = {}
    for mark in sorted([*starts, *([barrier] if barrier else [])], key=lambda one: -one.index):
        marks.setdefault(code.block_of(mark), []).append(mark)
    seen: set[str] = set()
    ends = sorted((goal for goal in goals if starts and goal is not barrier), key=lambda one: -one.index)
    stack = [(goal, code.block_of(goal), goal.index) for goal in ends]
    while stack:
        goal, block, before = stack.pop()
        met = next((mark for mark in marks.get(block, ()) if mark.index < before), None)
        if met and met in starts:
            return met, goal
        for name in [] if met else predecessors(code)[block.name]:
            if name not in seen:
                seen.add(name)
                stack.append((goal, code.block_named[name], len(code.instructions)))
    return None
