"""Tells a mistake from IR that another version of LLVM would accept."""

import re
from difflib import get_close_matches

from irlens.llvm.verification import Problem
from irlens.syntax.keywords import OPCODES
from irlens.syntax.module import Module

# The LLVM inside llvmlite, and the last rustc that is known to be built on it.
LLVM_VERSION = 22
_NEWEST_KNOWN = {"clang version ": LLVM_VERSION, "flang version ": LLVM_VERSION, "rustc version 1.": 95}
_PRODUCER = re.compile(rf"({'|'.join(map(re.escape, _NEWEST_KNOWN))})(\d{{1,4}})")

# What an older LLVM allowed: a message, and the text of its line with `^` where the message points.
_OLDER = (
    (r"no longer supported", r""),
    (r"expected '\)' in constantexpr|expected type", r"\^inrange i\d"),
    (r"expected type", r"\^x86_mmx\b"),
    (r"expected '\('", r"\b(?:byval|sret|inalloca) ?\^[^(]"),
    (r"Number of label constraints", r"blockaddress\("),
    (r"Operand for indirect constraint must have elementtype|Intrinsic requires elementtype", r"\* "),
    (r"llvm\.lifetime\.start/end can only be used on alloca", r"\(i64 "),
)
# What LLVM 23 added, for modules that do not name their producer.
_NEWER = (
    (r"", r"\^(?:f0x[0-9A-Fa-f]|[-+](?:inf|[qs]?nan)\b|b\d+\b|denormal_fpenv\(|target_mem:)"),
    (r"", r"dead_on_return\^\(\d"),
    (r"floating point constant does not have type '(?:x86_fp80|fp128|ppc_fp128)'", r"\^-?\d\.\d+e[-+]\d"),
)
# Mistakes under any version. After any other message, syntax that is still to be invented cannot be ruled out.
_TIMELESS = re.compile(
    r"defined with type|forward referenced with type|undefined|redefinition|multiple definition|already used"
    r"|to be numbered|is not a basic block|doesn't match function result|returning void|dominate|PHI|Entry block"
)


def _has_newer_producer(module: Module) -> bool:
    names = (found for item in module.of_kind("metadata") for found in _PRODUCER.finditer(item.text))
    return any(int(found[2]) > _NEWEST_KNOWN[found[1]] for found in names)


def _is_listed(problem: Problem, changes: tuple[tuple[str, str], ...]) -> bool:
    module, start = problem.place.module, problem.place.span.start
    line, column = module.position(start)
    text = module.line_text(line)
    pointed = f"{text[:column]}^{text[column:]}"
    return any(re.search(message, problem.message) and re.search(syntax, pointed) for message, syntax in changes)


def _is_timeless(problem: Problem) -> bool:
    if problem.message == "expected instruction opcode":
        word = problem.place.module.slice(*problem.place.span)
        return not word[:1].isalpha() or bool(get_close_matches(word, OPCODES, cutoff=0.75))
    return bool(_TIMELESS.search(problem.message))


def other_version(problem: Problem) -> str:
    """`older` or `newer` if such an LLVM may accept what ours rejected, or else ''."""
    if _is_listed(problem, _OLDER):
        return "older"
    if _is_listed(problem, _NEWER) or (not _is_timeless(problem) and _has_newer_producer(problem.place.module)):
        return "newer"
    return ""
