"""Matches each defer record that a function pops with the one that it pushed.

All of a function's records share one list, so flow alone would mix a deferred funcval with a deferred
interface method. LLGo pops a loop's records under a test of their number, and the rest in reverse order.
The body of a range-over-func loop is a function of its own, and pushes onto the list of the function around it.
"""

from collections.abc import Iterator

from irlens.closures import llgo
from irlens.program.cfg import predecessors, successors
from irlens.syntax.code import Block, Code, Statement
from irlens.syntax.outline import Item
from irlens.syntax.types import Type


def _pushes(code: Code) -> dict[int, tuple[str, Type]]:
    """Each record's allocation and type, by its number. A record is stored to where the previous one was read."""
    numbered, linked = {}, set()
    for store in code.instructions:
        field = code.definitions.get(store.operand(1)) if store.shape.opcode == "store" else None
        if field and field.opcode == "getelementptr" and field.shape.source.kind == "struct":
            path = [index.number for index in field.shape.operands[1:]]
            number, read = store.shape.operands[0].number, code.definitions.get(store.operand(0))
            if path == [0, llgo.DEFER_NUMBER_FIELD] and number is not None:
                numbered[field.operand(0)] = number, field.shape.source
            elif path == [0, 0] and read and read.opcode == "load":
                linked.add((field.operand(0), read.operand(0)))
    stored = {(one.operand(0), one.operand(1)) for one in code.instructions if one.shape.opcode == "store"}
    records = {record for record, _ in linked & stored}
    return {number: (record, type) for record, (number, type) in numbered.items() if record in records}


def _tested_number(code: Code, block: Block, before: dict[str, list[str]]) -> int | None:
    """The number that a loop's dispatch compared on the way to a pop, two blocks up."""
    for _ in range(2):
        if len(before[block.name]) != 1:
            return None
        below, block = block, code.block_named[before[block.name][0]]
    branch = code.instructions[block.end - 1]
    test = code.definitions.get(branch.operand(0))
    if not test or test.opcode != "icmp" or "eq" not in test.shape.flags or branch.labels[0] != below.name:
        return None
    read = code.definitions.get(test.operand(0))
    is_number = read and read.opcode == "extractvalue" and read.shape.indices == (llgo.DEFER_NUMBER_FIELD,)
    return test.shape.operands[1].number if is_number else None


def _finishing_order(code: Code) -> dict[Block, int]:
    """Postorder over ordinary branches: a block that runs later finishes sooner."""
    finished: dict[Block, int] = {}
    seen: set[Block] = set()
    stack = [(block, False) for block in reversed(code.blocks)]
    while stack:
        block, expanded = stack.pop()
        if expanded:
            finished[block] = len(finished)
        elif block not in seen:
            seen.add(block)
            jumps = block.end > block.first and code.instructions[block.end - 1].opcode == "indirectbr"
            following = [] if jumps else [code.block_named.get(name) for name in successors(code, block)]
            stack += [(block, True), *[(one, False) for one in following if one]]
    return finished


def match_defers(code: Code, frees: list[Statement]) -> dict[Statement, str]:
    """For each load of a popped record, the local that holds the record it must be. `frees` release them."""
    freed = {free.operand(0) for free in frees}
    pops = [one for one in code.instructions if one.shape.opcode == "load" and one.operand(0) in freed]
    pushes, before = _pushes(code), predecessors(code)
    numbers = {pop: _tested_number(code, code.block_of(pop), before) for pop in pops}
    order = _finishing_order(code)
    untested = sorted((pop for pop in pops if numbers[pop] is None), key=lambda pop: order[code.block_of(pop)])
    left = sorted(pushes.keys() - set(numbers.values()))
    if [pop.shape.type for pop in untested] == [pushes[number][1] for number in left]:
        numbers.update(zip(untested, left))
    return {
        pop: pushes[number][0]
        for pop, number in numbers.items()
        if number is not None and number in pushes and pushes[number][1] is pop.shape.type
    }


def pushed_by_bodies(code: Code, pop: Statement, bodies: list[Item]) -> Iterator[tuple[Item, Statement]]:
    """The allocation, in one of a function's loop bodies, of the record that a pop in it reads."""
    number = _tested_number(code, code.block_of(pop), predecessors(code))
    if number is None:
        return
    for body in bodies:
        record, type = _pushes(body.code).get(number, ("", None))
        if type is pop.shape.type and record in body.code.definitions:
            yield body, body.code.definitions[record]
