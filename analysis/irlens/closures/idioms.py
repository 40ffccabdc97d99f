"""Reads the instructions around an indirect call as one unit."""

from typing import NamedTuple

from irlens.closures import llgo
from irlens.closures.envs import real_uses
from irlens.program.cfg import predecessors
from irlens.program.layout import Layout
from irlens.syntax.code import Block, Code, Statement
from irlens.syntax.lexer import spell


class Unit(NamedTuple):
    """The parts of one dynamic call. `code`, `env` and `pair` name local values, or are ''.

    `form` is what the instructions alone show:
      hidden    the env is marked `nest` or `swiftself`
      explicit  a null test of the env chooses between this call and `plain_edge`
      paired    env and then code are extracted from one pair, which is how LLGo calls a funcval
      siblings  code and first argument come from one pair in some other way
      adjacent  they are neighbouring parameters, or neighbouring fields of a named struct or a result
      bare      nothing links them
    """

    call: Statement
    form: str
    code: str
    env: str
    pair: str
    barriers: tuple[Statement, ...]
    branch: Statement | None = None
    plain_edge: Statement | None = None


class Guard(NamedTuple):
    """A branch on whether the local `tested` is null, and the block that it goes to in each case."""

    branch: Statement
    tested: str
    when_set: str
    when_null: str


def null_guard(code: Code, block: Block, before: dict[str, list[str]]) -> Guard | None:
    """The null test that is the only way into a block."""
    return _test_ending(code, before[block.name][0]) if len(before[block.name]) == 1 else None


def may_be_a_null_edge(code: Code, call: Statement) -> bool:
    """Whether a call may be all that the optimiser left of an explicit call's edge for a null env."""
    name = code.block_of(call).name
    guards = filter(None, (_test_ending(code, one) for one in predecessors(code)[name]))
    return any(guard.when_null == name and tests_a_new_env(code, guard) for guard in guards)


def tests_a_new_env(code: Code, guard: Guard) -> bool:
    made = code.definitions.get(guard.tested)
    return made is not None and llgo.runtime_name(made.callee) == llgo.ALLOCATOR


def _test_ending(code: Code, block: str) -> Guard | None:
    branch = code.instructions[code.block_named[block].end - 1]
    test = code.definitions.get(branch.operand(0)) if branch.opcode == "br" else None
    if not (test and test.opcode == "icmp" and test.shape.flags[-1:] in (("eq",), ("ne",))):
        return None
    tested, labels = test.operand(0) or test.operand(1), branch.labels
    if not any(value.kind == "null" for value in test.shape.operands) or not code.block_named.keys() >= set(labels):
        return None
    return Guard(branch, tested, *(labels if test.shape.flags[-1] == "ne" else labels[::-1]))


def barrier_text(name: str, code: str) -> str:
    return f'%{spell(name)} = call ptr asm "", "=r,0"(ptr {code})'


def is_indirect(instruction: Statement) -> bool:
    callee = instruction.shape.callee
    return callee is not None and callee.uncast().kind not in ("global", "asm")


def is_barrier(instruction: Statement) -> bool:
    """Whether this is an empty asm that returns its one operand."""
    callee, names = instruction.shape.callee, instruction.names
    if callee is None or callee.kind != "asm" or len(instruction.shape.operands) != 1 or names[callee.hole]:
        return False
    return names[callee.parts[0].hole].rstrip('"').split(",")[:2] == ["=r", "0"]


