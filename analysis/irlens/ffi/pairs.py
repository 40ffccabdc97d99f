"""Where the code of a libffi closure is put beside a second word."""

from collections.abc import Iterator
from typing import NamedTuple

from irlens.closures.analysis import Analysis
from irlens.closures.flow import Site
from irlens.closures.solver import LOST, Object
from irlens.ffi.api import THUNK
from irlens.ffi.words import Words
from irlens.program.program import Symbol
from irlens.syntax.module import Place


class ThunkPair(NamedTuple):
    """`env` is a node that is never null. A pair that `is_value` is passed or returned whole, as a funcval is."""

    thunk: Object
    code: Site
    env: Site
    is_value: bool
    place: Place


def _neighbours(analysis: Analysis, function: Symbol, words: Words) -> Iterator[tuple[int, int, bool]]:
    facts, layout = words.facts, analysis.indexes[function.module].layout
    for value, base, offset, stride in facts.stores:
        beside = words.stored_at(words.address(base, offset + words.size))
        if not stride and len(beside) == 1 and words.stored_at(words.address(base, offset)) == [value]:
            yield value, beside[0], False
    if len(facts.results) == 2:
        codes, envs = ([source for node, source, _, _ in facts.copies if node == one] for one in facts.results)
        if len(codes) == len(envs) == 1:
            yield codes[0], envs[0], layout.is_pair(facts.signature.result.type)
    for call in facts.calls:
        if not call.callee:
            yield call.code, call.env, False
        at = 0
        for position, parameter in enumerate(call.signature.parameters):
            if layout.is_pair(parameter.type) and at + 1 < len(call.arguments):
                yield call.arguments[at], call.arguments[at + 1], True
            is_hidden = call.signature.hidden and position == call.signature.env_index
            at += 0 if is_hidden else len(layout.words(parameter.type))


def _where_paired(analysis: Analysis, code: Site) -> Place:
    """A summary keeps no position for a pair, so this is the first instruction that can be putting it together."""
    place, made = analysis.place(code), analysis.statement(code)
    users = [user for user, _ in place.item.code.uses.get(made.result, ()) if user.opcode in ("insertvalue", "store")]
    return Place.of(place.module, place.item, users[0]) if users else place


def thunk_pairs(analysis: Analysis) -> Iterator[ThunkPair]:
    flow = analysis.flow
    if not any(kind == THUNK for _, facts in flow.instances.values() for _, kind, _ in facts.objects):
        return
    thunks = {number for number, one in enumerate(flow.locations) if one.object.kind == THUNK and not one.offset}
    holding = {site.function for node, held in enumerate(flow.holds) if held & thunks and (site := flow.site_of(node))}
    for function in sorted(holding):
        words, base = Words(analysis, function), flow.instances[function].base
        for code, env, is_value in _neighbours(analysis, function, words):
            held = {number for number in flow.at(base + code) if number > LOST}
            if held and held <= thunks and words.is_never_null(env):
                sites = Site(function, code), Site(function, env)
                yield ThunkPair(flow.locations[min(held)].object, *sites, is_value, _where_paired(analysis, sites[0]))
