"""Rewrites a program from the stub ABI to the stubless one.

    { ptr @__llgo_stub.f, ptr null }       becomes   { ptr @f, ptr null }
    define i64 @"g$1"(ptr %env)            becomes   define i64 @"g$1"(ptr nest %env)

Stubs are deleted, and each funcval call is converted.
"""

from collections.abc import Iterator

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.program.program import Symbol
from irlens.rewrites import foreign_calls
from irlens.rewrites.call_edits import with_mark
from irlens.rewrites.dynamic_calls import convert_calls
from irlens.rewrites.patch import Patch
from irlens.rewrites.refusal import Obstacle, Refusal
from irlens.rewrites.stub_slots import keep_slots
from irlens.rewrites.stub_uses import StubUses
from irlens.rewrites.stubless_obstacles import obstacles
from irlens.syntax.code import Statement
from irlens.syntax.module import Place
from irlens.syntax.outline import Item


def applies(analysis: Analysis) -> bool:
    """Whether a program has anything of the stub ABI, or may have."""
    return any(
        next(analysis.stub_marks(number), None) or analysis.abi(number).abi == "stub"
        for number in range(len(analysis.indexes))
    ) or any(
        record.doubt and not analysis.is_plainly_stubless(record.function.module) for record in analysis.calls.records
    )


def _mark_envs(analysis: Analysis, patch: Patch, number: int, transport: str) -> list[Obstacle]:
    module, found = patch.modules[number], []
    functions = analysis.indexes[number].facts
    marked = {
        name for name in functions if (entry := analysis.entry(number, name)) and entry.kind not in ("plain", "stub")
    }
    for name, facts in functions.items():
        calls = {callee for callee, signature in facts.direct if callee in marked and not signature.hidden}
        own = name in marked and not facts.signature.hidden
        item = module.module.find("@", name) if (own or calls) and not llgo.is_stub(name) else None
        if item is None:
            continue
        function = module.function(item)
        statements = [one for one in function.code.instructions if calls and one.callee in calls]
        statements = [one for one in statements if not one.shape.signature.hidden]
        for statement in [function.code.header] * own + statements:
            if not statement.shape.signature.could_take_env or not analysis.indexes[number].is_llgo:
                reason = "this names an env-bearing entry, but not as LLGo does"
                found.append(
                    Obstacle(Place.of(module.module, item, statement), reason, "Pass the env first, from LLGo code.")
                )
            else:
                function.edit(statement, with_mark(function.code, statement, transport))
        patch.done["env parameters marked"] += own
        patch.done["direct calls marked"] += len(statements)
    return found


def _broken_guarantees(
    analysis: Analysis, number: int, item: Item, calls: list[Statement], transport: str
) -> Iterator[Obstacle]:
    """A `musttail` call must pass what its caller takes. LLVM overlooks `nest` in that, and nothing else."""
    caller = analysis.entry(number, item.name)
    if transport == "nest" or (transport == "swiftself" and caller and caller.takes_env):
        return
    for call in calls:
        if "musttail" in call.shape.flags:
            reason = f"with the `{transport}` transport this `musttail` call would no longer match its caller"
            yield Obstacle(Place.of(analysis.program.modules[number], item, call), reason, "Make it a `tail` call.")


def run(analysis: Analysis, patch: Patch, transport: str) -> None:
    found = [*obstacles(analysis, transport), *keep_slots(analysis, patch)]
    found += foreign_calls.convert(analysis, patch, transport)
    for number, module in enumerate(patch.modules):
        uses = StubUses(analysis, number, module)
        found += uses.redirect()
        patch.done["raw pointers unboxed"] += uses.raw_pointers
        patch.done["calls of stubs redirected"] += uses.direct_calls
        for item in module.module.of_kind("define", "declare", "comdat"):
            if llgo.is_stub(item.name):
                module.delete(item)
                patch.done["stubs removed"] += item.kind == "define"
                continue
            records = [one for one in analysis.records_in(Symbol(number, item.name)) if one.transport == "stub"]
            if records and item.kind == "define":
                function, origins = module.function(item), analysis.indexes[number].functions[item.name].origins
                calls = [function.code.instructions[origins[one.call.site]] for one in records]
                found += _broken_guarantees(analysis, number, item, calls, transport)
                convert_calls(function, calls, transport)
                patch.done["funcval calls converted"] += len(records)
        if transport != "explicit":
            found += _mark_envs(analysis, patch, number, transport)
    if found:
        raise Refusal(*dict.fromkeys(found))
