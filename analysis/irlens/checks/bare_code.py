"""Funcvals that are read from a place which holds only a code pointer."""

from collections.abc import Iterator

from irlens.checks.finding import Finding, Related, Rule
from irlens.checks.guards import passes_through_a_case
from irlens.checks.proof import is_firm, sole_location
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.flow import Site
from irlens.closures.summary import Move

BARE_CODE = Rule(
    "bare-code-pointer",
    "error",
    """A funcval is read from a place that holds only a code pointer.

    A function's address was boxed where two words were expected, or was passed as if it were the box.
    """,
)
RULES = (BARE_CODE,)


def _read_from_code(analysis: Analysis, record: Record, load: Move) -> Iterator[Finding]:
    site = Site(record.function, load[1])
    source = sole_location(analysis, site)
    # Prefix data, which lies before a function, may well hold a pointer.
    is_code = source and source.object.kind == "function" and source.offset + load[2] >= 0
    route = analysis.routes.between(source.object.key, site) if source and is_code else []
    is_typed = analysis.indexes[record.function.module].is_llgo
    if source and is_firm(analysis, route) and (is_typed or not passes_through_a_case(analysis, route, record.site)):
        related = Related(analysis.program.place(source.object.key), "this function's address is taken for a box")
        yield BARE_CODE.at(analysis.place(record.site), "the funcval is read out of a function's machine code", related)


def _read_past_a_box(analysis: Analysis, record: Record, load: Move) -> Iterator[Finding]:
    source = sole_location(analysis, Site(record.function, load[1]))
    word = analysis.indexes[record.function.module].layout.word
    if source and record.found and source.object.size == word == source.offset + load[2]:
        related = Related(analysis.place(source.object.key), "this holds one word")
        message = "the env is read from past the end of a boxed code pointer"
        yield BARE_CODE.at(analysis.place(record.site), message, related)


def check(analysis: Analysis) -> Iterator[Finding]:
    for function, records in analysis.calls.by_function.items():
        loads = {load[0]: load for load in analysis.flow.instances[function].facts.loads}
        for record in records:
            if record.call.code in loads and record.kind != "interface":
                yield from _read_from_code(analysis, record, loads[record.call.code])
            if record.call.env in loads and record.kind == "funcval":
                yield from _read_past_a_box(analysis, record, loads[record.call.env])
