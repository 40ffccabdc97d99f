"""Compares a call with its callee by what the target does with each."""

import re
from collections.abc import Iterator
from itertools import accumulate, chain, repeat
from typing import NamedTuple

from irlens.program.layout import Layout
from irlens.program.targets import Target
from irlens.syntax.types import Parameter, Signature, Type, make_signature

Scalars = tuple[str, ...]

_MOST_LISTED_SCALARS = 64
_EXTENSIONS = ("signext", "zeroext")
_WIDE_EXTENSION = re.compile(r"riscv64|powerpc64|ppc64|s390x|mips64|loongarch64|sparcv9").match
_SPARE = frozenset(("swiftself", "swifterror"))
_NARROW = ("i1", "i8", "i16", "i32")
_CALLEE_POPS = ("x86_stdcallcc", "x86_fastcallcc", "x86_thiscallcc", "tailcc", "swifttailcc")


class Side(NamedTuple):
    """A signature, with the layout that gives its named types their meaning."""

    signature: Signature
    layout: Layout


class Difference(NamedTuple):
    """`kind` is convention, variadic, signature or attribute. `effect` says what happens at run time.

    `position` is the parameter that differs, or -1.
    """

    kind: str
    severity: str
    what: str
    effect: str
    position: int = -1


def scalars(type: Type, layout: Layout) -> Scalars:
    """The register-sized parts that code generation splits a value into. A pointer is an integer."""
    key = (scalars, type)
    if key not in layout.memo:
        size, body = layout.size(type), layout.resolve(type)
        found: Scalars = (body.text,) if size else ()
        if body.kind == "ptr":
            found = (f"i{8 * size}",)
        elif body.kind == "vector":
            found = (f"vector{size}",)
        elif body.kind in ("struct", "array"):
            inner = tuple([part for element in body.elements for part in scalars(element, layout)])
            repeats = body.count if body.kind == "array" else 1
            found = inner * repeats if len(inner) * repeats <= _MOST_LISTED_SCALARS else (f"block{size}",)
        layout.memo[key] = found
    parts: Scalars = layout.memo[key]
    return parts


def _flat(parameters: tuple[Parameter, ...], layout: Layout) -> Scalars:
    return tuple([part for parameter in parameters for part in scalars(parameter.type, layout)])


def essence(signature: Signature, layout: Layout) -> tuple[Scalars, Scalars]:
    """The result's and the fixed parameters' scalars, less a hidden env. A call fits a callee with the same."""
    key = (essence, signature)
    if key not in layout.memo:
        seen = signature.without_env() if signature.hidden else signature
        layout.memo[key] = scalars(seen.result.type, layout), _flat(seen.parameters[: seen.fixed], layout)
    found: tuple[Scalars, Scalars] = layout.memo[key]
    return found


def _meaning(signature: Signature, layout: Layout) -> object:
    """All that a module's named types add to a signature."""
    key = (_meaning, signature)
    if key not in layout.memo:
        listed = (signature.result, *signature.parameters)
        layout.memo[key] = [(scalars(one.type, layout), one.pointee and layout.size(one.pointee)) for one in listed]
    return layout.memo[key]


def with_result(signature: Signature, result: Parameter) -> Signature:
    return make_signature(result, signature.parameters, signature.fixed, signature.variadic, signature.convention)


def differences(call: Side, callee: Side, target: Target) -> list[Difference]:
    """Most serious first."""
    if call.signature is callee.signature and (call.layout is callee.layout or _meaning(*call) == _meaning(*callee)):
        return []
    call = Side(_without_spare_registers(call.signature, callee.signature), call.layout)
    if _returns_its_sret(callee.signature, target) and call.signature.result.type.kind == "ptr":
        callee = Side(with_result(callee.signature, call.signature.result), callee.layout)
    found = [*_conventions(call, callee, target), *_types(call, callee, target)]
    if len(call.signature.parameters) >= callee.signature.fixed:
        found += _variadics(call, callee, target)
    if not any(one.kind == "signature" and one.severity == "error" for one in found):
        found += _attributes(call, callee, target)
    return sorted(found, key=lambda one: ("error", "warning", "information").index(one.severity))


def _returns_its_sret(signature: Signature, target: Target) -> bool:
    """On x86 a function leaves the address of its result in the result register, although its type is `void`."""
    has_sret = any("sret" in one.attributes for one in signature.parameters)
    return has_sret and target.architecture in ("x86", "x86_64") and "swift" not in signature.convention


