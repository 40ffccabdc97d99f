"""Table maps that cannot be laid out."""

from collections.abc import Iterator

from irlens.checks.finding import Finding, Rule
from irlens.program.program import Program
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens.tables.faults import faults_of
from irlens.tables.slots import MAP_NAME

INVALID_MAP = Rule(
    "invalid-table-map",
    "error",
    """`@llvm.wasm.indirect_function_table_map` is not a list of functions that can be given slots.

    It must be an `appending` global of type `[N x ptr]` in a wasm module. Each element is a function: not null,
    not a variable, an alias or an expression, and not `extern_weak`.
    """,
)
RULES = (INVALID_MAP,)


def check(program: Program, module: Module, items: list[Item]) -> Iterator[Finding]:
    item = module.find("@", MAP_NAME)
    for place, reason, remedy in faults_of(program, module) if item and item in items else ():
        yield INVALID_MAP.at(place, f"{reason}. {remedy}")
