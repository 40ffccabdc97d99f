"""Which functions take an env, and what kind of entry each is."""

from collections.abc import Iterator
from typing import NamedTuple

from irlens.closures import llgo
from irlens.closures.flow import Flow, Site
from irlens.closures.summary import Facts, Field, Pair
from irlens.lazy import lazy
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


class _Uses:
    """What the calls of a program show of the functions that reach them."""

    def __init__(self, flow: Flow) -> None:
        self.flow = flow

    def _reached(self, *forms: str) -> set[Symbol]:
        flow = self.flow
        return {
            target
            for symbol, (_, facts) in flow.instances.items()
            for call in facts.calls
            if call.form in forms
            for target in flow.functions_at(Site(symbol, call.code))
            if flow.fits(call, symbol.module, target)
        }

    @lazy
    def with_env(self) -> set[Symbol]:
        return self._reached("paired", "explicit")

    @lazy
    def without_env(self) -> set[Symbol]:
        """Those whose first parameter is an ordinary one to some caller, which may be C."""
        return self._reached("hidden", "plain-edge") | {
            target
            for symbol, (_, facts) in self.flow.instances.items()
            for call in facts.calls
            if call.callee and llgo.is_c_name(call.callee)
            for node in call.arguments
            for target in self.flow.functions_at(Site(symbol, node))
        }

    @lazy
    def marking(self) -> list[bool]:
        """Whether each module marks its envs with an attribute."""
        return [
            any(
                facts.signature.hidden or any(call.signature.hidden for call in facts.calls)
                for facts in index.facts.values()
            )
            for index in self.flow.indexes
        ]


def _is_env_bearing(symbol: Symbol, facts: Facts, pairs: list[Pair], uses: _Uses) -> bool:
    if facts.signature.hidden:
        return True
    if not facts.signature.could_take_env:
        return False
    name, index = symbol.name, uses.flow.indexes[symbol.module]
    if llgo.takes_a_descriptor(name):
        return facts.signature.fixed == 3
    if llgo.is_bound(name):
        return True
    if not pairs and not llgo.is_literal(name):
        return False
    filled = [pair for pair in pairs if pair.holds not in ("null", "unset")]
    if any(not pair.loose for pair in filled):
        # A function may return a C callback beside its argument, which is not an env.
        return symbol in uses.with_env or (
            index.is_llgo and (llgo.is_literal(name) or any(pair.fields for pair in filled))
        )
    if filled and (symbol in uses.with_env or (llgo.is_literal(name) and any(pair.fields for pair in filled))):
        return True
    # The optimiser splits pairs up, and the creator of a literal may be in a module that is not here.
    known_plain = len(filled) < len(pairs) or llgo.STUB_PREFIX + name in index.functions
    if known_plain or not (llgo.is_literal(name) and facts.optimised and _reads_only_a_record(facts)):
        return False
    is_copied = facts.signature.parameters[facts.signature.env_index].pointee is not None
    return not (is_copied or uses.marking[symbol.module] or symbol in uses.without_env)


def find_entries(flow: Flow) -> dict[Symbol, Entry]:
    """Every function of the program, declared ones included."""
    pairings: dict[Symbol, list[Pairing]] = {}
    for symbol, pairing in _pairings(flow):
        pairings.setdefault(symbol, []).append(pairing)
    entries, uses = {}, _Uses(flow)
    for number, index in enumerate(flow.indexes):
        for name, facts in index.facts.items():
            symbol = Symbol(number, name)
            if flow.program.resolve(number, name) != symbol:
                continue
            own, kind = pairings.get(symbol, []), "plain"
            if llgo.is_stub(name):
                kind = "stub"
            elif _is_env_bearing(symbol, facts, [pairing.pair for pairing in own], uses):
                kind = "bound" if llgo.is_bound(name) else "runtime" if llgo.takes_a_descriptor(name) else "closure"
            kept = [one for one in own if kind != "plain" or not one.pair.loose]
            entries[symbol] = Entry(symbol, kind, facts.signature, tuple(kept))
    return entries