def _without_spare_registers(ours: Signature, theirs: Signature) -> Signature:
    """Swift calls any function with a context and an error register, and one that has no use for them omits them."""
    kept = ours.parameters
    while len(kept) > theirs.fixed and "swift" in ours.convention and _SPARE.intersection(kept[-1].attributes):
        kept = kept[:-1]
    return ours if ours.variadic else make_signature(ours.result, kept, len(kept), False, ours.convention)


def _conventions(call: Side, callee: Side, target: Target) -> Iterator[Difference]:
    ours, theirs = call.signature.convention, callee.signature.convention
    if ours == theirs:
        return
    what = f"the call uses `{ours}` but the callee uses `{theirs}`"
    default = {
        "x86_64": "win64cc" if target.is_windows else "x86_64_sysvcc",
        "arm": "arm_aapcs_vfpcc" if target.triple.endswith("hf") else "arm_aapcscc",
    }.get(target.architecture)
    if {ours, theirs} == {"ccc", default}:
        yield Difference("convention", "information", what, "they are the same convention on this target")
    elif target.architecture == "wasm" and "swiftcc" in (ours, theirs):
        yield Difference("convention", "error", what, "on wasm `swiftcc` adds two parameters, so the call traps")
    else:
        effect = "the sides disagree on registers, and an optimiser that sees both deletes the call"
        yield Difference("convention", "error", what, effect)


def _moves_variadic_floats(target: Target, call: Signature) -> bool:
    if target.architecture == "arm":
        return target.triple.endswith("hf") or target.is_windows or call.convention == "arm_aapcs_vfpcc"
    return target.architecture == "riscv" or (target.is_windows and target.architecture != "x86")


