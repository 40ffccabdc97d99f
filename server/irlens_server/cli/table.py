"""`irlens table`."""

import json
from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from irlens.limits import InputError
from irlens.program.files import encode
from irlens.program.linking import can_link
from irlens.program.program import Program
from irlens.rewrites.refusal import Refusal
from irlens.rewrites.table_lowering import lower, obstacles
from irlens.tables.anchor import FILE_NAME
from irlens.tables.slots import MAP_NAME, Slot, Table, element_in
from irlens_server.cli.inputs import load_unverified
from irlens_server.cli.outputs import check_destinations, destination, refuse
from irlens_server.cli.terminal import printable
from irlens_server.cli.writing import write_all


def _described(program: Program, table: Table, slot: Slot) -> dict[str, Any]:
    assert slot.function
    place, definition = element_in(program, slot).place, program.place(slot.function)
    return {
        "slot": slot.number,
        "function": slot.function.name,
        "address": table.own[slot.function].number,
        "path": place.module.path,
        "line": place.line,
        "defined_in": definition.module.path if definition.item.is_definition else None,
    }


def _as_text(slots: list[dict[str, Any]]) -> Iterator[str]:
    path = None
    for slot in slots:
        if slot["path"] != path:
            yield (path := slot["path"])
        notes = [f"duplicate; its address is slot {slot['address']}"] * (slot["address"] != slot["slot"])
        notes += [f"defined in {slot['defined_in'] or 'another module'}"] * (slot["defined_in"] != path)
        yield f"{slot['slot']:6}  {slot['function']}" + (f"  ({'; '.join(notes)})" if notes else "")


def _write(programs: list[Program], arguments: Namespace) -> str:
    if len(programs) != 1:
        problem = f"the maps belong to {len(programs)} programs" if programs else f"no module has @{MAP_NAME}"
        raise InputError(f"{problem}; name the modules of one program that has a map")
    modules, anchor = list(programs[0].modules), arguments.output / FILE_NAME
    check_destinations(modules, arguments)
    if any(destination(module, arguments) == anchor for module in modules):
        raise InputError(f"an input is named {FILE_NAME}, as the module that lays out the table is; leave it out")
    lowered = lower(programs[0])
    written = {destination(old, arguments): encode(new.text) for old, new in zip(modules, lowered.program.modules)}
    write_all({anchor: encode(lowered.anchor), **written})
    return f"Compile {anchor} without -flto, and link it before every other object."


def run(arguments: Namespace) -> int:
    programs = load_unverified(arguments)
    # Modules share a table even if neither names a symbol of the other.
    modules = [module for program in programs for module in program.modules]
    programs = [Program(modules)] if can_link(modules) else programs
    programs = [one for one in programs if any(module.find("@", MAP_NAME) for module in one.modules)]
    try:
        if found := [obstacle for program in programs for obstacle in obstacles(program)]:
            raise Refusal(*found)
        advice = [_write(programs, arguments)] if arguments.output else []
    except Refusal as refusal:
        return refuse(refusal.obstacles)
    tables = [(program, Table(program)) for program in programs]
    layouts = [[_described(program, table, slot) for slot in table.slots] for program, table in tables]
    if arguments.format == "json":
        print(json.dumps({"tables": [{"slots": slots} for slots in layouts]}))
    else:
        texts = ["\n".join(_as_text(slots)) for slots in layouts if slots] or ["No function is in a table map."]
        print(printable("\n\n".join(texts + advice)))
    return 0
