"""One-line faults planted in correct programs."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from support.ir import analyse

_CALL = r"^  (?:%\S+ = )?(?:tail )?call "
# Calls of named functions are only mutated where the callee's type is the program's own business.
_OWN_CALL = _CALL + r'(?!.*(?: asm |@llvm\.|@"github\.com))'
_HEADER = r"^define "
_ATTRIBUTE = r" (?:nest|swiftself|signext|zeroext|(?:sret|byval)\((?:[^()]|\([^()]*\))*\))(?= )"
_ARGUMENT = r"(?:ptr|i\d+|double) [%\w.-]+"
# For each kind: the lines that it applies to, what it replaces there, and with what.
_MUTATIONS = {
    "drop-call-attribute": (_OWN_CALL, _ATTRIBUTE, ""),
    "drop-entry-attribute": (_HEADER, _ATTRIBUTE, ""),
    "null-paired-env": (r"^  %\S+ = insertvalue \{ ptr, ptr \} \{ ptr @", r"ptr %[\w.]+(?=, 1\b)", "ptr null"),
    "null-passed-env": (_OWN_CALL, r"(?<=\w\()(ptr (?:nest |swiftself )?)%[\w.]+", r"\1null"),
    "drop-last-argument": (_OWN_CALL, rf", {_ARGUMENT}(?=\)[^()]*$)", ""),
    "drop-first-argument": (_OWN_CALL, r"(?<=[\w\"]\()ptr (?:nest |swiftself )?%[\w.]+(?:, |(?=\)))", ""),
    "add-first-argument": (_OWN_CALL, r"(?<=[\w\"]\()(?=(?:ptr|i\d+) )(?!ptr sret)", "i32 7, "),
    "retype-argument": (_OWN_CALL, r"i(?:32|64) [%\w.-]+(?=\)[^()]*$)", "double 1.0"),
    "remove-barrier": (
        r'^  %\S+ = call ptr asm "", "=r,0"',
        r'call ptr asm "", "=r,0"\((ptr [^()]+)\)[^,]*',
        r"bitcast \1 to ptr",
    ),
    "bypass-stub": (r"^  ", r'(?<=ptr )@("?)__llgo_stub\.(?!_llgo_)', r"@\1"),
}


class Mutant(NamedTuple):
    kind: str
    line: int
    text: str


def mutants(text: str) -> Iterator[Mutant]:
    lines, analysis = text.split("\n"), analyse(text)
    funcval_calls = {analysis.place(one.site).line for one in analysis.calls.records if one.kind == "funcval"}
    for kind, (where, old, new) in _MUTATIONS.items():
        for number, line in enumerate(lines):
            # Anywhere else, a null first argument is a wrong value and not a fault of the ABI.
            if kind == "null-passed-env" and number + 1 not in funcval_calls:
                continue
            if re.search(where, line) and (changed := re.sub(old, new, line, count=1)) != line:
                yield Mutant(kind, number + 1, "\n".join([*lines[:number], changed, *lines[number + 1 :]]))
