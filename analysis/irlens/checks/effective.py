"""The type that a callee or a call has in effect, where its code shows that a difference cannot matter."""

from collections.abc import Callable, Iterator

from irlens.closures.envs import real_uses
from irlens.program.abi import Side, differences, scalars, with_result
from irlens.program.layout import Layout
from irlens.program.targets import Target
from irlens.syntax.code import Code, Statement
from irlens.syntax.outline import Item
from irlens.syntax.shapes import Value
from irlens.syntax.types import Parameter, make_signature

# Later arguments may go on the stack, where their width moves the rest.
_IN_REGISTERS = 6


def is_forwarder(callee: Item) -> bool:
    """Whether a function jumps to another with all its arguments, so that each call chooses its type."""
    if callee.kind == "declare":
        return callee.name.startswith(("objc_msgSend", "_objc_msgForward"))
    return callee.code.header.shape.signature.variadic and any(
        "musttail" in one.shape.flags for one in callee.code.instructions
    )


def only_aborts(callee: Item) -> bool:
    """Whether a function is one that fills the unused slots of a table, whatever their type."""
    code = callee.code
    return len(code.blocks) == 1 and not code.parameters and code.instructions[-1].opcode == "unreachable"


def _uses_only(code: Code, name: str, bits: int) -> bool:
    users = real_uses(code, name)
    return bool(users) and all(one.opcode == "trunc" and one.shape.type.count <= bits for one in users)


def _holds_only(code: Code, user: Statement, value: Value, bits: int) -> bool:
    """Whether an integer was widened from so few bits, directly or by way of a temporary."""
    made = code.definitions.get(user.local_name(value))
    if made and made.opcode in ("zext", "sext"):
        return made.shape.operands[0].type.count <= bits
    slot = code.definitions.get(made.operand(0)) if made and made.opcode == "load" else None
    writes = (
        [one for one in real_uses(code, slot.result) if one is not made] if slot and slot.opcode == "alloca" else []
    )
    sizes = [one.shape.operands[2].number if one.callee.startswith("llvm.memcpy.") else None for one in writes]
    return bool(sizes) and all(size and 8 * size <= bits for size in sizes)


def _has_wide_registers(side: Side, target: Target) -> bool:
    return target.architecture in ("x86_64", "aarch64", "riscv") and side.layout.word == 8


def _narrower(own: Side, other: Side, target: Target) -> Iterator[tuple[int, int]]:
    """Each place where one side has `i64` and the other fewer bits in the same register. The result is at -1."""

    def bits(one: Parameter, layout: Layout) -> int:
        parts = scalars(one.type, layout)
        return int(parts[0][1:]) if len(parts) == 1 and parts[0][0] == "i" else 64

    if _has_wide_registers(own, target):
        sides = [(one.signature.result, *one.signature.parameters[:_IN_REGISTERS]) for one in (own, other)]
        for at, (ours, theirs) in enumerate(zip(*sides), -1):
            if ours.type.text == "i64" and (count := bits(theirs, other.layout)) < 64:
                yield at, count


def _adopting(own: Side, other: Side, target: Target, suffice: Callable[[int, int], bool]) -> Side:
    """Front ends put a small struct in integers of different widths, and use only its own bits."""
    ours, theirs = ([*one.signature.parameters, one.signature.result] for one in (own, other))
    for at, bits in _narrower(own, other, target):
        if suffice(at, bits):
            ours[at] = Parameter(theirs[at].type)
    old = own.signature
    return Side(make_signature(ours[-1], tuple(ours[:-1]), old.fixed, old.variadic, old.convention), own.layout)


def effective_callee(item: Item, callee: Side, call: Side, target: Target) -> Side:
    if target.architecture == "wasm" or item.kind != "define":
        return callee
    code = item.code
    returns = [one for one in code.instructions if one.opcode in ("ret", "unknown")]

    def suffice(at: int, bits: int) -> bool:
        if at >= 0:
            return at < len(code.parameters) and _uses_only(code, code.parameters[at], bits)
        return all(one.shape.operands and _holds_only(code, one, one.shape.operands[0], bits) for one in returns)

    signature = _adopting(callee, call, target, suffice).signature
    # A function that never returns has whatever result its caller expects.
    return Side(signature if returns else with_result(signature, call.signature.result), callee.layout)


def ignores_the_rest(item: Item, callee: Side, call: Side, target: Target) -> bool:
    """Whether a callee never reads the parameters that a call leaves out, and they would be in registers."""
    signature, passed = callee.signature, len(call.signature.parameters)
    if (
        item.kind != "define"
        or not passed < signature.fixed <= _IN_REGISTERS
        or not _has_wide_registers(callee, target)
    ):
        return False
    kept = make_signature(signature.result, signature.parameters[:passed], passed, False, signature.convention)
    is_unread = not any(real_uses(item.code, name) for name in item.code.parameters[passed:])
    return is_unread and not differences(call, Side(kept, callee.layout), target)


def effective_call(code: Code, statement: Statement, call: Side, callee: Side, target: Target) -> Side:
    def suffice(at: int, bits: int) -> bool:
        if at < 0:
            return _uses_only(code, statement.result, bits)
        return _holds_only(code, statement, statement.shape.operands[at], bits)

    return _adopting(call, callee, target, suffice) if call.signature is statement.shape.signature else call
