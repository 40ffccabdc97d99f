"""The type that a callee or a call has in effect, where its code shows that a difference cannot matter."""

import re
from collections.abc import Callable, Iterator
from itertools import accumulate

from irlens.closures.envs import real_uses
from irlens.program.abi import Difference, Side, differences, scalars, with_result
from irlens.program.targets import Target
from irlens.syntax.code import Code, Statement
from irlens.syntax.outline import Item
from irlens.syntax.shapes import Value
from irlens.syntax.types import Parameter, make_signature

_ARGUMENT_REGISTERS = 6
_ABORTS = re.compile("abort|trap|panic|fatal|terminate").search


def is_forwarder(callee: Item) -> bool:
    """Whether a function jumps to another with all its arguments, so that each call chooses its type."""
    if callee.kind == "declare":
        return callee.name.startswith(("objc_msgSend", "_objc_msgForward"))
    return callee.code.header.shape.signature.variadic and any(
        "musttail" in one.shape.flags for one in callee.code.instructions
    )


def only_aborts(callee: Item) -> bool:
    """Whether a function is one that fills the unused slots of a table, whatever their type."""
    steps = callee.code.instructions
    ends = bool(steps) and steps[-1].opcode == "unreachable"
    return ends and not callee.code.parameters and all(_ABORTS(one.callee) for one in steps[:-1])


def _uses_only(code: Code, name: str, bits: int) -> bool:
    users = real_uses(code, name)
    return bool(users) and all(one.opcode == "trunc" and one.shape.type.count <= bits for one in users)


def _copies_only(one: Statement, slot: str, bits: int) -> bool:
    sizes = one.shape.operands[2:3] if one.callee.startswith("llvm.memcpy.") and one.operand(0) == slot else ()
    return any(size.number and 8 * size.number <= bits for size in sizes)


def _holds_only(code: Code, user: Statement, value: Value, bits: int) -> bool:
    """Whether an integer was widened from so few bits, directly or by way of a temporary."""
    made = code.definitions.get(user.local_name(value))
    if made and made.opcode in ("zext", "sext"):
        return made.shape.operands[0].type.count <= bits
    slot = code.definitions.get(made.operand(0)) if made and made.opcode == "load" else None
    if slot is None or slot.opcode != "alloca":
        return False
    others = [one for one in real_uses(code, slot.result) if one is not made]
    return bool(others) and all(_copies_only(one, slot.result, bits) for one in others)


def _has_wide_registers(side: Side, target: Target) -> bool:
    return target.architecture in ("x86_64", "aarch64", "riscv") and side.layout.word == 8


def _in_registers(side: Side) -> int:
    """How many parameters surely go in registers. On the stack, the width of one moves the rest."""
    layout, types = side.layout, [one.type for one in side.signature.parameters]
    counts = [max(len(scalars(type, layout)), -(-layout.size(type) // layout.word)) for type in types]
    return sum(total <= _ARGUMENT_REGISTERS for total in accumulate(counts))


def _narrower(own: Side, other: Side) -> Iterator[tuple[int, int]]:
    """Each place where one side has `i64` and the other fewer bits in the same register. The result is at -1."""
    sides = [(one.signature.result, *one.signature.parameters[: _in_registers(one)]) for one in (own, other)]
    for at, (ours, theirs) in enumerate(zip(*sides), -1):
        parts = scalars(theirs.type, other.layout)
        if ours.type.text == "i64" and len(parts) == 1 and parts[0][0] == "i" and int(parts[0][1:]) < 64:
            yield at, int(parts[0][1:])


def _adopting(own: Side, other: Side, target: Target, suffice: Callable[[int, int], bool]) -> Side:
    """Front ends put a small struct in integers of different widths, and use only its own bits."""
    ours, theirs = ([*one.signature.parameters, one.signature.result] for one in (own, other))
    for at, bits in _narrower(own, other) if _has_wide_registers(own, target) else ():
        if suffice(at, bits):
            ours[at] = Parameter(theirs[at].type)
    old = own.signature
    return Side(make_signature(ours[-1], tuple(ours[:-1]), old.fixed, old.variadic, old.convention), own.layout)


def _effective_callee(code: Code, callee: Side, call: Side, target: Target) -> Side:
    returns = [one for one in code.instructions if one.opcode in ("ret", "unknown")]

    def suffice(at: int, bits: int) -> bool:
        if at >= 0:
            return at < len(code.parameters) and _uses_only(code, code.parameters[at], bits)
        return all(one.shape.operands and _holds_only(code, one, one.shape.operands[0], bits) for one in returns)

    signature = _adopting(callee, call, target, suffice).signature
    # A function that never returns has whatever result its caller expects.
    return Side(signature if returns else with_result(signature, call.signature.result), callee.layout)


def _ignores_the_rest(code: Code, callee: Side, call: Side, target: Target) -> bool:
    """Whether a callee never reads the parameters that a call leaves out, and they would be in registers."""
    signature, passed = callee.signature, len(call.signature.parameters)
    if not _has_wide_registers(callee, target) or not passed < signature.fixed == _in_registers(callee):
        return False
    kept = make_signature(signature.result, signature.parameters[:passed], passed, False, signature.convention)
    is_unread = not any(real_uses(code, name) for name in code.parameters[passed:])
    return is_unread and not differences(call, Side(kept, callee.layout), target)


def differences_in_effect(call: Side, item: Item, callee: Side, target: Target) -> list[Difference]:
    """Wasm checks a call's type, and assembly may do anything with the registers."""
    code = item.code if item.kind == "define" and target.architecture != "wasm" else None
    if code is None or any(one.shape.callee and one.shape.callee.kind == "asm" for one in code.instructions[-2:]):
        return differences(call, callee, target)
    found = differences(call, _effective_callee(code, callee, call, target), target)
    if found and _ignores_the_rest(code, callee, call, target):
        return [found[0]._replace(severity="warning", effect="it never reads the rest, but LLVM leaves this undefined")]
    return found


def effective_call(code: Code, statement: Statement, call: Side, callee: Side, target: Target) -> Side:
    def suffice(at: int, bits: int) -> bool:
        if at < 0:
            return _uses_only(code, statement.result, bits)
        return _holds_only(code, statement, statement.shape.operands[at], bits)

    return _adopting(call, callee, target, suffice) if call.signature is statement.shape.signature else call
