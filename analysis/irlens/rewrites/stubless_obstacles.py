"""What keeps a program from being proved fit for the stubless rewrite."""

from collections.abc import Iterator

from irlens.checks.c_callbacks import handovers
from irlens.checks.proof import surely_reaches
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.flow import Site
from irlens.closures.stubs import forwards_raw_pointer
from irlens.program.program import Symbol
from irlens.rewrites.refusal import Obstacle

_UNOPTIMISED = "Rewrite the front end's output, before it is optimised."


def _objection(analysis: Analysis, record: Record) -> tuple[str, str] | None:
    number, entries = record.function.module, [analysis.entries[target] for target in record.found]
    if record.doubt and not analysis.is_plainly_stubless(number):
        return f"this call cannot be classed: {record.doubt}", _UNOPTIMISED
    if record.transport == "stub" and not analysis.indexes[number].is_llgo:
        return "this looks like a funcval call, but the module is not LLGo's", "Leave this module out."
    for entry in entries:
        name, is_unmarked = entry.symbol.name, entry.takes_env and not entry.physical.hidden
        if record.kind != "funcval" and is_unmarked and surely_reaches(analysis, record, entry.symbol):
            reason = f"`{name}` takes an env, and is called here as a plain function"
            return reason, "Call it through a plain wrapper that is given the funcval."
        is_bare = not entry.takes_env and entry.pairings and entry.symbol in record.fitting
        if record.transport == "stub" and is_bare and surely_reaches(analysis, record, entry.symbol):
            reason = f"`{name}` is given an env here, but is only ever paired with null"
            return reason, "Take that parameter off it, and pair its stub instead."
    return None


def _calls(analysis: Analysis) -> Iterator[Obstacle]:
    for record in analysis.calls.records:
        if not llgo.is_stub(record.function.name) and (objection := _objection(analysis, record)):
            yield Obstacle(analysis.place(record.site), *objection)


def _optimised_entries(analysis: Analysis, number: int) -> Iterator[Obstacle]:
    """Once pairs are split up, a function's address may be half of a closure and nothing shows it."""
    index = analysis.indexes[number]
    for name, facts in index.facts.items():
        for node, taken in facts.addresses:
            entry = analysis.entry(number, taken)
            may_take_env = entry and entry.kind == "plain" and entry.physical.could_take_env
            if may_take_env and llgo.is_literal(taken) and llgo.STUB_PREFIX + taken not in index.functions:
                reason = f"nothing shows whether `{taken}` takes an env"
                yield Obstacle(analysis.place(Site(Symbol(number, name), node)), reason, _UNOPTIMISED)


def _functions(analysis: Analysis, number: int) -> Iterator[Obstacle]:
    index = analysis.indexes[number]
    for name, facts in index.facts.items():
        if facts.unread or facts.malformed:
            place = analysis.program.place(Symbol(number, name))
            statement = place.item.code.errors[0]
            reason = f"irlens cannot read this statement ({statement.shape.error})"
            yield Obstacle(place.of(place.module, place.item, statement), reason, "Correct it.")
        elif llgo.is_stub(name) and not facts.forwards:
            place = analysis.program.place(Symbol(number, name))
            declared = place.item.kind == "declare" and analysis.flow.forwarded(analysis.program.resolve(number, name))
            if not declared and not (llgo.is_raw_stub(name) and forwards_raw_pointer(place.item.code, index.layout)):
                yield Obstacle(place, f"`{name}` does more than pass its arguments on", _UNOPTIMISED)


def _handovers(analysis: Analysis, transport: str) -> Iterator[Obstacle]:
    for site, call, position, entry in handovers(analysis):
        has_pair = any(
            analysis.indexes[site.function.module].layout.is_pair(one.type) for one in call.signature.parameters
        )
        if not entry.physical.hidden and not has_pair and (entry.kind == "stub" or transport != "explicit"):
            reason = (
                f"`{entry.symbol.name}` is argument word {position + 1} of the C function `{call.callee}`, "
                "which knows nothing of the new ABI"
            )
            yield Obstacle(analysis.place(site), reason, "Hand C a plain function that is given the funcval.")


def _nullable_envs(analysis: Analysis) -> Iterator[Obstacle]:
    for entry in analysis.entries.values():
        for site, pair in entry.pairings if entry.kind in ("closure", "bound") else ():
            if pair.holds == "value" and analysis.abi(site.function.module).abi != "stubless":
                reason = f"this env of `{entry.symbol.name}` may be null, and an explicit call would then leave it out"
                yield Obstacle(analysis.place(site), reason, "Pair the entry with an env that is allocated here.")


def obstacles(analysis: Analysis, transport: str) -> Iterator[Obstacle]:
    yield from _calls(analysis)
    for number, index in enumerate(analysis.indexes):
        if index.is_llgo:
            yield from _functions(analysis, number)
        if index.is_llgo and analysis.calls.is_optimised(number) and analysis.abi(number).abi != "stubless":
            yield from _optimised_entries(analysis, number)
    yield from _handovers(analysis, transport)
    if transport == "explicit":
        yield from _nullable_envs(analysis)