def _has_unaligned_pair(call: Signature, disputed: int, fixed: int, layout: Layout) -> bool:
    first = min(call.fixed, fixed)
    registers = [-(-layout.size(one.type) // layout.word) for one in call.parameters[: first + disputed]]
    is_pair = [layout.measure(one.type).align == 2 * layout.word for one in call.parameters]
    return any(is_pair[at] and sum(registers[:at]) % 2 for at in range(first, len(registers)))


def _variadics(call: Side, callee: Side, target: Target) -> Iterator[Difference]:
    ours, theirs = call.signature, callee.signature
    if ours.variadic == theirs.variadic and (not ours.variadic or ours.fixed == theirs.fixed):
        return

    def described(signature: Signature) -> str:
        return f"variadic after {_counted(signature.fixed, 'parameter')}" if signature.variadic else "not variadic"

    what = f"the call is {described(ours)} but the callee is {described(theirs)}"
    disputed = ours.parameters[min(ours.fixed, theirs.fixed) : max(ours.fixed, theirs.fixed)]
    checked = ours.parameters if target.architecture == "arm" else disputed
    floats = any(part[0] != "i" for part in _flat(checked, call.layout))
    if target.architecture == "wasm":
        effect = "on wasm variadic arguments go in a buffer, so the signatures differ and the call traps"
    elif disputed and target.is_apple and target.architecture == "aarch64":
        effect = "on Apple arm64 variadic arguments go on the stack and fixed ones in registers"
    elif floats and _moves_variadic_floats(target, ours):
        effect = "on this target variadic floating-point arguments go in integer registers"
    elif target.architecture == "riscv" and _has_unaligned_pair(ours, len(disputed), theirs.fixed, call.layout):
        effect = "on RISC-V a variadic argument of two words starts at an even register, and a fixed one need not"
    elif theirs.variadic and not ours.variadic and target.triple.startswith(("powerpc64le", "ppc64le")):
        effect = "the caller reserves no parameter save area, so the callee overwrites part of its frame"
    elif floats and not ours.variadic and target.architecture in ("x86_64", ""):
        effect = "the caller leaves AL unset, so the callee may not save its floating-point arguments"
    else:
        yield Difference("variadic", "information", what, "these arguments go to the same place on this target")
        return
    yield Difference("variadic", "error", what, effect)


def _counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _lowered_alone(ours: Signature, theirs: Signature, layout: Layout) -> bool:
    """Whether `theirs` passes through memory an aggregate that `ours` passes as a value."""
    has_aggregate = any(layout.resolve(one.type).kind in ("struct", "array") for one in (ours.result, *ours.parameters))
    return has_aggregate and sum(bool(p.pointee) for p in theirs.parameters) > sum(
        bool(p.pointee) for p in ours.parameters
    )


def _registers(type: Type, layout: Layout, target: Target) -> Scalars:
    """On x86-64 front ends spell a 128-bit integer both whole and in halves."""
    parts = scalars(type, layout)
    if "i128" not in parts or target.architecture != "x86_64" or target.is_windows:
        return parts
    return tuple([half for part in parts for half in (("i64", "i64") if part == "i128" else (part,))])


def _as_returned(result: Parameter, target: Target) -> Parameter:
    """x86 extends a result to only eight bits, except that Apple's systems extend all but a boolean."""
    is_kept = target.architecture not in ("x86", "x86_64") or (target.is_apple and result.type.count > 1)
    return result if is_kept or not set(result.attributes) & set(_EXTENSIONS) else Parameter(result.type)


def _as_received(given: tuple[Parameter, ...], layout: Layout, wanted: Scalars, target: Target) -> Scalars:
    """The scalars of some values, each named as the other side names it if its register holds the same bits."""
    found = [(part, one.attributes) for one in given for part in _registers(one.type, layout, target)]
    shares_registers = target.architecture in ("x86_64", "aarch64") and not target.is_windows

    def received(part: str, attributes: tuple[str, ...], other: str) -> str:
        is_narrow = part in _NARROW and other in _NARROW
        has_bits = is_narrow and (_NARROW.index(other) < _NARROW.index(part) or set(attributes) & set(_EXTENSIONS))
        return other if has_bits or (shares_registers and {part, other} == {"vector8", "double"}) else part

    return tuple([received(*one, other) for one, other in zip(found, chain(wanted, repeat("")))])


def _promoted(parts: Scalars) -> list[str]:
    return ["i32" if part in _NARROW else part for part in parts]


def _misread(expected: Scalars, returned: Scalars, layout: Layout) -> str:
    widths = [int(part[1:]) for part in (*expected, *returned) if part[0] == "i"]
    if not len(expected) == len(returned) == len(widths) - 1 == 1 or max(widths) > 8 * layout.word:
        return "the result is not where the caller looks for it"
    if widths[0] < widths[1]:
        return f"the caller keeps only the low {_counted(widths[0], 'bit')}"
    return "the caller uses upper bits that the callee did not set"


def _types(call: Side, callee: Side, target: Target) -> Iterator[Difference]:
    ours, theirs = call.signature, callee.signature
    passed = ours.parameters[: theirs.fixed] if theirs.variadic else ours.parameters
    wanted = tuple([part for one in theirs.parameters for part in _registers(one.type, callee.layout, target)])
    expected = _registers(ours.result.type, call.layout, target)
    given = _as_received(passed, call.layout, wanted, target)
    result = theirs.result if expected == ("i8",) else _as_returned(theirs.result, target)
    returned = _as_received((result,), callee.layout, expected, target)
    differs = _promoted((*given, "", *expected)) != _promoted((*wanted, "", *returned))
    traps = "on wasm the signatures differ, so the call traps" if target.architecture == "wasm" and differs else ""
    if (given, expected) != (wanted, returned) and (
        _lowered_alone(ours, theirs, call.layout) or _lowered_alone(theirs, ours, callee.layout)
    ):
        what = f"an aggregate is lowered to memory on one side only: the call is `{ours}`, the callee `{theirs}`"
        yield Difference(
            "signature", "error", what, traps or "the callee takes part of a value for an address, or the reverse"
        )
        return

    pairs = list(enumerate(zip(passed, theirs.parameters)))
    arity = f"the call passes {_counted(len(passed), 'argument')} but the callee takes {theirs.fixed}"
    if given == wanted:
        if [one.type for one in passed] != [one.type for one in theirs.parameters]:
            what = f"the call is `{ours}` but the callee is `{theirs}`"
            yield Difference("signature", "information", what, "the machine-level call is the same")
    elif (
        given[: len(wanted)] == wanted
        and len(passed) > theirs.fixed
        and not traps
        and theirs.convention not in _CALLEE_POPS
    ):
        yield Difference("signature", "warning", arity, "the callee ignores the rest, which LLVM leaves undefined")
    elif len(passed) != theirs.fixed:
        yield Difference(
            "signature", "error", arity, traps or "the callee reads arguments that are shifted or never set"
        )
    else:
        at, (left, right) = next(
            (at, (left, right))
            for at, (left, right) in pairs
            if scalars(left.type, call.layout) != scalars(right.type, callee.layout)
        )
        what = f"argument {at + 1} is `{left.type}` but the callee takes `{right.type}`"
        if left.type is right.type:
            what = f"argument {at + 1} is `{left.type}`, which the two modules define differently"
        yield Difference("signature", "error", what, traps or "the callee reads bits that the caller did not pass", at)

    what = f"the call expects `{ours.result.type}` but the callee returns `{theirs.result.type}`"
    in_registers = len(returned) <= 2 and (target.architecture != "x86" or all(part[0] == "i" for part in returned))
    if expected != returned and (expected or traps or not in_registers):
        yield Difference("signature", "error", what, traps or _misread(expected, returned, call.layout))
    elif ours.result.type is not theirs.result.type:
        yield Difference("signature", "information", what, "the machine-level call is the same")


def _extension(giver: Parameter, taker: Parameter, target: Target) -> str:
    """The extension that the receiving side relies on and does not get."""
    needed = next((name for name in _EXTENSIONS if name in taker.attributes), "")
    register = 64 if _WIDE_EXTENSION(target.triple) else 32
    # A narrower value that is zero-extended has a clear sign bit, so it is sign-extended too.
    is_met = needed in giver.attributes or ("zeroext" in giver.attributes and giver.type.count < taker.type.count)
    return needed if not is_met and 0 < taker.type.count < register else ""


def _one_sided(attribute: str, convention: str, target: Target) -> tuple[str, str]:
    """The severity and the effect of an attribute that only one side has."""
    architecture = target.architecture
    if attribute == "sret" and architecture == "aarch64":
        return "error", "on AArch64 an `sret` address goes in X8 and an ordinary one in X0"
    if attribute == "sret" and architecture == "x86_64" and convention == "swiftcc":
        return "error", "under `swiftcc` an `sret` address goes in RAX and an ordinary one in RDI"
    if attribute == "sret" and architecture == "x86" and not target.is_windows:
        return "error", "on x86 the callee pops an `sret` address, so the stack ends up off by a word"
    if attribute == "byval" and architecture in ("wasm", "riscv"):
        return "warning", "only one side expects a private copy, so the callee's writes can reach the caller's value"
    if attribute in ("byval", "inalloca", "preallocated"):
        return "error", "one side puts the value on the stack and the other passes its address"
    if attribute == "inreg" and (architecture == "x86" or (architecture == "aarch64" and target.is_windows)):
        return "error", "the two sides use different places for the argument"
    if attribute in ("nest", "swiftself", "swifterror", "swiftasync"):
        register = target.register(attribute) or "its own register"
        return "error", f"one side uses {register} for it and the other an argument slot, so later arguments shift"
    return "information", "it does not change the machine-level call on this target"


def _counterparts(call: Side, callee: Side, target: Target) -> Iterator[tuple[int, Parameter, Parameter]]:
    """Each argument with the parameter that starts at the same scalar, however the two sides group them."""

    def by_start(side: Side) -> dict[int, tuple[int, Parameter]]:
        counts = [len(_registers(one.type, side.layout, target)) for one in side.signature.parameters]
        return dict(zip(accumulate(counts, initial=0), enumerate(side.signature.parameters)))

    theirs = by_start(callee)
    yield from ((at, left, theirs[start][1]) for start, (at, left) in by_start(call).items() if start in theirs)


def _attributes(call: Side, callee: Side, target: Target) -> Iterator[Difference]:
    ours, theirs = call.signature, callee.signature
    if missing := _extension(theirs.result, ours.result, target):
        what = f"the call expects a `{missing}` result but the callee does not promise one"
        yield Difference("attribute", "error", what, "the caller uses upper bits that the callee did not set")
    for at, left, right in _counterparts(call, callee, target):
        if missing := _extension(left, right, target):
            what = f"the callee expects argument {at + 1} to be `{missing}` but the call does not extend it so"
            yield Difference("attribute", "error", what, "the callee uses upper bits that the caller did not set", at)
        for attribute in sorted({*left.attributes} ^ {*right.attributes}):
            if attribute not in _EXTENSIONS:
                side = "call" if attribute in left.attributes else "callee"
                severity, effect = _one_sided(attribute, ours.convention, target)
                yield Difference(
                    "attribute", severity, f"argument {at + 1} is `{attribute}` on the {side} only", effect, at
                )
        if left.pointee and right.pointee and call.layout.size(left.pointee) != callee.layout.size(right.pointee):
            what = f"argument {at + 1} is `{left}` but the callee takes `{right}`"
            too_small = call.layout.size(left.pointee) < callee.layout.size(right.pointee)
            severity = "error" if too_small or "byval" in left.attributes else "information"
            yield Difference("attribute", severity, what, "the two sides disagree on its size", at)
