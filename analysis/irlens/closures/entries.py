"""Which functions take an env, and what kind of entry each is."""

from collections.abc import Iterator
from typing import NamedTuple

from irlens.closures import llgo
from irlens.closures.flow import Flow, Site
from irlens.closures.summary import Facts, Field, Pair
from irlens.program.program import Symbol
from irlens.syntax.types import Signature


class Pairing(NamedTuple):
    """One place where an entry is made into a funcval. In a global's initialiser the site's node is 0."""

    site: Site
    pair: Pair


class Entry(NamedTuple):
    """`kind` is closure, bound, stub, runtime (which takes a type descriptor as env) or plain."""

    symbol: Symbol
    kind: str
    physical: Signature
    pairings: tuple[Pairing, ...]

    @property
    def takes_env(self) -> bool:
        return self.kind != "plain"

    @property
    def layout(self) -> list[Field]:
        """What its creators put in its env."""
        filled = [pairing.pair.fields for pairing in self.pairings if self.kind in ("closure", "bound")]
        fullest: tuple[Field, ...] = max(filled, key=len, default=())
        return sorted(fullest, key=lambda field: field.offset)

    @property
    def captures(self) -> int:
        return len(self.layout)

    @property
    def semantic(self) -> Signature:
        return self.physical.without_env() if self.takes_env and self.physical.could_take_env else self.physical


def _pairings(flow: Flow) -> Iterator[tuple[Symbol, Pairing]]:
    for number, index in enumerate(flow.indexes):
        for name, facts in index.facts.items():
            for pair in facts.pairs:
                yield flow.program.resolve(number, pair.entry), Pairing(Site(Symbol(number, name), pair.site), pair)
        for name, contents in index.globals.items():
            for entry, is_null in contents.pairs:
                pair = Pair(0, entry, 0, "null" if is_null else "global")
                yield flow.program.resolve(number, entry), Pairing(Site(Symbol(number, name), 0), pair)


def _reads_only_a_record(facts: Facts) -> bool:
    """Whether the first parameter is used as an env is: only to load a literal struct from."""
    passed = any(facts.env in call.arguments for call in facts.calls)
    moved = any(facts.env == move[1] for move in facts.copies) or any(facts.env in move[:2] for move in facts.stores)
    return not passed and not moved and any(facts.env == load[1] for load in facts.loads)


def _is_env_bearing(symbol: Symbol, facts: Facts, pairs: list[Pair], called: set[Symbol], flow: Flow) -> bool:
    if facts.signature.hidden:
        return True
    if not facts.signature.could_take_env:
        return False
    name, index = symbol.name, flow.indexes[symbol.module]
    if llgo.takes_a_descriptor(name):
        return facts.signature.fixed == 3
    if llgo.is_bound(name):
        return True
    if not pairs and not llgo.is_literal(name):
        return False
    filled = [pair for pair in pairs if pair.holds not in ("null", "unset")]
    if any(not pair.loose for pair in filled):
        # A function may return a C callback beside its argument, which is not an env.
        return symbol in called or (index.is_llgo and (llgo.is_literal(name) or any(pair.fields for pair in filled)))
    if filled and (symbol in called or (llgo.is_literal(name) and any(pair.fields for pair in filled))):
        return True
    # The optimiser splits pairs up, and the creator of a literal may be in a module that is not here.
    known_plain = len(filled) < len(pairs) or llgo.STUB_PREFIX + name in index.functions
    return llgo.is_literal(name) and not known_plain and facts.optimised and _reads_only_a_record(facts)


def find_entries(flow: Flow) -> dict[Symbol, Entry]:
    """Every function of the program, declared ones included."""
    pairings: dict[Symbol, list[Pairing]] = {}
    for symbol, pairing in _pairings(flow):
        pairings.setdefault(symbol, []).append(pairing)
    called = {
        location.object.key
        for symbol, (_, facts) in flow.instances.items()
        for call in facts.calls
        if call.form in ("paired", "explicit")
        for location in flow.held_at(Site(symbol, call.code))
        if location.object.kind == "function" and flow.fits(call, symbol.module, location.object.key)
    }
    entries = {}
    for number, index in enumerate(flow.indexes):
        for name, facts in index.facts.items():
            symbol = Symbol(number, name)
            if flow.program.resolve(number, name) != symbol:
                continue
            own, kind = pairings.get(symbol, []), "plain"
            if llgo.is_stub(name):
                kind = "stub"
            elif _is_env_bearing(symbol, facts, [pairing.pair for pairing in own], called, flow):
                kind = "bound" if llgo.is_bound(name) else "runtime" if llgo.takes_a_descriptor(name) else "closure"
            kept = [one for one in own if kind != "plain" or not one.pair.loose]
            entries[symbol] = Entry(symbol, kind, facts.signature, tuple(kept))
    return entries
