"""Turns a stub-ABI funcval call into a call by a transport.

    %r = call i64 %code(ptr %env, i64 1)

becomes, with `nest` or `swiftself`,

    %hidden = call ptr asm "", "=r,0"(ptr %code)
    %r = call i64 %hidden(ptr nest %env, i64 1)

and with `explicit` a branch on `%env != null` to that call with the env or without it.
"""

from irlens.closures import llgo
from irlens.closures.idioms import barrier_text
from irlens.program.cfg import successors
from irlens.rewrites.call_edits import copied, returns_result, with_callee, with_mark, without_env
from irlens.rewrites.function_patch import FunctionPatch, local
from irlens.syntax.code import Block, Statement
from irlens.syntax.lexer import spell
from irlens.syntax.module import Edit


def _barrier(patch: FunctionPatch, call: Statement) -> tuple[str, list[Edit]]:
    name = patch.fresh(llgo.BARRIER_NAME)
    line = barrier_text(name, patch.code.source(call, call.shape.callee)) + patch.debug_suffix(call)
    return line, with_callee(patch.code, call, local(name))


def _returns_at_once(patch: FunctionPatch, call: Statement) -> bool:
    if not {"tail", "musttail"} & set(call.shape.flags):
        return False
    following = patch.code.instructions[call.index + 1 : call.index + 2]
    return any(returns_result(one, call) for one in following)


def _branch(patch: FunctionPatch, call: Statement) -> tuple[list[str], list[str]]:
    """Splits the block at a call. Returns the new blocks that go on to what follows, and that unwind."""
    code, debug, type = patch.code, patch.debug_suffix(call), call.shape.type
    barrier, edits = _barrier(patch, call)
    test, with_env, plain, done = (patch.fresh(f"funcval.{stem}") for stem in ("has_env", "env", "plain", "done"))
    env = code.source(call, call.shape.operands[call.shape.signature.env_index])
    lines = [
        barrier,
        f"{local(test)} = icmp ne ptr {env}, null{debug}",
        f"br i1 {local(test)}, label {local(with_env)}, label {local(plain)}{debug}",
    ]
    returns = _returns_at_once(patch, call)
    results = [patch.fresh("funcval.result"), call.result if returns else patch.fresh("funcval.result")]
    if call.opcode == "invoke":
        edits.append(Edit(*code.hole_span(call, call.shape.labels[0]), local(done)))
    for block, result, own in zip((with_env, plain), results, (edits, edits + without_env(code, call))):
        lines += [f"{spell(block)}:", f"{local(result)} = " * bool(call.result) + copied(code, call, own)]
        if returns and block == with_env:
            lines.append(f"ret {type}" + f" {local(result)}" * bool(call.result) + debug)
        elif not returns and call.opcode == "call":
            lines.append(f"br label {local(done)}{debug}")
    if not returns:
        lines.append(f"{spell(done)}:")
        incoming = ", ".join(
            f"[ {local(result)}, {local(block)} ]" for result, block in zip(results, (with_env, plain))
        )
        lines += [f"{local(call.result)} = phi {type} {incoming}{debug}"] * bool(call.result)
        lines += [f"br label {local(call.labels[0])}{debug}"] if call.opcode == "invoke" else []
    patch.replace(call, *lines)
    return [done], [with_env, plain]


def _redirect_phis(patch: FunctionPatch, block: Block, successor: str, replacements: list[str]) -> None:
    code = patch.code
    following = code.block_named[successor]
    for phi in code.instructions[following.first : following.end]:
        for value, hole in zip(phi.shape.operands, phi.shape.labels if phi.opcode == "phi" else ()):
            if phi.names[hole] == block.name:
                again = f" ], [ {code.source(phi, value)}, "
                patch.edit(phi, [Edit(*code.hole_span(phi, hole), again.join(map(local, replacements)))])


def convert_calls(patch: FunctionPatch, calls: list[Statement], transport: str) -> None:
    code = patch.code
    if transport != "explicit":
        for call in calls:
            barrier, edits = _barrier(patch, call)
            patch.insert_before(call, barrier)
            patch.edit(call, edits + with_mark(code, call, transport))
        return
    # A block's successors hear from its last part alone.
    last = {code.block_of(call): (call, *_branch(patch, call)) for call in calls}
    for block, (call, going_on, unwinding) in last.items():
        for successor in dict.fromkeys(successors(code, block)):
            unwinds = call.opcode == "invoke" and successor == call.labels[1]
            _redirect_phis(patch, block, successor, unwinding if unwinds else going_on)
