"""Everything that irlens assumes about LLGo's names, runtime and records."""

import re
from collections.abc import Sequence
from functools import cache

from irlens.syntax.module import Module
from irlens.syntax.types import Type

STUB_PREFIX = "__llgo_stub."
RAW_STUB_PREFIX = STUB_PREFIX + "_llgo_func$"
ZERO_SIZED_ADDRESS = "__llgo.moduleZeroSizedAlloc$"
BARRIER_NAME = "__llgo_funcval_code"
LARGEST_BY_VALUE = 128
ENTRY_POINTS = ("main", "main.main")

# An itab is {interface, type, hash, methods...}, a word each.
ITAB_TYPE_WORD, ITAB_FIRST_METHOD_WORD = 1, 3
# A defer record is {previous, statement number, funcval or arguments...}.
DEFER_NUMBER_FIELD = 1
# A method is {name, type, entry for interfaces, entry for funcvals}, and an interface's is {name, type}.
METHOD_TYPE, INTERFACE_METHOD_TYPE = "/abi.Method", "/abi.Imethod"
# The kind is a descriptor's seventh field. A value with this flag is kept in the interface's data word.
KIND_FIELD, KIND_MASK, DIRECT_FLAG, POINTER_KINDS = 6, 31, 32, (18, 19, 21, 22, 26)
DESCRIPTOR_NUMBER = re.compile(r"\bi\d+\s+(-?\d{1,20})\b")

ZEROING_ALLOCATOR, ALLOCATOR = "AllocZ", "AllocU"
NIL_ASSERTION, CHECKED_POINTER = "AssertNilDeref", "AssertNilDerefPtr"
RECEIVER_OF, DEFER_RECORD_FREED = "IfacePtrData", "FreeDeferNode"
# LLGo's C wrappers around libffi, and the parts of its own `ffi` package that make a closure.
FFI_CALL_WITH_ENV, FFI_CLOSURE_ALLOCATOR = "llgo_ffi_call_with_env", "llgo_ffi_closure_alloc"
FFI_NEW_CLOSURE, FFI_BIND = "NewClosure", "(*Closure).Bind"
# What `irlens bridge` defines, to the same end as LLGo's wrapper.
OWN_BRIDGE = "irlens_call_with_env"
# These take a type descriptor as env, and three physical parameters in all.
_ENV_BEARING_RUNTIME = ("structequal", "arrayequal", "typehash")
# Runtime functions that neither keep nor write an address that they are given, nor return one that matters.
INERT_RUNTIME = re.compile(
    r"Print\w+|Assert(?!NilDerefPtr)\w+|Check\w+|Panic\w+|String(Cat|Equal|Less|From\w+|To\w+|Slice2?|IterNext)"
    r"|NewStringIter|GoString\w*|CStr\w+|Free(Root|DeferNode)|[GS]etThreadDefer|Rethrow|(Enter|Leave)LocalContext"
    r"|Map(Len|Delete|Clear)|Chan(Len|Cap|Close)|SliceClear|EfaceEqual|Implements|MatchesClosure|Complex128Div|init"
).fullmatch

_RUNTIME = re.compile(r"github\.com/(?:goplus|xgo-dev)/llgo/(?:runtime/)?internal/runtime\.").match
_FFI_PACKAGE = re.compile(r"github\.com/(?:goplus|xgo-dev)/llgo/(?:runtime/)?internal/ffi\.(.+)").fullmatch
_LITERAL = re.compile(r"\$\d+(\[.*\])?\Z").search
_ROUTINE = re.compile(r"\._llgo_routine\$\d+\Z").search
_IMPORT_PATH = re.compile(r"(?:[\w.~-]+/)+(?=[\w-]+\.)")


def runtime_name(name: str) -> str:
    """A runtime symbol's name within its package, or '' for any other symbol."""
    found = _RUNTIME(name)
    return name[found.end() :] if found else ""


def takes_a_descriptor(name: str) -> bool:
    return name.endswith(_ENV_BEARING_RUNTIME) and runtime_name(name) in _ENV_BEARING_RUNTIME


def runtime_prefix(module: Module) -> str:
    """How this module spells the runtime's package, up to the final dot. '' if it names none of it."""
    if runtime_prefix not in module.memo:
        module.memo[runtime_prefix] = next((found[0] for name in module.table("@") if (found := _RUNTIME(name))), "")
    return str(module.memo[runtime_prefix])


def has_nil_assertion(prefix: str) -> bool:
    """The runtime has had it since it moved to its own Go module."""
    return "/runtime/internal/" in prefix


def ffi_name(name: str) -> str:
    found = _FFI_PACKAGE(name)
    return found[1] if found else ""


def is_stub(name: str) -> bool:
    return name.startswith(STUB_PREFIX)


def is_raw_stub(name: str) -> bool:
    return name.startswith(RAW_STUB_PREFIX)


def stubbed(name: str) -> str:
    """The function that a forwarding stub is named after, or ''."""
    return name[len(STUB_PREFIX) :] if is_stub(name) and not is_raw_stub(name) else ""


def is_bound(name: str) -> bool:
    return "$bound" in name and not is_stub(name)


def is_routine(name: str) -> bool:
    """Whether this is the wrapper that starts a goroutine."""
    return "$" in name and bool(_ROUTINE(name))


def is_literal(name: str) -> bool:
    """Whether this is a function literal. One that captures nothing is named the same way."""
    return "$" in name and bool(_LITERAL(name)) and not is_stub(name) and not is_routine(name)


def is_unnameable(name: str) -> bool:
    """Whether no other package's source can name this function, whatever its linkage."""
    return is_stub(name) or ("$" in name and (is_literal(name) or is_bound(name) or is_routine(name)))


def is_front_end_block(name: str) -> bool:
    return name.startswith("_llgo_")


def is_c_name(name: str) -> bool:
    """Every Go symbol has its package and a dot in front. The two bridges are not mere C: they pass an env on."""
    return "." not in name and name not in (FFI_CALL_WITH_ENV, OWN_BRIDGE)


def returns_twice(name: str) -> bool:
    """A panic comes back to the function that deferred calls by way of `setjmp`."""
    return "setjmp" in name


@cache
def _runtime_type(type: Type) -> str:
    return runtime_name(type.name)


def is_interface(type: Type) -> bool:
    return _runtime_type(type) in ("iface", "eface")


def is_string(type: Type) -> bool:
    return _runtime_type(type) == "String"


def is_slice(type: Type) -> bool:
    return _runtime_type(type) == "Slice"


def is_llgo(module: Module) -> bool:
    if is_llgo not in module.memo:
        first = next(module.of_kind("define"), None)
        module.memo[is_llgo] = bool(first and "_llgo_" in first.text) or any(
            "_llgo_" in name or _RUNTIME(name) for name in module.table("@")
        )
    return bool(module.memo[is_llgo])


def without_import_paths(text: str) -> str:
    """`net/http.Get` becomes `http.Get`."""
    return _IMPORT_PATH.sub("", text)


def method_records(names: Sequence[str], suffix: str, fields: int) -> list[Sequence[str]]:
    """The symbols of each method record among an initialiser's names, in order."""
    starts = [at for at, name in enumerate(names[:-1]) if name.endswith(suffix) and runtime_name(names[at + 1])]
    return [names[at + 2 : at + 2 + fields] for at in starts]
