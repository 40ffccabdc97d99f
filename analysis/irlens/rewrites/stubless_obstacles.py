"""What keeps a program from being proved fit for the stubless rewrite."""

from collections.abc import Iterator

from irlens.checks.c_callbacks import handovers
from irlens.checks.proof import surely_reaches
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.flow import Site
from irlens.closures.stubs import forwards_raw_pointer
from irlens.program.program import Symbol
from irlens.rewrites.refusal import Obstacle

_UNOPTIMISED = "Rewrite the front end's output, before it is optimised."


def _calls(analysis: Analysis) -> Iterator[Obstacle]:
    for record in analysis.calls.records:
        is_llgo = analysis.indexes[record.function.module].is_llgo
        bearing = [
            one for one in record.found if analysis.entries[one].takes_env and not analysis.entries[one].physical.hidden
        ]
        if llgo.is_stub(record.function.name):
            continue
        if record.doubt and not analysis.is_plainly_stubless(record.function.module):
            yield Obstacle(analysis.place(record.site), f"this call cannot be classed: {record.doubt}", _UNOPTIMISED)
        elif record.transport == "stub" and not is_llgo:
            reason = "this looks like a funcval call, but the module is not LLGo's"
            yield Obstacle(analysis.place(record.site), reason, "Leave this module out.")
        elif record.kind != "funcval" and (sure := [one for one in bearing if surely_reaches(analysis, record, one)]):
            reason = f"`{sure[0].name}` takes an env, and is called here as a plain function"
            yield Obstacle(
                analysis.place(record.site), reason, "Call it through a plain wrapper that is given the funcval."
            )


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


def obstacles(analysis: Analysis, transport: str) -> Iterator[Obstacle]:
    yield from _calls(analysis)
    for number, index in enumerate(analysis.indexes):
        if index.is_llgo:
            yield from _functions(analysis, number)
        if index.is_llgo and analysis.abi(number).abi != "stubless":
            yield from _optimised_entries(analysis, number) if analysis.calls.is_optimised(number) else ()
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
    for entry in analysis.entries.values() if transport == "explicit" else ():
        for site, pair in entry.pairings if entry.kind in ("closure", "bound") else ():
            if pair.holds == "value" and analysis.abi(site.function.module).abi != "stubless":
                reason = f"this env of `{entry.symbol.name}` may be null, and an explicit call would then leave it out"
                yield Obstacle(analysis.place(site), reason, "Pair the entry with an env that is allocated here.")
