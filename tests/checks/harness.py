"""Reads the files in `cases/`, and checks modules against the diagnostics that their lines name.

    === name [triple] [llgo|foreign]  starts a case. It is run both with and without LLGo's names, unless it says which
    «bad|good»                        is where its two twins differ
    ; expect CODE                     marks each line that gets an error or a warning in the bad twin
    ---                               starts another module
    FN, unpack %f                     are the funcval type, and the extraction of `%env` and `%code`
    %s = shield %code                 is the identity barrier

A case with no `«` is a correct program.
"""

import re
from pathlib import Path
from typing import NamedTuple

from llvmlite import binding

from irlens.checks.registry import all_findings
from irlens.syntax.module import Edit, apply_edits
from support.ir import analyse, ir

_TWINS = re.compile(r"«([^|»]*)\|([^»]*)»")
_MARK = re.compile(r"; expect ([\w-]+)")
_SHORTHAND = {
    r"unpack (%\w+)": r"%env = extractvalue FN \1, 1\n  %code = extractvalue FN \1, 0",
    r"shield (%\w+)": r'call ptr asm "", "=r,0"(ptr \1)',
    r"\bFN\b": "{ ptr, ptr }",
}


class Case(NamedTuple):
    name: str
    bad: list[str]
    good: list[str]


def _modules(text, triple, is_llgo):
    for short, long in _SHORTHAND.items():
        text = re.sub(short, long, text)
    return [ir(module + "\n@_llgo_int = external global i8" * is_llgo, triple) for module in text.split("\n---\n")]


def cases():
    for file in sorted(Path(__file__).with_name("cases").glob("*.txt")):
        for header, text in re.findall(r"(?ms)^=== (.*?)\n(.*?)(?=^===|\Z)", file.read_text(encoding="utf-8")):
            name, *words = header.split()
            triple = next((word for word in words if "-" in word), "x86_64-unknown-linux-gnu")
            twins = _TWINS.sub(r"\1", text), _MARK.sub("", _TWINS.sub(r"\2", text))
            for names in [one for one in ("llgo", "foreign") if one in words] or ("llgo", "foreign"):
                yield Case(f"{file.stem}/{name}/{names}", *[_modules(one, triple, names == "llgo") for one in twins])


def alarms(*texts):
    return [finding for finding in all_findings(analyse(*texts)) if finding.severity in ("error", "warning")]


def located(findings):
    return sorted((finding.place.module.path, finding.place.line, finding.code) for finding in findings)


def marked(texts):
    return [
        (f"m{module}.ll", line, code)
        for module, text in enumerate(texts)
        for line, content in enumerate(text.split("\n"), 1)
        for code in _MARK.findall(content)
    ]


def require_valid(*texts):
    for text in texts:
        binding.parse_assembly(text, binding.create_context()).verify()


def fixed(texts, fix):
    return [
        apply_edits(
            text, [Edit(*place.span, new) for place, new in fix.changes if place.module.path == f"m{number}.ll"]
        )
        for number, text in enumerate(texts)
    ]


def assert_fixes_work(texts, findings):
    """Each quick fix takes its own diagnostic away, brings no other, and leaves valid IR."""
    for finding in findings:
        if finding.fix:
            after = fixed(texts, finding.fix)
            require_valid(*after)
            others = [one.code for one in findings if one is not finding]
            assert sorted(one.code for one in alarms(*after)) == sorted(others), finding.fix.title
