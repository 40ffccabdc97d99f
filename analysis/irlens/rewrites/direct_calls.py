"""Turns a dynamic call with one proven target into a direct call.

    %code = extractvalue { ptr, ptr } %f, 0
    %r = call i64 %code(ptr %env)          becomes   %r = call i64 @"g$1"(ptr %env)

The barrier, branch and phi go too. A funcval that may be nil is still tested, so that calling it panics.
"""

from bisect import bisect_right
from functools import lru_cache

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.envs import real_uses
from irlens.closures.idioms import Unit, UnitReader, is_barrier
from irlens.program.cfg import predecessors
from irlens.program.program import Symbol
from irlens.rewrites.call_edits import copied, returns_result, with_callee, without_env
from irlens.rewrites.function_patch import FunctionPatch, local
from irlens.rewrites.patch import ModulePatch, Patch, symbol
from irlens.syntax.code import Block, Code, Statement
from irlens.syntax.keywords import LOCAL_LINKAGES, MERGEABLE_LINKAGES
from irlens.syntax.types import Signature

NAME = "direct-calls"
TITLE = "Call the only target directly"
_NIL_CHECK = "irlens.panic_if_nil"


def _callee(analysis: Analysis, record: Record) -> tuple[Symbol, Signature]:
    """The function to name, and the signature that the call will have."""
    target = analysis.flow.forwarded(record.found[0]) or record.found[0]
    keeps_env = record.kind != "funcval" or (target == record.found[0] and analysis.entries[target].takes_env)
    return target, record.call.signature if keeps_env else record.semantic


def _unit(analysis: Analysis, record: Record, code: Code) -> Unit:
    index = analysis.indexes[record.function.module]
    call = code.instructions[index.functions[record.function.name].origins[record.call.site]]
    return UnitReader(code, index.layout).read(call)


def _may_be_nil(code: Code, unit: Unit) -> bool:
    extract = code.definitions.get(unit.code)
    if extract is None or extract.opcode != "extractvalue" or extract.shape.indices != (0,):
        return not unit.code.startswith("@")
    made, pair = extract, extract.shape.operands[0]
    while (
        (inner := code.definitions.get(made.local_name(pair)))
        and inner.opcode == "insertvalue"
        and inner.index != made.index
    ):
        if inner.shape.indices == (0,):
            return inner.shape.operands[1].kind != "global"
        made, pair = inner, inner.shape.operands[0]
    return pair.kind != "aggregate" or pair.parts[0].kind != "global"


@lru_cache(maxsize=4)
def _addressed(code: Code) -> set[str]:
    return {block.name for _, block in code.addressed_blocks()} if "blockaddress" in code.text else set()


def _edges(code: Code, unit: Unit) -> tuple[list[Block], Statement | None] | None:
    """An explicit call's two blocks and its phi, if they hold nothing else and end alike."""
    assert unit.plain_edge
    calls = (unit.call, unit.plain_edge)
    blocks = [code.block_of(call) for call in calls]
    ends = [code.instructions[block.end - 1] for block in blocks]
    before = predecessors(code)
    for block, call, end in zip(blocks, calls, ends):
        others = [
            one for one in code.instructions[block.first : block.end] if one not in (call, end) and not is_barrier(one)
        ]
        if others or call is end or len(before[block.name]) != 1 or block.name in _addressed(code):
            return None
    arguments = [[code.source(call, value, typed=True) for value in call.shape.operands] for call in calls]
    del arguments[0][unit.call.shape.signature.env_index]
    if arguments[0] != arguments[1]:
        return None
    if all(map(returns_result, ends, calls)):
        return blocks, None
    if any(end.opcode != "br" for end in ends) or len({*ends[0].labels, *ends[1].labels}) != 1:
        return None
    join = code.block_named[ends[0].labels[0]]
    phis = [one for one in code.instructions[join.first : join.end] if one.opcode == "phi"]
    merged = [real_uses(code, call.result) for call in calls]
    if len(before[join.name]) != 2 or merged != [phis, phis] or len(phis) > 1:
        return None
    return [*blocks, join], phis[0] if phis else None


def _serves_other_modules(analysis: Analysis, function: Symbol) -> bool:
    """The linker may keep this copy of a wrapper or a stub for other modules, which give it envs of their own."""
    is_shared = llgo.is_bound(function.name) or llgo.is_stub(function.name)
    return is_shared and analysis.program.place(function).item.linkage in MERGEABLE_LINKAGES


