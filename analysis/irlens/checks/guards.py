"""Conditions that may keep a function from a call. Flow ignores them, and so mixes up the cases of a tagged union."""

import re
from collections.abc import Iterator

from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.envs import real_uses
from irlens.closures.flow import Site
from irlens.closures.idioms import may_be_a_null_edge
from irlens.closures.solver import Location
from irlens.program.cfg import first_reached, predecessors
from irlens.program.program import Symbol
from irlens.syntax.code import Block, Code, Statement
from irlens.syntax.types import HIDDEN_ATTRIBUTES

_CHECKED_CAST = re.compile("any_cast|downcast").search


def _dominators(code: Code, block: Block) -> Iterator[Block]:
    """The blocks that every way to a block passes, nearest first."""
    before, toward = predecessors(code), {block.name: ""}
    for name in (waiting := [block.name]):
        fresh = [one for one in dict.fromkeys(before[name]) if one not in toward]
        toward.update(dict.fromkeys(fresh, name))
        waiting += fresh
    path = [code.blocks[0].name] if code.blocks[0].name in toward else []
    while path and path[-1] != block.name:
        path.append(toward[path[-1]])
    # A block on one path dominates unless a detour leads past it.
    steps, furthest, seen = {name: step for step, name in enumerate(reversed(path))}, 0, set(path)
    for name, step in steps.items():
        if step == furthest:
            yield code.block_named[name]
        for one in (waiting := [name]):
            furthest = max([furthest, *(steps.get(other, 0) for other in before[one])])
            waiting += (fresh := [other for other in before[one] if other not in seen])
            seen.update(fresh)


def _choices(code: Code, statement: Statement, past_joins: bool) -> Iterator[tuple[Statement, str]]:
    """Each branch that leads to a statement by one label only, and that label."""
    for block in _dominators(code, code.block_of(statement)):
        names = set(predecessors(code)[block.name])
        if len(names) == 1:
            branch = code.instructions[code.block_named[names.pop()].end - 1]
            if len(branch.labels) > 1 and branch.opcode in ("br", "switch"):
                yield branch, block.name
        elif not past_joins:
            return


def _is_bound(code: Code, test: Statement | None, guarded: Statement) -> bool:
    """A loop's bound or a test for null says nothing of a function's type."""
    if test is None or test.opcode != "icmp":
        return False
    number = test.shape.operands[1].number
    if test.shape.flags[-1:] in (("eq",), ("ne",)):
        return number is None
    return not number or first_reached(code, [guarded], [test]) is not None


def _picks_a_case(code: Code, branch: Statement, label: str, guarded: Statement) -> bool:
    """Whether a branch is taken for some values of a number that was loaded or passed."""
    name = branch.operand(0)
    test = code.definitions.get(name)
    if test and test.opcode == "icmp":
        is_unequal = ("ne" if label == branch.labels[0] else "eq") in test.shape.flags
        if _is_bound(code, test, guarded) or (is_unequal and not test.shape.operands[1].number):
            return False
        name = test.operand(0)
    elif branch.opcode == "br" and not (test and test.opcode == "trunc"):
        return False
    made = code.definitions.get(name)
    if made and made.opcode in ("trunc", "zext", "sext", "and"):
        made = code.definitions.get(made.operand(0))
    return made is None or made.opcode in ("load", "extractvalue")


def _is_past_a_type_test(code: Code, statement: Statement) -> bool:
    """Whether the way to a statement is by a checked cast, or by finding that a pointer is some descriptor."""
    # Once it is inlined, such a cast is a choice between the pointer and null.
    address = code.definitions.get(statement.operand(0)) if statement.opcode == "load" else None
    if address and address.opcode in ("phi", "select") and any(one.kind == "null" for one in address.shape.operands):
        return True
    for block in _dominators(code, code.block_of(statement)):
        if any(_CHECKED_CAST(one.callee) for one in code.instructions[block.first : block.end]):
            return True
        branches = [code.instructions[code.block_named[name].end - 1] for name in predecessors(code)[block.name]]
        for branch in branches if all(len(one.labels) == 2 and one.opcode == "br" for one in branches) else ():
            test = code.definitions.get(branch.operand(0))
            equal = "eq" if block.name == branch.labels[0] else "ne"
            if test and equal in test.shape.flags and any(map(test.global_name, test.shape.operands)):
                return True
    return False


