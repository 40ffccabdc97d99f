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
    """An origin and a goal that can run after it with no run of `barrier` between them."""
    waiting: dict[Block, list[Statement]] = {}
    for goal in sorted([*goals, *([barrier] if barrier else [])], key=lambda one: one.index):
        waiting.setdefault(code.block_of(goal), []).append(goal)
    seen: set[str] = set()
    stack = [(origin, code.block_of(origin), origin.index) for origin in origins]
    while stack:
        origin, block, after = stack.pop()
        met = next((goal for goal in waiting.get(block, ()) if goal.index > after), None)
        if met and met is not barrier:
            return origin, met
        for name in [] if met else successors(code, block):
            if name not in seen and name in code.block_named:
                seen.add(name)
                stack.append((origin, code.block_named[name], -1))
    return None
