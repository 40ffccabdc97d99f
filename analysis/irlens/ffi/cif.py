"""IR that prepares a copy of a call interface with one argument more or fewer in front."""

import re

from irlens.program.targets import Target

# abi, nargs, arg_types, rtype, bytes and flags, and then fields that differ between targets.
_CIF = "{ i32, i32, ptr, ptr, i32, i32, i32, i32 }"
_FLAGS = 5
_AARCH64_VARIADIC_FLAG = 256
# The field in which libffi keeps the number of fixed arguments, on targets where it matters.
_FIXED_COUNT_FIELDS = {r"wasm|riscv|loongarch64|(powerpc|ppc)64(le)?|sparc(64|v9)": 6, r"mips.*": 7}
# These pass a variadic argument as they do a fixed one, or show the difference in `abi`.
_UNIFORM = ("x86_64", "x86", "aarch64", "arm", "s390x")

# The attribute does nothing on targets that leave the upper bits of a register alone.
_UNSIGNED = "i32 signext"
DECLARATIONS = {
    "ffi_prep_cif": f"declare i32 @ffi_prep_cif(ptr, {_UNSIGNED}, {_UNSIGNED}, ptr, ptr)",
    "ffi_prep_cif_var": f"declare i32 @ffi_prep_cif_var(ptr, {_UNSIGNED}, {_UNSIGNED}, {_UNSIGNED}, ptr, ptr)",
    "llvm.trap": "declare void @llvm.trap()",
}


def _fixed_count_field(target: Target) -> int:
    if target.architecture == "aarch64" and target.is_apple:
        return 6
    return next((at for name, at in _FIXED_COUNT_FIELDS.items() if re.fullmatch(name, target.architecture)), 0)


def is_readable(target: Target) -> bool:
    """Whether irlens knows how this target's cif tells a variadic call from another."""
    return target.architecture in _UNIFORM or bool(_fixed_count_field(target))


def _load(name: str, type: str, field: int) -> str:
    return (
        f"  %{name}.at = getelementptr {_CIF}, ptr %cif, i32 0, i32 {field}\n  %{name} = load {type}, ptr %{name}.at\n"
    )


def reading(change: int) -> str:
    """Reads `%cif` into `%count` and `%types`, and sets `%new.count`."""
    fields = _load("abi", "i32", 0) + _load("count", "i32", 1) + _load("types", "ptr", 2) + _load("returns", "ptr", 3)
    return f"{fields}  %new.count = add i32 %count, {change}\n"


def _variadic_test(target: Target, change: int) -> str:
    """Sets `%is.variadic` and `%new.fixed`. Empty where a variadic call needs nothing special."""
    if field := _fixed_count_field(target):
        # Apple's count is 0 for a call that is not variadic, and every other target's is `nargs`.
        return _load("fixed", "i32", field) + (
            "  %some.fixed = icmp ne i32 %fixed, 0\n"
            "  %some.left = icmp ult i32 %fixed, %count\n"
            "  %is.variadic = and i1 %some.fixed, %some.left\n"
            f"  %new.fixed = add i32 %fixed, {change}\n"
        )
    if target.architecture == "aarch64" and target.is_windows:
        return _load("flags", "i32", _FLAGS) + (
            f"  %flag = and i32 %flags, {_AARCH64_VARIADIC_FLAG}\n"
            "  %is.variadic = icmp ne i32 %flag, 0\n"
            f"  %new.fixed = add i32 %count, {change}\n"
        )
    return ""


def preparing(target: Target, change: int) -> str:
    """Follows `reading`. Prepares `%new.cif` with `%new.types`, and opens a block in which it is ready."""
    head, tail = f"ptr %new.cif, {_UNSIGNED} %abi", f"{_UNSIGNED} %new.count, ptr %returns, ptr %new.types"
    prepare = f"  %status = call i32 @ffi_prep_cif({head}, {tail})\n"
    if test := _variadic_test(target, change):
        prepare = f"""{test}\
  br i1 %is.variadic, label %variadic, label %ordinary
variadic:
  %status.variadic = call i32 @ffi_prep_cif_var({head}, {_UNSIGNED} %new.fixed, {tail})
  br label %prepared
ordinary:
{prepare.replace("%status", "%status.ordinary")}\
  br label %prepared
prepared:
  %status = phi i32 [ %status.variadic, %variadic ], [ %status.ordinary, %ordinary ]
"""
    return f"""\
  %new.cif = alloca [256 x i8], align 16
{prepare}\
  %accepted = icmp eq i32 %status, 0
  br i1 %accepted, label %ready, label %rejected
rejected:
  call void @llvm.trap()
  unreachable
ready:
"""
