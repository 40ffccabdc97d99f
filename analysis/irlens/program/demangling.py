"""Source names for C++ and Rust symbols, from LLVM's demangler and rustc's."""

import re
from functools import lru_cache

import pycxxfilt
import pyderust

# Rust's first scheme is valid C++ mangling too. Only the hash at its end tells them apart.
_IS_RUST = re.compile(r"_R|_?_ZN.*17h[0-9a-f]{16}E").match
_ANGLE_BRACKET = re.compile(r"operator(?:<=>|<<?|>>?)|->|([<>])")
# The demanglers recurse, and a stack overflow in them would end the process.
_LONGEST_SYMBOL = 8192


@lru_cache(maxsize=50_000)
def demangle(symbol: str) -> str:
    """The source name, or '' for a symbol that is not mangled."""
    symbol = symbol.removeprefix("\1")
    if not symbol.startswith(("_Z", "__Z", "_R", "?")) or len(symbol) > _LONGEST_SYMBOL:
        return ""
    try:
        return pyderust.demangle(symbol) if _IS_RUST(symbol) else pycxxfilt.demangle(symbol) or ""
    except ValueError:
        return ""


def _elided_below(name: str, deepest: int) -> str:
    pieces, depth, done = [], 0, 0
    for bracket in _ANGLE_BRACKET.finditer(name):
        if bracket[1] == "<":
            depth += 1
            if depth == deepest + 1:
                pieces.append(name[done : bracket.end()] + "…")
        elif bracket[1] and depth:
            depth -= 1
            if depth == deepest:
                done = bracket.start()
    return "".join(pieces) + (name[done:] if depth <= deepest else "")


def abridged(name: str, width: int) -> str:
    """A source name, less as many levels of template arguments as it takes to come near `width`."""
    for deepest in (1, 0):
        if len(name) > width:
            name = _elided_below(name, deepest)
    return name


@lru_cache(maxsize=50_000)
def brief_name(symbol: str, width: int) -> str:
    return abridged(demangle(symbol), width)