class UnitReader:
    def __init__(self, code: Code, layout: Layout) -> None:
        self.code, self.layout = code, layout

    def _code_pointer(self, call: Statement) -> tuple[str, tuple[Statement, ...]]:
        """The called value before any barriers and casts, and the barriers."""
        assert call.shape.callee
        name, passed = call.local_name(call.shape.callee), list[Statement]()
        while (made := self.code.definitions.get(name)) and made not in passed:
            if not is_barrier(made) and made.opcode != "bitcast":
                break
            passed.append(made)
            name = made.operand(0) or "@" + made.global_name(made.shape.operands[0])
        return name, tuple(filter(is_barrier, passed))

    def read(self, call: Statement) -> Unit:
        signature = call.shape.signature
        code, barriers = self._code_pointer(call)
        env = call.operand(signature.env_index) if signature.could_take_env else ""
        form, pair = self._kinship(code, env) if code and env else ("bare", "")
        unit = Unit(call, "hidden" if signature.hidden else form, code, env, pair, barriers)
        return self._with_null_test(unit) if env and not signature.hidden else unit

    def _kinship(self, code: str, env: str) -> tuple[str, str]:
        parameters, definitions = self.code.parameters, self.code.definitions
        code, env = self._unspilled(code), self._unspilled(env)
        first, second = definitions.get(code), definitions.get(env)
        if first is None or second is None:
            following = parameters[parameters.index(code) + 1 :][:1] if code in parameters else []
            return "adjacent" if following == [env] else "bare", ""
        if first.opcode == second.opcode == "extractvalue" and first.operand(0) == second.operand(0):
            type, pair = first.shape.operands[0].type, first.operand(0)
            left, right = first.shape.indices, second.shape.indices
            holder = self.layout.member(type, left[:-1])[0]
            if (left[-1], right) != (0, (*left[:-1], 1)) or not self.layout.is_pair(holder):
                return "bare", ""
            if second.index < first.index and not llgo.is_interface(holder):
                return "paired", pair if len(left) == 1 else ""
            made = definitions.get(pair)
            return "adjacent" if made and made.shape.callee else "siblings", ""
        if first.opcode == second.opcode == "load":
            (base, at, _), (other, beside, named) = self._address(first), self._address(second)
            if base and base == other and beside - at == self.layout.word:
                return "adjacent" if named and first.index < second.index else "siblings", ""
        return "bare", ""

    def _unspilled(self, name: str) -> str:
        """The parameter that a value reloads, as unoptimised C does at each use."""
        load = self.code.definitions.get(name)
        slot = self.code.definitions.get(load.operand(0)) if load and load.opcode == "load" else None
        if slot is None or slot.opcode != "alloca" or llgo.is_front_end_block(self.code.blocks[0].name):
            return name
        others = [user for user in real_uses(self.code, slot.result) if user.opcode != "load"]
        is_spill = len(others) == 1 and others[0].opcode == "store" and others[0].operand(0) in self.code.parameters
        return others[0].operand(0) if is_spill else name

    def _address(self, load: Statement) -> tuple[str, int, bool]:
        """A load's base and constant offset, and whether a named type gave the offset."""
        made = self.code.definitions.get(load.operand(0))
        if made is None or made.opcode != "getelementptr":
            return self._unspilled(load.operand(0)), 0, False
        offset, _ = self.layout.displacement(made.shape.source, made.shape.operands[1:])
        return self._unspilled(made.operand(0)), offset, made.shape.source.kind == "named"

    def _with_null_test(self, unit: Unit) -> Unit:
        code, block = self.code, self.code.block_of(unit.call)
        if block is code.blocks[0]:
            return unit
        guard = null_guard(code, block, predecessors(code))
        if guard is None or guard.tested != unit.env or guard.when_set != block.name:
            return unit
        other = code.block_named[guard.when_null]
        for edge in code.instructions[other.first : other.end]:
            same_code = is_indirect(edge) and self._code_pointer(edge)[0] == unit.code
            if same_code and len(edge.shape.operands) == len(unit.call.shape.operands) - 1:
                barriers = tuple(dict.fromkeys(unit.barriers + self._code_pointer(edge)[1]))
                return unit._replace(form="explicit", barriers=barriers, branch=guard.branch, plain_edge=edge)
        return unit

    def is_shielded(self, unit: Unit) -> bool:
        """Whether every edge of the call passes a barrier."""
        edges = filter(None, (unit.call, unit.plain_edge))
        names = [edge.local_name(edge.shape.callee) for edge in edges if edge.shape.callee]
        seen = set(names)
        for name in names:
            made = self.code.definitions.get(name)
            if made and is_barrier(made):
                continue
            # The optimiser merges calls, and leaves each one's barrier before the merge.
            if made is None or made.opcode not in ("bitcast", "phi", "select"):
                return False
            sources = {made.local_name(value) for value in made.shape.operands[made.opcode == "select" :]}
            names += sources - seen
            seen |= sources
        return True