def _is_in_a_case(code: Code, statement: Statement) -> bool:
    choices = _choices(code, statement, past_joins=True)
    return any(_picks_a_case(code, *choice, statement) for choice in choices) or _is_past_a_type_test(code, statement)


def _is_conditional(code: Code, statement: Statement) -> bool:
    tests = (
        (branch, code.definitions.get(branch.operand(0))) for branch, _ in _choices(code, statement, past_joins=False)
    )
    return any(branch.opcode == "switch" or not _is_bound(code, test, statement) for branch, test in tests)


def is_chosen_by_a_flag(analysis: Analysis, record: Record) -> bool:
    """Whether a call, or every call of its function, is past a test of a flag or of a number."""

    def is_guarded(site: Site) -> bool:
        return _is_conditional(analysis.place(site).item.code, analysis.statement(site))

    if is_guarded(record.site):
        return True
    callers = [Site(caller, call.site) for caller, call in analysis.flow.callers.get(record.function, ())]
    return bool(callers) and all(map(is_guarded, callers))


def _is_taken_in_a_case(analysis: Analysis, site: Site) -> bool:
    """Whether a value is read, or a parameter is handed on, only in one case."""
    code, made = analysis.place(site).item.code, analysis.statement(site)
    if made.index >= 0:
        return _is_in_a_case(code, made)
    layout = analysis.indexes[site.function.module].layout
    named = zip(code.parameters, made.shape.signature.parameters)
    ordinary = [(name, one.type) for name, one in named if set(one.attributes).isdisjoint(HIDDEN_ATTRIBUTES)]
    words = [name for name, type in ordinary for _ in layout.words(type)]
    facts = analysis.flow.instances[site.function].facts
    users = [user for name, node in zip(words, facts.parameters) if node == site.node for user in real_uses(code, name)]
    return bool(users) and all(_is_in_a_case(code, user) for user in users)


def passes_through_a_case(analysis: Analysis, route: list[Site | Location], call: Site) -> bool:
    """Whether an address that came from elsewhere is picked out by a tag on its way, or at the call."""
    start = route[0].function if route and isinstance(route[0], Site) else None
    later = [step for step in (*route, call) if isinstance(step, Site) and step.function != start]
    return any(_is_taken_in_a_case(analysis, step) for step in later)


def is_left_of_a_null_edge(analysis: Analysis, site: Site) -> bool:
    """The optimiser takes an explicit call apart, and keeps an edge that it cannot tell is never taken."""
    module, statement = site.function.module, analysis.statement(site)
    is_explicit = analysis.abi(module).transport == "explicit" or analysis.program.target.transport == "explicit"
    is_candidate = is_explicit and analysis.calls.is_optimised(module)
    return is_candidate and may_be_a_null_edge(analysis.place(site).item.code, statement)


def is_a_sentinel(code: Code, target: Symbol) -> bool:
    """Whether a function compares something with the target's address, as it does to leave it uncalled."""
    return any(one.opcode == "icmp" and one.refers_to(target.name) for one in code.instructions)


def _identity(code: Code, name: str, depth: int = 4) -> object:
    """Equal for two values that are cast, extracted or loaded from the same place."""
    made = code.definitions.get(name)
    if made is None or not depth or made.opcode not in ("bitcast", "ptrtoint", "extractvalue", "load", "getelementptr"):
        return name
    source = _identity(code, made.operand(0), depth - 1)
    steps = (*made.shape.indices, *[index.number for index in made.shape.operands[1:]])
    return source if made.opcode in ("bitcast", "ptrtoint") else (made.opcode, source, steps)


def is_past_a_null_test(code: Code, call: Statement, edges: list[Statement], with_env: bool) -> bool:
    """Whether a call and one of `edges` make an explicit call, however its test is spelt."""
    called, *others = (_identity(code, one.local_name(one.shape.callee)) for one in (call, *edges) if one.shape.callee)
    if called not in others:
        return False
    env = _identity(code, call.operand(call.shape.signature.env_index))
    for branch, label in _choices(code, call, past_joins=True):
        test = code.definitions.get(branch.operand(0))
        if not test or test.opcode != "icmp" or test.shape.flags[-1:] not in (("eq",), ("ne",)):
            continue
        is_set = ("ne" in test.shape.flags) == (label == branch.labels[0])
        tested = _identity(code, test.operand(0) or test.operand(1))
        is_null_test = any(value.kind == "null" or value.number == 0 for value in test.shape.operands)
        if is_null_test and is_set == with_env and (tested == env if with_env else tested != called):
            return True
    return False
