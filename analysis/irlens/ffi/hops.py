"""The last hop from libffi into a funcval's code, in assembly.

A hop is entered with the real arguments in place, and must enter the code with them and the same stack pointer.
It works from a record of five words in the bridge's frame: the code, the env, and room for the return address,
the `swiftself` register, and the register that holds on to the record while the code runs.
"""

from typing import NamedTuple

RECORD = "[5 x ptr]"
_CODE, _ENV, _RETURN, _SELF, _ANCHOR = range(0, 40, 8)


class _Registers(NamedTuple):
    """DWARF's numbers for them."""

    return_address: int
    swiftself: int
    anchor: int


_X86_64, _AARCH64 = _Registers(16, 13, 3), _Registers(30, 20, 19)
# LLVM has given `nest` X18 and, in its later versions, X15. With both set, either may have compiled the code.
_AARCH64_NEST = [f"ldp x16, x18, [x9, #{_CODE}]", "mov x15, x18", "br x16"]
_AARCH64_LANDING = "hint #34"

# Entered by `ffi_call_go` with the record in X18.
AARCH64_CHAIN_HOP = [_AARCH64_LANDING, "mov x9, x18", *_AARCH64_NEST]


def _kept_in_record(registers: _Registers) -> list[str]:
    """Tells an unwinder where the three saved values are: DW_CFA_expression, with DW_OP_breg of the anchor."""
    return [
        f".cfi_escape 0x10, {register}, 2, {0x70 + registers.anchor}, {offset}"
        for register, offset in zip(registers, (_RETURN, _SELF, _ANCHOR))
    ]


def _x86_64(transport: str) -> list[str]:
    # RAX holds the count of vector arguments. Seven words and the return address keep the stack aligned.
    words = ["rdi", "rsi", "rdx", "rcx", "r8", "r9", "rax"]
    slots = [("movaps", f"%xmm{number}", f"{16 * number}(%rsp)") for number in range(8)]
    slots += [("movq", f"%{name}", f"{128 + 8 * number}(%rsp)") for number, name in enumerate(words)]
    frame = 128 + 8 * len(words)
    fetch = [
        "endbr64",
        f"subq $${frame}, %rsp",
        f".cfi_adjust_cfa_offset {frame}",
        *[f"{move} {register}, {slot}" for move, register, slot in slots],
        "callq ${0:P}",
        "movq %rax, %r11",
        *[f"{move} {slot}, {register}" for move, register, slot in slots],
        f"addq $${frame}, %rsp",
        f".cfi_adjust_cfa_offset -{frame}",
    ]
    if transport == "nest":
        return [*fetch, f"movq {_ENV}(%r11), %r10", f"jmpq *{_CODE}(%r11)"]
    return [
        *fetch,
        f"movq %r13, {_SELF}(%r11)",
        f"movq %rbx, {_ANCHOR}(%r11)",
        "movq (%rsp), %r10",
        f"movq %r10, {_RETURN}(%r11)",
        ".cfi_remember_state",
        "movq %r11, %rbx",
        *_kept_in_record(_X86_64),
        "popq %r10",
        ".cfi_adjust_cfa_offset -8",
        f"movq {_ENV}(%rbx), %r13",
        f"callq *{_CODE}(%rbx)",
        f"pushq {_RETURN}(%rbx)",
        ".cfi_adjust_cfa_offset 8",
        f"movq {_SELF}(%rbx), %r13",
        f"movq {_ANCHOR}(%rbx), %rbx",
        ".cfi_restore_state",
        "retq",
    ]


def _aarch64(transport: str) -> list[str]:
    # X8 holds the address of a result in memory.
    pairs = [("x8, x30", 0), *[(f"x{number}, x{number + 1}", 16 + 8 * number) for number in range(0, 8, 2)]]
    pairs += [(f"q{number}, q{number + 1}", 80 + 16 * number) for number in range(0, 8, 2)]
    frame = 80 + 16 * 8
    fetch = [
        _AARCH64_LANDING,
        f"sub sp, sp, #{frame}",
        f".cfi_def_cfa_offset {frame}",
        *[f"stp {registers}, [sp, #{offset}]" for registers, offset in pairs],
        f".cfi_offset 30, {8 - frame}",
        "bl $0",
        "mov x9, x0",
        *[f"ldp {registers}, [sp, #{offset}]" for registers, offset in pairs],
        ".cfi_restore 30",
        f"add sp, sp, #{frame}",
        ".cfi_def_cfa_offset 0",
    ]
    if transport == "nest":
        return fetch + _AARCH64_NEST
    return [
        *fetch,
        f"stp x30, x20, [x9, #{_RETURN}]",
        f"str x19, [x9, #{_ANCHOR}]",
        ".cfi_remember_state",
        "mov x19, x9",
        *_kept_in_record(_AARCH64),
        f"ldp x16, x20, [x19, #{_CODE}]",
        "blr x16",
        f"ldp x30, x20, [x19, #{_RETURN}]",
        f"ldr x19, [x19, #{_ANCHOR}]",
        ".cfi_restore_state",
        "ret",
    ]


# Each is entered by `ffi_call`, and gets the record by calling its first operand.
TRAMPOLINES = {"x86_64": _x86_64, "aarch64": _aarch64}
