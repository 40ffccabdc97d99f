"""Moves a stub-ABI libffi call, whose first value is a funcval's env, onto the bridge.

    call void @ffi_call(ptr %cif, ptr %code, ptr %result, ptr %values)

becomes the same call of a small function that takes the env out of the cif and the values, and hands what is left
to `irlens_call_with_env`. The cif itself is not edited, since other calls may share it.
"""

from collections.abc import Iterator

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.flow import Site
from irlens.ffi import bridge, cif
from irlens.ffi.api import BRIDGE, CALL, THUNK
from irlens.ffi.calls import ForeignCall, foreign_calls, thunks_at
from irlens.ffi.pairs import thunk_pairs
from irlens.ffi.words import Words
from irlens.program.program import Symbol
from irlens.program.targets import Target
from irlens.rewrites.call_edits import with_callee
from irlens.rewrites.function_patch import local
from irlens.rewrites.patch import Patch, symbol
from irlens.rewrites.refusal import Obstacle
from irlens.syntax.module import Edit

_ADAPTER = "irlens.call_env_first"
_VALUES = 3
_STUBLESS_BUILD = "Take this package from a stubless build of LLGo."


def _adapter(target: Target) -> str:
    return f"""\
define internal void @{_ADAPTER}(ptr %cif, ptr %code, ptr %result, ptr %values) {{
{cif.reading(-1)}\
  %new.types = getelementptr ptr, ptr %types, i32 1
  %new.values = getelementptr ptr, ptr %values, i32 1
  %env.at = load ptr, ptr %values
  %env = load ptr, ptr %env.at
{cif.preparing(target, -1)}\
  call void @{BRIDGE}(ptr %new.cif, ptr %code, ptr %env, ptr %result, ptr %new.values)
  ret void
}}"""


def _calls_plain_code(analysis: Analysis, foreign: ForeignCall) -> bool:
    held = [one.object for one in analysis.flow.held_at(foreign.code)]
    return bool(held) and all(
        one.kind == THUNK or (one.kind == "function" and not analysis.entries[one.key].takes_env) for one in held
    )


def _calls_a_funcval(analysis: Analysis, foreign: ForeignCall) -> bool:
    """A C callback with its argument, or a method with its receiver, is passed in just the same way."""
    seen = [one.object for one in analysis.flow.held_at(foreign.code) if one.object.kind != "unseen"]
    return bool(seen) and all(one.kind == "function" and analysis.entries[one.key].takes_env for one in seen)


def _may_change(analysis: Analysis, foreign: ForeignCall) -> bool:
    entries = [analysis.entries[one] for one in analysis.flow.functions_at(foreign.code)]
    return any(entry.takes_env and not entry.physical.hidden for entry in entries)


def _passes_env_first(analysis: Analysis, foreign: ForeignCall) -> bool:
    """Whether the first value is set once, to the address of the word that goes with the code."""
    words, code = Words(analysis, foreign.function), foreign.code.node
    values = words.address(foreign.call.arguments[_VALUES])
    first = words.stored_at(values)
    if values[0] not in words.objects or len(first) != 1 or words.has_computed_store(values[0]):
        return False
    holder, read = words.address(first[0]), words.read_from(code)
    if read and holder == (read[0], read[1] + words.size):
        return True
    envs = words.stored_at(holder)
    return holder[0] in words.objects and len(envs) == 1 and words.are_one_pair(code, envs[0])


def _objection(analysis: Analysis, foreign: ForeignCall, transport: str) -> tuple[str, str] | None:
    target, signature = analysis.program.target, foreign.call.signature
    is_movable = foreign.route == CALL and len(foreign.call.arguments) >= len(signature.parameters) == _VALUES + 1
    is_movable = is_movable and not signature.parameters[_VALUES].pointee
    if not (is_movable and _calls_a_funcval(analysis, foreign) and _passes_env_first(analysis, foreign)):
        reason = "the code that is handed to libffi here may be a funcval's, whose env is decided at run time"
        return reason, _STUBLESS_BUILD
    if not target.triple:
        return "this libffi call needs the bridge, which depends on the target", "Pass --target TRIPLE."
    if reason := bridge.objection(target, transport):
        return "this libffi call needs the bridge, which cannot be made", reason[0].upper() + reason[1:]
    return None


def _move(analysis: Analysis, patch: Patch, foreign: ForeignCall) -> None:
    module = patch.modules[foreign.function.module]
    function = module.function(analysis.place(foreign.site).item)
    origins = analysis.indexes[foreign.function.module].functions[foreign.function.name].origins
    code, call = function.code, function.code.instructions[origins[foreign.call.site]]
    edits, values = with_callee(code, call, symbol(_ADAPTER)), call.shape.operands[_VALUES]
    if values.type.kind != "ptr":
        # LLGo's own `Call` takes a slice.
        data = local(function.fresh("ffi.values"))
        function.insert_before(call, f"{data} = extractvalue {values.type} {code.source(call, values)}, 0")
        edits.append(Edit(*code.span(call, values, typed=True), f"ptr {data}"))
    function.edit(call, edits)
    module.add(_ADAPTER, *_adapter(analysis.program.target).split("\n"))
    module.add(BRIDGE, f"declare void @{BRIDGE}(ptr, ptr, ptr, ptr, ptr)")
    for name, declaration in cif.DECLARATIONS.items():
        module.add(name, declaration)
    patch.done["libffi calls moved onto the bridge (link the output of `irlens bridge`)"] += 1


def _closures_with_env(analysis: Analysis, numbers: set[int]) -> Iterator[Site]:
    """The libffi closures whose cif may have the env in front."""
    for number in sorted(numbers):
        for name, facts in analysis.indexes[number].facts.items():
            if any(llgo.ffi_name(callee) == llgo.FFI_NEW_CLOSURE for callee, _ in facts.direct):
                yield from (Site(Symbol(number, name), node) for node, kind, _ in facts.objects if kind == THUNK)
    yield from (one.thunk.key for one in thunk_pairs(analysis) if one.is_value and one.code.function.module in numbers)
    for record in analysis.calls.records:
        if record.transport == "stub" and not llgo.is_raw_stub(record.function.name):
            made = (thunk.key for thunk in thunks_at(analysis, Site(record.function, record.call.code)))
            # What a stubless module makes is right for this call once the call is rewritten.
            yield from (site for site in made if not analysis.is_plainly_stubless(site.function.module))


def convert(analysis: Analysis, patch: Patch, transport: str) -> Iterator[Obstacle]:
    """libffi is told a signature at run time, and under the stub ABI that has the env in front."""
    indexes = analysis.indexes
    numbers = {at for at, index in enumerate(indexes) if index.is_llgo and analysis.abi(at).abi != "stubless"}
    for foreign in foreign_calls(analysis):
        if foreign.route == BRIDGE or _calls_plain_code(analysis, foreign):
            continue
        if foreign.function.module in numbers:
            if objection := _objection(analysis, foreign, transport):
                yield Obstacle(analysis.place(foreign.site), *objection)
            else:
                _move(analysis, patch, foreign)
        elif not indexes[foreign.function.module].is_llgo and _may_change(analysis, foreign):
            reason = "this module is not LLGo's, and hands libffi an entry whose env will move"
            yield Obstacle(analysis.place(foreign.site), reason, f"Call `{BRIDGE}` here, and leave this module out.")
    for site in _closures_with_env(analysis, numbers):
        reason = "the libffi closure that is made here may become a funcval that expects an env"
        yield Obstacle(analysis.place(site), reason, _STUBLESS_BUILD)
