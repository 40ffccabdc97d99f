"""Prints docs/diagnostics.md, so that the page and the rules cannot drift apart."""

from inspect import cleandoc

from irlens.checks.registry import RULES

_INTRODUCTION = """\
# Diagnostics

Generated from the rules by `make docs`.

A difference is judged by what the target does, so one code can have several severities. The table gives the
usual one. A target that flow only guesses never causes an error or a warning. [Configuration](configuration.md)
shows how to change a severity, turn a code off, or silence one line.

| code | severity | meaning |
|---|---|---|
"""


def page() -> str:
    rows = [f"| [`{code}`](#{code}) | {rule.severity} | {rule.doc.splitlines()[0]} |\n" for code, rule in RULES.items()]
    entries = [f"\n## {code}\n\n{cleandoc(rule.doc)}\n" for code, rule in RULES.items()]
    return "".join([_INTRODUCTION, *rows, *entries])


if __name__ == "__main__":
    print(page(), end="")
