"""Every place where a function is put beside an env, in any front end's manner."""

from typing import NamedTuple

from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.entries import Entry
from irlens.closures.flow import Site
from irlens.closures.summary import Pair
from irlens.program.program import Symbol


class Made(NamedTuple):
    """`position` is the entry's parameter that gets the env, or None if nothing shows that one does."""

    entry: Entry
    site: Site
    pair: Pair
    position: int | None

    @property
    def env(self) -> Site:
        return Site(self.site.function, self.pair.env)


def passes_both_words(record: Record) -> bool:
    """Whether a call's code and its env's argument come from one pair, be that a funcval or a C callback."""
    return record.kind == "funcval" or record.call.form in ("paired", "siblings", "adjacent")


def first_word_position(analysis: Analysis, record: Record) -> int | None:
    """Which argument is the first word of a pair whose second word is the code that is called."""
    code, call = analysis.place(record.site).item.code, analysis.statement(record.site)
    halves = [
        code.definitions.get(call.local_name(value)) for value in (call.shape.callee, *call.shape.operands) if value
    ]
    called, *passed = [(one.operand(0), one.shape.indices) if one else ("", ()) for one in halves]
    return passed.index((called[0], (0,))) if called[1] == (1,) and (called[0], (0,)) in passed else None


class _Positions:
    """Looks at each entry's calls once, since one function may be paired in hundreds of places."""

    def __init__(self, analysis: Analysis) -> None:
        self.analysis = analysis
        self._after_code: dict[Symbol, int | None] = {}

    def calls_of(self, target: Symbol) -> list[Record]:
        fits = self.analysis.flow.fits
        return [one for one in self.analysis.calls.reaching(target) if fits(one.call, one.function.module, target)]

    def after_code(self, target: Symbol) -> int | None:
        if target not in self._after_code:
            signature = self.analysis.entries[target].physical
            is_passed = any(passes_both_words(one) and not one.call.signature.hidden for one in self.calls_of(target))
            self._after_code[target] = signature.env_index if is_passed and signature.could_take_env else None
        return self._after_code[target]

    def of(self, entry: Entry, env: Site, code_first: bool) -> int | None:
        if entry.takes_env:
            return entry.physical.env_index if code_first else None
        if code_first:
            return self.after_code(entry.symbol)
        flow, fixed, calls = self.analysis.flow, entry.physical.fixed, self.calls_of(entry.symbol)
        if positions := {at for one in calls if (at := first_word_position(self.analysis, one)) is not None}:
            return min(positions)
        # A front end that puts the env first in the pair, as TinyGo does, mostly passes it last.
        envs = set(flow.held_at(env))
        last = (flow.held_at(Site(one.function, node)) for one in calls for node in one.call.arguments[-1:])
        return fixed - 1 if fixed and not all(map(envs.isdisjoint, last)) else None


def _find(analysis: Analysis) -> list[Made]:
    pairings = [(entry, *pairing) for entry in analysis.entries.values() for pairing in entry.pairings]
    for function, (_, facts) in analysis.flow.instances.items():
        possible = set(facts.possible_pairs)
        for pair in (*facts.pairs, *facts.possible_pairs):
            entry = analysis.entry(function.module, pair.entry)
            if entry and (pair in possible or (pair.loose and not entry.takes_env)):
                pairings.append((entry, Site(function, pair.site), pair))
    positions = _Positions(analysis)
    return [
        Made(entry, site, pair, positions.of(entry, Site(site.function, pair.env), pair.code_first))
        for entry, site, pair in pairings
    ]


def closures_made(analysis: Analysis) -> list[Made]:
    if Made not in analysis.calls.memo:
        analysis.calls.memo[Made] = _find(analysis)
    found: list[Made] = analysis.calls.memo[Made]
    return found
