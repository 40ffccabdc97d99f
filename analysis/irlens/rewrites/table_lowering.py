"""Turns table maps into what stock LLVM and wasm-ld understand.

    @llvm.wasm.indirect_function_table_map = appending global [2 x ptr] [ptr @b, ptr @a]

is deleted, and a module of its own, to be linked first, takes the address of `b` and then of `a`.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from irlens.program.program import Program, Symbol
from irlens.rewrites.patch import Patch, symbol
from irlens.rewrites.refusal import Obstacle, Refusal
from irlens.rewrites.vetting import INVALID_INPUT, require_valid
from irlens.syntax import types
from irlens.syntax.keywords import LOCAL_LINKAGES
from irlens.syntax.lexer import COMMENT
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import Item
from irlens.tables.anchor import FILE_NAME, anchor_module
from irlens.tables.faults import faults_of
from irlens.tables.slots import MAP_NAME, Table

_ANCHOR_PREFIX = "irlens.wasm_table"

_LINKONCE = re.compile(f"{COMMENT}|linkonce")


class Lowered(NamedTuple):
    """The modules without their maps, and the text of the one to link first."""

    program: Program
    anchor: str


def obstacles(program: Program) -> Iterator[Obstacle]:
    for module in program.modules:
        yield from (Obstacle(*fault) for fault in faults_of(program, module))


def _conflicts(program: Program) -> Iterator[Obstacle]:
    for module in program.modules:
        if item := module.find("@", _ANCHOR_PREFIX):
            reason = "this module already fixes the table's layout"
            yield Obstacle(Place.of_name(module, item), reason, "Start from the modules that have every map.")
        for item in module.of_kind("define", "global"):
            if item.name != MAP_NAME and MAP_NAME in item.text:
                for use in item.code.mentions:
                    if (use.role, use.name) == ("global", MAP_NAME):
                        reason = "the map is used as data, but it will not be in memory"
                        yield Obstacle(Place(module, item, use.start, use.end), reason, "Use an array of your own.")


def _made_weak(item: Item) -> str:
    """`linkonce` lets the optimiser drop a function that its own module no longer names."""
    at = item.code.offset(item.code.header, item.code.header.shape.opcode_at)
    at = next(found.start() for found in _LINKONCE.finditer(item.text, at) if found[0] == "linkonce")
    return f"{item.text[:at]}weak{item.text[at + len('linkonce') :]}"


def _link_name(patch: Patch, function: Symbol, slot: int) -> str:
    """Makes sure that another module can name a function."""
    module, item = patch.modules[function.module], patch.program.place(function).item
    if item.linkage.startswith("linkonce"):
        module.texts[item] = _made_weak(item)
    if item.linkage not in LOCAL_LINKAGES:
        return function.name
    signature, alias = item.code.header.shape.signature, f"{_ANCHOR_PREFIX}.slot.{slot}"
    type = types.function(signature.result.type, tuple([one.type for one in signature.parameters]), signature.variadic)
    module.add(alias, f"{symbol(alias)} = hidden alias {type}, ptr {symbol(function.name)}")
    return alias


def lower(program: Program) -> Lowered:
    """For a program with a map. Raises Refusal."""
    if found := [*obstacles(program), *_conflicts(program)]:
        raise Refusal(*found)
    require_valid(program, INVALID_INPUT)
    table, patch = Table(program), Patch(program)
    names = {function: _link_name(patch, function, slot.number) for function, slot in table.own.items()}
    for module in patch.modules:
        if item := module.module.find("@", MAP_NAME):
            module.delete(item)
    lowered = Lowered(patch.result(), anchor_module(program, table, names))
    anchor = Module.parse(lowered.anchor, str(Path(program.modules[0].path).with_name(FILE_NAME)))
    require_valid(Program([anchor, *lowered.program.modules]), "the result would not be valid")
    return lowered
