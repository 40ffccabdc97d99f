"""Whether an entry can do without its env."""

from collections.abc import Iterator

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.entries import Entry
from irlens.closures.envs import read_env, real_uses
from irlens.program.program import Symbol
from irlens.syntax.code import Code, Statement

_DEEPEST_CALL = 4


def copies_of(code: Code, name: str) -> list[str]:
    """A pointer, its casts, and its reloads from a stack slot that holds nothing else."""
    names = [name]
    for one in names:
        for user in real_uses(code, one):
            slot = code.definitions.get(user.operand(1)) if user.opcode == "store" else None
            if user.opcode == "bitcast" and user.result not in names:
                names.append(user.result)
            elif slot and slot.opcode == "alloca":
                others = [other for other in real_uses(code, slot.result) if other is not user]
                if all(other.opcode == "load" for other in others):
                    names += [other.result for other in others if other.result not in names]
    return names


def always_run(code: Code) -> Iterator[Statement]:
    """The instructions up to the function's first choice."""
    block, seen = code.blocks[0] if code.blocks else None, set()
    while block and block.end > block.first and block not in seen:
        seen.add(block)
        yield from code.instructions[block.first : block.end]
        last = code.instructions[block.end - 1]
        block = code.block_named.get(last.labels[0]) if last.opcode == "br" and len(last.labels) == 1 else None


def always_reads(analysis: Analysis, function: Symbol, position: int, depth: int = 0) -> bool:
    """Whether a function goes through one of its parameters before it makes any choice."""
    item = analysis.program.item(function)
    if item is None or item.kind != "define" or position >= len(item.code.parameters) or depth > _DEEPEST_CALL:
        return False
    code = item.code
    pointers = set(copies_of(code, code.parameters[position]))
    for one in always_run(code):
        if one.opcode in ("load", "store") and one.operand(int(one.opcode == "store")) in pointers:
            return True
        if one.opcode == "getelementptr" and one.operand(0) in pointers:
            pointers.update(copies_of(code, one.result))
        for at in range(len(one.shape.operands)) if one.callee else ():
            callee = analysis.program.resolve(function.module, one.callee)
            if one.operand(at) in pointers and always_reads(analysis, callee, at, depth + 1):
                return True
    return False


def needs_its_env(analysis: Analysis, entry: Entry) -> bool:
    """An entry that is known to take an env may read it on any path. Any other may have a reason not to."""
    item, index = analysis.program.item(entry.symbol), analysis.indexes[entry.symbol.module]
    if item is None or item.kind != "define":
        return entry.takes_env and entry.kind != "stub"
    if entry.takes_env or index.is_llgo:
        reading = read_env(item.code, index.layout)
        users = [user for one in reading.strays if one.opcode == "icmp" for user in real_uses(item.code, one.result)]
        if any(llgo.runtime_name(user.callee) == llgo.NIL_ASSERTION for user in users):
            return entry.takes_env
        if reading.slots or reading.records or reading.fields:
            return not users
    return always_reads(analysis, entry.symbol, entry.physical.env_index)
