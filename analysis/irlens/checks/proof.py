"""Tells a target that surely reaches a call from one that flow may only have merged in."""

from itertools import pairwise

from irlens.checks.finding import Related
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.envs import real_uses
from irlens.closures.flow import Site
from irlens.closures.solver import OPEN, Location
from irlens.program.cfg import first_reached
from irlens.program.program import Symbol


def sole_location(analysis: Analysis, site: Site) -> Location | None:
    """The one place that a node points to, apart from what other modules may supply."""
    held = [one for one in analysis.flow.held_at(site) if one.object.kind != "unseen" or one.object.key != OPEN]
    return held[0] if len(held) == 1 and held[0].object.kind != "unseen" else None


def _has_one_address(analysis: Analysis, step: Site | Location, writes: bool) -> bool:
    if not isinstance(step, Site):
        return True
    facts = analysis.flow.instances[step.function].facts
    moves = [move for move in (facts.stores if writes else facts.loads) if move[0] == step.node]
    return any(sole_location(analysis, Site(step.function, address)) for _, address, _, _ in moves)


def _is_overwritten(analysis: Analysis, value: Site, loaded: Site) -> bool:
    """Whether a function reuses a variable: it always stores something else between this value's store and a load."""
    if value.function != loaded.function or (load := analysis.statement(loaded)).opcode != "load":
        return False
    code, made = analysis.place(loaded).item.code, analysis.statement(value)
    symbol = dict(analysis.flow.instances[value.function].facts.addresses).get(value.node)
    stores = [
        one
        for one in real_uses(code, load.operand(0))
        if one.opcode == "store" and one.operand(1) == load.operand(0) and one.shape.operands[0].type is load.shape.type
    ]
    own = [one for one in stores if (one.refers_to(symbol) if symbol else one.operand(0) == made.result != "")]
    return bool(own) and any(not first_reached(code, own, [load], barrier=one) for one in stores if one not in own)


def is_firm(analysis: Analysis, route: list[Site | Location]) -> bool:
    """Whether each trip through memory on a route is by pointers that can mean only one object."""
    for before, step, after in zip([None, *route], route, [*route[1:], None]):
        if isinstance(step, Location):
            if before and not _has_one_address(analysis, before, writes=True):
                return False
            if after and not _has_one_address(analysis, after, writes=False):
                return False
    sites = [(at, step) for at, step in enumerate(route) if isinstance(step, Site)]
    trips = [(value, loaded) for (start, value), (end, loaded) in pairwise(sites) if end > start + 1]
    return bool(route) and not any(_is_overwritten(analysis, *trip) for trip in trips)


def route_to(analysis: Analysis, record: Record, target: Symbol) -> list[Site | Location]:
    return analysis.routes.between(target, Site(record.function, record.call.code))


def surely_reaches(analysis: Analysis, record: Record, target: Symbol) -> bool:
    return is_firm(analysis, route_to(analysis, record, target))


def origin_of(analysis: Analysis, record: Record, target: Symbol) -> tuple[Related, ...]:
    """Where the target's address sets out for the call."""
    first = route_to(analysis, record, target)[0]
    if isinstance(first, Site):
        return (Related(analysis.place(first), "its address comes from here"),)
    holder = first.object.key
    return (
        (Related(analysis.program.place(holder), "its address comes from here"),) if isinstance(holder, Symbol) else ()
    )
