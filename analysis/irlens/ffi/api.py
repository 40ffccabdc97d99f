"""The functions of libffi, of LLGo's wrappers and of the bridge that irlens knows by name."""

from irlens.closures import llgo

CALL, CALL_GO, BRIDGE = "ffi_call", "ffi_call_go", llgo.OWN_BRIDGE
# The kind of object that stands for the code of a libffi closure.
THUNK = "thunk"
# Each of these takes the cif and then the code.
_CALLERS = {CALL: CALL, CALL_GO: CALL_GO, BRIDGE: BRIDGE, llgo.FFI_CALL_WITH_ENV: BRIDGE}
_LLGO_CALLERS = {"Call": CALL, "CallWithEnv": BRIDGE}
# These take a closure, a cif and a handler. The number says which argument is the closure's code.
_BINDERS = {"ffi_prep_closure_loc": 4, "ffi_prep_closure": 0}


def route_of(callee: str) -> str:
    """CALL, CALL_GO or BRIDGE for a function that calls code by way of libffi, or else ''."""
    return _CALLERS.get(callee) or _LLGO_CALLERS.get(llgo.ffi_name(callee), "")


def bound_argument(callee: str) -> int | None:
    """For a function that gives a closure its handler, the argument that says which closure."""
    return 0 if llgo.ffi_name(callee) == llgo.FFI_BIND else _BINDERS.get(callee)


def is_known(callee: str) -> bool:
    return callee == BRIDGE or ("ffi" in callee and (bool(route_of(callee)) or bound_argument(callee) is not None))
