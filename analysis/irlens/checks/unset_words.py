"""Funcvals that are called with a word that was never written."""

from collections.abc import Iterator

from irlens.checks.env_use import needs_its_env
from irlens.checks.finding import Finding, Related, Rule
from irlens.checks.made import passes_both_words
from irlens.checks.proof import is_firm
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.flow import Site
from irlens.closures.models import inert, model_of
from irlens.closures.solver import Object
from irlens.program.layout import Layout
from irlens.syntax.code import Code, Statement

UNSET_WORD = Rule(
    "unset-funcval-word",
    "error",
    """A funcval is called although one of its two words was never written.

    It is reported where the half-made pair is read or handed on, with the call as a related location. If the pair
    is filled in several functions, it is reported at the call.
    """,
)
RULES = (UNSET_WORD,)


def _matters(analysis: Analysis, record: Record, word: str) -> bool:
    """Some front ends leave an env undefined if no target reads it, and so does the optimiser."""
    module, entries = record.function.module, [analysis.entries[target] for target in record.found]
    if word == "code" or record.transport == "explicit":
        return record.kind == "funcval"
    if record.kind == "funcval" and analysis.indexes[module].is_llgo:
        return not analysis.calls.is_optimised(module) or any(one.kind not in ("plain", "stub") for one in entries)
    # With several targets, the undefined env may be that of one which reads none.
    return bool(entries) and all(needs_its_env(analysis, entry) for entry in entries)


def _message(word: str) -> str:
    return f"this funcval's {word} word is never written, so the call uses whatever was there"


def _words(record: Record) -> Iterator[tuple[str, Site]]:
    yield "code", Site(record.function, record.call.code)
    yield "env", Site(record.function, record.call.env)


def _marked_unset(analysis: Analysis, record: Record) -> Iterator[Finding]:
    for word, site in _words(record):
        for marker in (one.object for one in analysis.flow.held_at(site) if one.object.kind == "unset"):
            if _matters(analysis, record, word) and is_firm(analysis, analysis.routes.between(marker.key, site)):
                called = Related(analysis.place(record.site), "called here")
                yield UNSET_WORD.at(analysis.place(marker.key), _message(word), called)


def _writes_unseen(code: Code, one: Statement, layout: Layout) -> bool:
    """Flow follows addresses alone, so it does not see a null or a number being stored."""
    if one.opcode != "store":
        return model_of(one.callee) not in (None, inert) and "mem" in one.callee
    value, slot = one.shape.operands[0], code.definitions.get(one.operand(1))
    is_address = value.type.kind == "ptr" and value.kind in ("local", "global")
    is_elsewhere = slot and slot.opcode == "alloca" and layout.size(slot.shape.source) != 2 * layout.word
    return not is_address and not is_elsewhere and layout.size(value.type) >= layout.word


def _is_left_blank(analysis: Analysis, box: Object) -> bool:
    flow = analysis.flow
    holders = {site.function for site in flow.holders_of(box)}
    return not any(
        _writes_unseen(code, one, analysis.indexes[function.module].layout)
        for function in holders
        for code in [analysis.program.place(function).item.code]
        for one in code.instructions
    )


def _blank_words(analysis: Analysis, records: list[Record]) -> Iterator[Finding]:
    """A two-word object is read as a funcval, and one word is all that any function writes to it."""
    flow = analysis.flow
    for function, (_, facts) in flow.instances.items():
        for node in facts.half_filled:
            box = next(one.object for one in flow.held_at(Site(function, node)))
            blank = [key for key in box.read if key not in box.written]
            if box.escaped or box.strided or len(box.written) != 1 or len(blank) != 1:
                continue
            word, reached = "env" if blank[0][0] else "code", analysis.routes.reached_from(box.read[blank[0]])
            for record in records:
                site = dict(_words(record))[word]
                is_read = site in reached and is_firm(analysis, analysis.routes.between(box.read[blank[0]], site))
                if is_read and _matters(analysis, record, word) and _is_left_blank(analysis, box):
                    made = Related(analysis.place(box.key), "the funcval is kept here")
                    yield UNSET_WORD.at(analysis.place(record.site), _message(word), made)


def check(analysis: Analysis) -> Iterator[Finding]:
    records = list(filter(passes_both_words, analysis.calls.records))
    for record in records:
        yield from _marked_unset(analysis, record)
    yield from _blank_words(analysis, records)
