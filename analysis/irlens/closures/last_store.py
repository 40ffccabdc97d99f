"""Narrows the targets of a call through a global to those that can have been stored there last.

Flow merges all that a global ever holds. Walking back from the load often shows which functions wrote it last.
"""

from irlens.closures import llgo
from irlens.closures.flow import Flow, Site
from irlens.closures.models import inert, model_of
from irlens.closures.solver import LOST, OPEN
from irlens.closures.summary import Call
from irlens.program.cfg import predecessors
from irlens.program.program import Program, Symbol
from irlens.syntax.code import Code, Statement
from irlens.syntax.keywords import LOCAL_LINKAGES

_DEEPEST_CALL = 20


class _Unknown(Exception):
    pass


def _global_read_by(flow: Flow, function: Symbol, call: Call) -> Symbol | None:
    facts = flow.instances[function].facts
    addresses = dict(facts.addresses)
    for node, address, offset, stride in facts.loads:
        if node == call.code and address in addresses and not offset and not stride:
            return flow.program.resolve(function.module, addresses[address])
    return None


def _writes_memory(one: Statement) -> bool:
    """The stores of a modelled call, such as `memcpy`, count as its caller's own."""
    return one.opcode in ("store", "cmpxchg", "atomicrmw") or model_of(one.callee) not in (None, inert)


class LastStores:
    """Of one global, whose address must go nowhere but to its own loads and stores."""

    def __init__(self, flow: Flow, program: Program, holder: Symbol) -> None:
        self.flow, self.program, self.holder = flow, program, holder
        self.stored: dict[Symbol, set[Symbol]] = {}
        self._on_return: dict[Symbol, tuple[set[Symbol], bool]] = {}
        for function, node in flow.mentions(holder):
            facts = flow.instances[function].facts if node else None
            values = [move[0] for move in facts.stores] + [move[1] for move in facts.copies] if facts else []
            if facts is None or node in values or any(node in call.arguments for call in facts.calls):
                raise _Unknown
            held = [
                flow.functions_at(Site(function, value)) for value, address, _, _ in facts.stores if address == node
            ]
            if held:
                self.stored[function] = {target for targets in held for target in targets}
        self.writing = set(self.stored)
        self._add_callers()

    def _runs_unseen(self, function: Symbol) -> bool:
        """A call through an exported global is open anyway, so other modules matter only to a private one."""
        known = self.flow.objects.get(function)
        escaped = known.escaped if known else ()
        is_private = self.program.place(self.holder).item.linkage in LOCAL_LINKAGES
        if OPEN in escaped and is_private and function.name not in llgo.ENTRY_POINTS:
            return True
        return LOST in escaped and bool(self.flow.mentions(function))

    def _add_callers(self) -> None:
        """Adds every function that leads to a store, and gives up if one of them can run at any time."""
        waiting = list(self.writing)
        for function in waiting:
            if self._runs_unseen(function):
                raise _Unknown
            for caller, call in self.flow.callers.get(function, ()):
                if not call.callee:
                    raise _Unknown
                waiting += [] if caller in self.writing else [caller]
                self.writing.add(caller)

    def before(self, function: Symbol, code: Code, starts: list[Statement], depth: int = 0) -> tuple[set[Symbol], bool]:
        """What may have been stored last before some instructions, and whether the function may not have stored."""
        found, passes, seen, before = set[Symbol](), False, set[str](), predecessors(code)
        waiting = [(code.block_of(start), start.index) for start in starts]
        for block, end in waiting:
            for one in reversed(code.instructions[block.first : end]):
                targets, hides = self._effect(function, one, depth)
                found |= targets
                if hides:
                    break
            else:
                passes = passes or block is code.blocks[0]
                waiting += [
                    (code.block_named[name], code.block_named[name].end) for name in {*before[block.name]} - seen
                ]
                seen.update(before[block.name])
        return found, passes

    def _replaces_code(self, function: Symbol, one: Statement) -> bool:
        if one.opcode != "store":
            return False
        value, where = one.shape.operands
        layout = self.flow.indexes[function.module].layout
        return one.global_name(where) == self.holder.name and layout.size(value.type) >= layout.word

    def _effect(self, function: Symbol, one: Statement, depth: int) -> tuple[set[Symbol], bool]:
        """What an instruction may store, and whether it surely replaces what was there."""
        if one.opcode == "invoke" or llgo.returns_twice(one.callee):
            raise _Unknown
        if function in self.stored and _writes_memory(one):
            return self.stored[function], self._replaces_code(function, one)
        callee = self.flow.unaliased(self.program.resolve(function.module, one.callee))
        callee = self.flow.forwarded(callee) or callee
        if callee not in self.writing:
            return set(), False
        if depth > _DEEPEST_CALL:
            raise _Unknown
        if callee not in self._on_return:
            code = self.program.place(callee).item.code
            returns = [last for last in code.instructions if last.opcode == "ret"]
            self._on_return[callee] = self.before(callee, code, returns, depth + 1)
        targets, passes = self._on_return[callee]
        return targets, not passes


def last_stored(flow: Flow, program: Program, function: Symbol, call: Call, load: int) -> set[Symbol] | None:
    """None unless the call's code is read straight from a global, by the instruction with the index `load`."""
    holder = _global_read_by(flow, function, call)
    if holder is None:
        return None
    try:
        code = program.place(function).item.code
        found, passes = LastStores(flow, program, holder).before(function, code, [code.instructions[load]])
    except _Unknown:
        return None
    return None if passes else found
