"""Writes the module that calls a funcval through stock libffi."""

import re

from irlens.ffi import cif, hops
from irlens.ffi.api import BRIDGE, CALL, CALL_GO
from irlens.program.targets import Target

TRAMPOLINE, EXPLICIT = "trampoline", "explicit"
_HEADER = f"define void @{BRIDGE}(ptr %cif, ptr %code, ptr %env, ptr %result, ptr %values) uwtable"
_DECLARE_CALL = f"declare void @{CALL}(ptr, ptr, ptr, ptr)\n"
_DECLARE_CALL_GO = f"declare void @{CALL_GO}(ptr, ptr, ptr, ptr, ptr)\n"
# These have 32-bit pointers, or signed ones.
_UNUSUAL_POINTERS = re.compile(r"x32|ilp32|^(arm|aarch)64_32|^arm64ec?\b", re.IGNORECASE).search

_RECORD = f"""\
  %record = alloca {hops.RECORD}, align 8
  store ptr %code, ptr %record
  %env.at = getelementptr ptr, ptr %record, i32 1
  store ptr %env, ptr %env.at
"""


def route_for(target: Target, transport: str, force_trampoline: bool = False) -> str:
    """CALL_GO, TRAMPOLINE or EXPLICIT."""
    if transport == "explicit":
        return EXPLICIT
    # libffi's static chain is the `nest` register. The libffi of Apple's systems may have no `ffi_call_go`.
    by_chain = transport == "nest" and target.register(transport) and not target.is_apple
    return CALL_GO if by_chain and not force_trampoline else TRAMPOLINE


def objection(target: Target, transport: str, force_trampoline: bool = False) -> str:
    """Why no bridge can be made, with the remedy, or ''."""
    route, name = route_for(target, transport, force_trampoline), target.architecture
    if route == EXPLICIT and force_trampoline:
        return "the `explicit` transport has no register for a trampoline to set. Leave out --trampoline."
    if route == EXPLICIT:
        unknown = f"irlens does not know how libffi records a variadic call on {name}. Put the env in the cif yourself."
        return "" if cif.is_readable(target) else unknown
    if reason := target.objection(transport):
        return f"{reason}. Use the `{target.transport}` transport."
    if not target.register(transport):
        return f"irlens knows no register for `{transport}` on {name}. Use the `explicit` transport."
    if name in hops.TRAMPOLINES and _UNUSUAL_POINTERS(target.triple) and (route == TRAMPOLINE or name == "aarch64"):
        return "this route needs plain 64-bit pointers. Use the `explicit` transport."
    if route == TRAMPOLINE and (name not in hops.TRAMPOLINES or target.is_windows):
        served = route_for(target, transport) == CALL_GO
        remedy = "Leave out --trampoline." if served else "Use the `explicit` transport."
        return f"`{transport}` would take a trampoline, and irlens has none for {target.triple}. {remedy}"
    return ""


def _hop(lines: list[str], constraints: str = "", operands: str = "") -> str:
    assembly = "\\0A".join(lines)
    return f"""\
define internal void @irlens.hop() naked noinline uwtable {{
  call void asm sideeffect "{assembly}", "{constraints}"({operands})
  unreachable
}}
"""


def _by_chain(target: Target) -> list[str]:
    if target.architecture != "aarch64":
        call = f"  call void @{CALL_GO}(ptr %cif, ptr %code, ptr %result, ptr %values, ptr %env)\n"
        return [f"{_HEADER} {{\n{call}  ret void\n}}\n", _DECLARE_CALL_GO]
    call = f"  call void @{CALL_GO}(ptr %cif, ptr @irlens.hop, ptr %result, ptr %values, ptr %record)\n"
    hop = "; Copies the env to both registers that versions of LLVM use for `nest`.\n" + _hop(hops.AARCH64_CHAIN_HOP)
    return [f"{_HEADER} {{\n{_RECORD}{call}  ret void\n}}\n", hop, _DECLARE_CALL_GO]


def _by_trampoline(target: Target, transport: str) -> list[str]:
    bridge = f"""\
{_HEADER} {{
{_RECORD}\
  ; A signal handler may come here while another call is between this function and the hop.
  %interrupted = load volatile ptr, ptr @irlens.pending
  store volatile ptr %record, ptr @irlens.pending
  call void @{CALL}(ptr %cif, ptr @irlens.hop, ptr %result, ptr %values)
  store volatile ptr %interrupted, ptr @irlens.pending
  ret void
}}
"""
    getter = """\
define internal ptr @irlens.pending_record() noinline uwtable {
  %record = load volatile ptr, ptr @irlens.pending
  ret ptr %record
}
"""
    hop = _hop(hops.TRAMPOLINES[target.architecture](transport), "X", "ptr @irlens.pending_record")
    return ["@irlens.pending = internal thread_local global ptr null\n", bridge, getter, hop, _DECLARE_CALL]


def _prefixed(array: str, first: str) -> str:
    return f"""\
  %new.{array} = alloca ptr, i32 %new.count
  store ptr {first}, ptr %new.{array}
  %rest.{array} = getelementptr ptr, ptr %new.{array}, i32 1
  call void @llvm.memcpy.p0.p0.i32(ptr %rest.{array}, ptr %{array}, i32 %size, i1 false)
"""


def _by_argument(target: Target) -> list[str]:
    pointer_type = "@ffi_type_pointer"
    bridge = f"""\
{_HEADER} {{
  %env.at = alloca ptr
  %has.env = icmp ne ptr %env, null
  br i1 %has.env, label %with.env, label %plain
plain:
  call void @{CALL}(ptr %cif, ptr %code, ptr %result, ptr %values)
  ret void
with.env:
  store ptr %env, ptr %env.at
{cif.reading(1)}\
  %end = getelementptr ptr, ptr null, i32 %count
  %size = ptrtoint ptr %end to i32
{_prefixed("types", pointer_type)}{_prefixed("values", "%env.at")}{cif.preparing(target, 1)}\
  call void @{CALL}(ptr %new.cif, ptr %code, ptr %result, ptr %new.values)
  ret void
}}
"""
    declarations = [*cif.DECLARATIONS.values(), "declare void @llvm.memcpy.p0.p0.i32(ptr, ptr, i32, i1)", _DECLARE_CALL]
    return [f"{pointer_type} = external global i8\n", bridge, "\n".join(declarations)]


def bridge_module(target: Target, transport: str, force_trampoline: bool = False) -> str:
    """For a combination to which there is no `objection`."""
    route = route_for(target, transport, force_trampoline)
    if route == TRAMPOLINE:
        parts = _by_trampoline(target, transport)
    else:
        parts = _by_argument(target) if route == EXPLICIT else _by_chain(target)
    head = f"""\
; Made by `irlens bridge`. Transport: {transport}. Route: {route}.
; void {BRIDGE}(ffi_cif *cif, void *code, void *env, void *result, void **values)
; The cif and the values are those of the semantic signature, without the env.
target triple = "{target.triple}"
"""
    return "\n".join([head, *parts])
