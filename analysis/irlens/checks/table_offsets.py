"""Arithmetic that takes a mapped function's address out of its map."""

from collections.abc import Iterator

from irlens.checks.finding import Finding, Related, Rule
from irlens.checks.proof import is_firm, sole_location
from irlens.closures.analysis import Analysis
from irlens.closures.flow import Site
from irlens.program.program import Symbol
from irlens.syntax.module import Place
from irlens.tables.arithmetic import offsets_in, spelled
from irlens.tables.slots import element_in

LEAVES_MAP = Rule(
    "table-offset-out-of-map",
    "error",
    """An offset takes the address of a function out of its wasm table map.

    Nothing says what the linker puts in that slot, even if another map follows. It is an error if the address is
    called, and a warning if it is only kept or passed on. The slot just past the end is then a note, as it may be
    a bound. A function that compares values before it steps from an address it was given is not reported.
    """,
)
RULES = (LEAVES_MAP,)


def _finding(analysis: Analysis, place: Place, function: Symbol, distance: int) -> Finding:
    flow, own = analysis.flow, analysis.flow.table.own[function]
    reached = own.number + distance
    calls = [
        record
        for record in analysis.calls.records
        for one in flow.held_at(Site(record.function, record.call.code))
        if (one.object.key, one.offset, one.stride) == (function, distance, 0)
    ]
    related = [Related(element_in(analysis.program, own).place, f"`{function.name}` is slot {own.number}")]
    related += [Related(analysis.place(record.site), "called here") for record in calls[:1]]
    message = (
        f"`{spelled(function.name, distance)}` is slot {reached}, outside its map "
        f"(slots {own.within[0]} to {own.within[-1]}), so it may be any function or none"
    )
    surely_called = any(sole_location(analysis, Site(one.function, one.call.code)) for one in calls)
    severity = "error" if surely_called else "information" if reached == own.within.stop else "warning"
    return LEAVES_MAP.at(place, message, *related, severity=severity)


def _leaves(analysis: Analysis, function: Symbol, distance: int) -> bool:
    return function in analysis.flow.table.own and analysis.flow.table.beside(function, distance) is None


def _arithmetic_for(analysis: Analysis, holder: Symbol, function: Symbol, distance: int) -> list[Place]:
    """Where an item spells out an offset from a function."""
    name = analysis.program.place(holder)
    return [
        one.place
        for one in offsets_in(name.module, name.item)
        if one.distance == distance
        and analysis.flow.unaliased(analysis.program.resolve(holder.module, one.name)) == function
    ]


def _compares(place: Place) -> bool:
    """Flow ignores conditions, and a function may test which address it has before it steps."""
    return any(one.opcode in ("icmp", "switch") for one in place.item.code.instructions)


def _in_functions(analysis: Analysis) -> Iterator[Finding]:
    flow = analysis.flow
    for holder, (_, facts) in flow.instances.items():
        for node, source, offset, stride in facts.copies:
            start = sole_location(analysis, Site(holder, source)) if offset and not stride else None
            if not start or start.stride or not flow.steps.is_mapped(start.object) or flow.steps.is_astray(start):
                continue
            function, distance = start.object.key, start.offset + offset
            if not _leaves(analysis, function, distance):
                continue
            place = analysis.place(Site(holder, node))
            is_named = source in dict(facts.addresses)
            if spelled := _arithmetic_for(analysis, holder, function, distance) if is_named else []:
                yield from (_finding(analysis, found, function, distance) for found in spelled)
            elif not _compares(place) and is_firm(analysis, analysis.routes.between(function, Site(holder, source))):
                yield _finding(analysis, place, function, distance)


def _in_globals(analysis: Analysis) -> Iterator[Finding]:
    for number, index in enumerate(analysis.indexes):
        for holder, contents in index.globals.items():
            for name, distance in {(name, distance) for _, name, distance in contents.pointers if distance}:
                function = analysis.flow.unaliased(analysis.program.resolve(number, name))
                if _leaves(analysis, function, distance):
                    for place in _arithmetic_for(analysis, Symbol(number, holder), function, distance):
                        yield _finding(analysis, place, function, distance)


def check(analysis: Analysis) -> Iterator[Finding]:
    if analysis.flow.table:
        yield from _in_functions(analysis)
        yield from _in_globals(analysis)
