"""Tells a target that surely reaches a call from one that flow may only have merged in."""

from irlens.checks.finding import Related
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.flow import Site
from irlens.closures.solver import OPEN, Location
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


def is_firm(analysis: Analysis, route: list[Site | Location]) -> bool:
    """Whether each trip through memory on a route is by pointers that can mean only one object."""
    for before, step, after in zip([None, *route], route, [*route[1:], None]):
        if isinstance(step, Location):
            if before and not _has_one_address(analysis, before, writes=True):
                return False
            if after and not _has_one_address(analysis, after, writes=False):
                return False
    return bool(route)


def route_to(analysis: Analysis, record: Record, target: Symbol) -> list[Site | Location]:
    return analysis.flow.route(target, Site(record.function, record.call.code))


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