def objection(analysis: Analysis, record: Record) -> str:
    program, number = analysis.program, record.function.module
    if record.unseen == "open" or (not program.closed and _serves_other_modules(analysis, record.function)):
        return "other modules can supply its target, unless the program is declared closed"
    if not record.complete or record.doubt or record.misfits:
        return "flow does not prove where it goes"
    if len(record.found) > 1:
        return f"it has {len(record.found)} targets"
    target, signature = _callee(analysis, record)
    entry, definition, module = analysis.entries[target], program.place(target), program.modules[number]
    if entry.kind == "stub":
        return "it goes through a stub that calls a raw pointer"
    here = program.resolve(number, target.name) == target
    if not here and (module.find("@", target.name) or definition.item.linkage in LOCAL_LINKAGES):
        return f"this module cannot name `{target.name}`"
    local_facts = analysis.indexes[number].functions.get(target.name)
    if signature is not entry.physical or (local_facts and local_facts.facts.signature is not signature):
        return f"its type is not exactly that of `{target.name}`"
    code = program.place(record.function).item.code
    unit = _unit(analysis, record, code)
    if unit.call.shape.debug < 0 <= min(code.header.shape.debug, definition.item.code.header.shape.debug):
        return "it has no `!dbg` location, which LLVM requires of a direct call here"
    if "musttail" in unit.call.shape.flags and signature is not record.call.signature:
        return "it is a `musttail` call, whose parameters must stay those of its caller"
    if unit.plain_edge and _edges(code, unit) is None:
        return "its two edges have been merged with other code"
    panics = record.kind == "funcval" or (record.kind == "pointer" and analysis.indexes[number].is_llgo)
    if panics and _may_be_nil(code, unit) and not (unit.code and llgo.has_nil_assertion(llgo.runtime_prefix(module))):
        return "it may be nil, and the module names no runtime that could panic"
    return ""


def _collapse(function: FunctionPatch, unit: Unit, edge: Statement, text: str) -> None:
    """Puts the one call where the branch was."""
    code, branch = function.code, unit.branch
    found = _edges(code, unit)
    assert found and branch
    blocks, phi = found
    head, end = code.block_of(branch), code.instructions[code.block_of(edge).end - 1]
    # The numbers of values must rise through the text, so the result gets a name.
    result = local(function.fresh("direct"))
    lines = [f"{result} = {text}" if edge.result else text]
    for block in blocks[:2]:
        for one in filter(None, (block.label, *code.instructions[block.first : block.end])):
            function.delete(one)
    for name in filter(None, (edge.result, phi.result if phi else "")):
        function.substitute(name, result)
    if phi:
        function.delete(phi)
    after = bisect_right(code.blocks, head.first, key=lambda block: block.first)
    following = [block for block in code.blocks[after : after + 3] if block not in blocks[:2]]
    if blocks[2:] and following[:1] == blocks[2:] and blocks[2].label and blocks[2].name not in _addressed(code):
        function.delete(blocks[2].label)
        function.substitute(blocks[2].name, local(head.name))
    else:
        lines.append(code.source(end))
    function.replace(branch, *lines)
    function.release(branch)


def _define_nil_check(module: ModulePatch) -> None:
    """Calling the runtime's assertion every time would cost more than the indirect call did."""
    assertion = llgo.runtime_prefix(module.module) + llgo.NIL_ASSERTION
    module.add(assertion, f"declare void {symbol(assertion)}(i1)")
    module.add(
        _NIL_CHECK,
        f"define internal void @{_NIL_CHECK}(i1 %is_nil) alwaysinline {{",
        "  br i1 %is_nil, label %panic, label %done",
        "panic:",
        f"  call void {symbol(assertion)}(i1 true) cold",
        "  br label %done",
        "done:",
        "  ret void",
        "}",
    )


def apply(analysis: Analysis, patch: Patch, record: Record) -> None:
    module = patch.modules[record.function.module]
    function = module.function(analysis.program.place(record.function).item)
    code, (target, signature) = function.code, _callee(analysis, record)
    unit = _unit(analysis, record, code)
    call, first = unit.call, unit.branch or unit.call
    edits = with_callee(code, call, symbol(target.name))
    edits += [] if signature is call.shape.signature else without_env(code, call)
    module.add(target.name, f"declare {signature.spelled(symbol(target.name))}")
    if record.kind != "interface" and analysis.indexes[record.function.module].is_llgo and _may_be_nil(code, unit):
        _define_nil_check(module)
        test, debug = local(function.fresh("nil")), function.debug_suffix(call)
        function.insert_before(
            first,
            f"{test} = icmp eq ptr {local(unit.code)}, null{debug}",
            f"call void @{_NIL_CHECK}(i1 {test}){debug}",
        )
    if unit.branch:
        _collapse(function, unit, call, copied(code, call, edits))
    else:
        function.edit(call, edits)
        function.release(call)
    patch.done["calls made direct"] += 1
