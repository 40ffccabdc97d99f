"""Funcvals whose two words are not both right."""

from collections.abc import Iterator

from irlens.checks.finding import Finding, Related, Rule
from irlens.checks.proof import is_firm, sole_location, surely_reaches
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.entries import Entry
from irlens.closures.envs import read_env
from irlens.closures.flow import Site
from irlens.program.program import Symbol

NULL_ENV = Rule(
    "null-env",
    "error",
    """An entry that reads its env is paired with, or called with, a null one.

    The env is null exactly when the code takes none. An entry that tests its env before reading it is not reported.
    """,
)
UNSET_WORD = Rule(
    "unset-funcval-word",
    "error",
    """A funcval is called although one of its two words was never written.

    It is reported where the word is read or the pair is handed on, with the call as a related location.
    """,
)
BARE_CODE = Rule(
    "bare-code-pointer",
    "error",
    """A funcval is read from a place that holds only a code pointer.

    A function's address was boxed, or put in an interface, where two words were expected.
    """,
)
RULES = (NULL_ENV, UNSET_WORD, BARE_CODE)


def _needs_its_env(analysis: Analysis, entry: Entry) -> bool:
    item = analysis.program.item(entry.symbol)
    if item is None or item.kind != "define":
        return entry.takes_env and entry.kind != "stub"
    reading = read_env(item.code, analysis.indexes[entry.symbol.module].layout)
    tests = any(one.opcode == "icmp" for one in reading.strays)
    return bool(reading.slots or reading.records or reading.fields) and not tests


def _reached_with_env(analysis: Analysis) -> dict[Symbol, Record]:
    """Entries that nothing marks as env-bearing, but whose first parameter is where a funcval call puts the env."""
    return {
        target: record
        for record in analysis.calls.records
        if record.transport in ("stub", "explicit")
        for target in record.fitting
        if not analysis.entries[target].takes_env and analysis.flow.fits(record.call, record.function.module, target)
    }


def _null_pairs(analysis: Analysis) -> Iterator[Finding]:
    reached = _reached_with_env(analysis)
    for symbol, entry in analysis.entries.items():
        if (not entry.takes_env and symbol not in reached) or (
            entry.kind == "stub" and not llgo.is_raw_stub(symbol.name)
        ):
            continue
        sites = [pairing.site for pairing in entry.pairings if pairing.pair.holds == "null"]
        record, name = reached.get(symbol), llgo.without_import_paths(symbol.name)
        if record and not entry.pairings and analysis.indexes[symbol.module].is_llgo:
            sites = [record.site] * (
                not record.unseen and not analysis.flow.held_at(Site(record.function, record.call.env))
            )
        if not sites or (record and not surely_reaches(analysis, record, symbol)):
            continue
        if _needs_its_env(analysis, entry) or (record and record.transport == "explicit"):
            related = Related(analysis.program.place(symbol), f"`{name}` is `{entry.physical}`")
            for site in sites:
                yield NULL_ENV.at(
                    analysis.place(site), f"`{name}` needs an env but gets a null one, so calling it crashes", related
                )


def _null_arguments(analysis: Analysis) -> Iterator[Finding]:
    for function, (_, facts) in analysis.flow.instances.items():
        for call in facts.calls:
            if not call.null_env:
                continue
            site = Site(function, call.site)
            records = [one for one in analysis.records_in(function) if one.site == site and one.kind == "funcval"]
            targets = [one for record in records for one in record.fitting if surely_reaches(analysis, record, one)]
            for target in targets or [analysis.program.resolve(function.module, call.callee)]:
                entry = analysis.entries.get(target)
                same_place = entry and entry.takes_env and entry.physical.env_index == call.signature.env_index
                if entry and same_place and target in analysis.flow.instances and _needs_its_env(analysis, entry):
                    name = llgo.without_import_paths(target.name)
                    related = Related(analysis.program.place(target), f"`{name}` reads its env")
                    yield NULL_ENV.at(
                        analysis.place(site), f"this call gives `{name}` a null env, so it crashes", related
                    )
                    break


def _unset_words(analysis: Analysis, record: Record) -> Iterator[Finding]:
    bearing = any(analysis.entries[target].kind not in ("plain", "stub") for target in record.found)
    # The optimiser drops an env that no target reads.
    dropped = analysis.calls.is_optimised(record.function.module) and not bearing and record.transport != "explicit"
    for word, node in (("code", record.call.code), ("env", 0 if dropped else record.call.env)):
        for location in analysis.flow.held_at(Site(record.function, node)):
            marker = location.object
            if marker.kind == "unset" and is_firm(
                analysis, analysis.flow.route(marker.key, Site(record.function, node))
            ):
                message = f"this funcval's {word} word is never written, so the call uses whatever was there"
                yield UNSET_WORD.at(
                    analysis.place(marker.key), message, Related(analysis.place(record.site), "called here")
                )


def _bare_code(analysis: Analysis, record: Record) -> Iterator[Finding]:
    word = analysis.indexes[record.function.module].layout.word
    for node, address, offset, _ in analysis.flow.instances[record.function].facts.loads:
        site = Site(record.function, address)
        source = sole_location(analysis, site) if node == record.call.env else None
        if (
            source
            and source.object.kind == "function"
            and is_firm(analysis, analysis.flow.route(source.object.key, site))
        ):
            related = Related(analysis.program.place(source.object.key), "this function's address is taken for a box")
            yield BARE_CODE.at(
                analysis.place(record.site), "the funcval is read out of a function's machine code", related
            )
        elif source and record.found and source.object.size == word == source.offset + offset:
            related = Related(analysis.place(source.object.key), "this holds one word")
            yield BARE_CODE.at(
                analysis.place(record.site), "the env is read from past the end of a boxed code pointer", related
            )


def check(analysis: Analysis) -> Iterator[Finding]:
    yield from _null_pairs(analysis)
    yield from _null_arguments(analysis)
    for record in analysis.calls.records:
        if record.kind == "funcval":
            yield from _unset_words(analysis, record)
            yield from _bare_code(analysis, record)
