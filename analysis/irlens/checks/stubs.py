"""Stubs, which the stubless ABI does without."""

from collections.abc import Iterator

from irlens.checks.finding import Finding, Rule
from irlens.closures import llgo
from irlens.program.program import Program
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import Item

STUB = Rule(
    "stub",
    "hint",
    """This function exists only because the stub ABI passes an env to every funcval.

    Editors fade it. "Rewrite to the stubless ABI" removes every stub of the program. The text output of
    `irlens check` counts hints and does not list them.
    """,
)
RULES = (STUB,)


def check(program: Program, module: Module, items: list[Item]) -> Iterator[Finding]:
    for item in items:
        if item.kind == "define" and llgo.is_stub(item.name):
            place = Place.of_name(module, item)
            yield Finding(STUB.code, STUB.severity, "the stubless ABI needs no stub", place, unnecessary=True)
