"""The calls that a program makes through libffi, and the handlers of its libffi closures."""

from typing import NamedTuple

from irlens.closures.analysis import Analysis
from irlens.closures.flow import Site
from irlens.closures.solver import Object
from irlens.closures.summary import Call
from irlens.ffi.api import THUNK, bound_argument, is_known, route_of
from irlens.program.program import Symbol

_CODE, _HANDLER = 1, 2


class ForeignCall(NamedTuple):
    """`route` is one of those in `api`."""

    function: Symbol
    call: Call
    route: str

    @property
    def site(self) -> Site:
        return Site(self.function, self.call.site)

    @property
    def code(self) -> Site:
        return Site(self.function, self.call.arguments[_CODE])


class Boundary(NamedTuple):
    calls: dict[Symbol, list[ForeignCall]]
    handlers: dict[Object, list[Symbol]]


def thunks_at(analysis: Analysis, site: Site) -> list[Object]:
    return [one.object for one in analysis.flow.held_at(site) if one.object.kind == THUNK]


def _find(analysis: Analysis) -> Boundary:
    found, flow = Boundary({}, {}), analysis.flow
    for number, index in enumerate(flow.indexes):
        known = {name for name in index.functions if is_known(name)}
        for name, facts in index.facts.items() if known else ():
            function = Symbol(number, name)
            for call in (one for one in facts.calls if one.callee in known and len(one.arguments) > _HANDLER):
                if route := route_of(call.callee):
                    found.calls.setdefault(function, []).append(ForeignCall(function, call, route))
                elif (at := bound_argument(call.callee)) is not None and at < len(call.arguments):
                    handlers = flow.functions_at(Site(function, call.arguments[_HANDLER]))
                    for held in flow.held_at(Site(function, call.arguments[at])):
                        for thunk in _closures_in(analysis, held.object):
                            found.handlers.setdefault(thunk, []).extend(handlers)
    return found


def _closures_in(analysis: Analysis, holder: Object) -> list[Object]:
    """A closure itself, or the one that a record of LLGo's starts with."""
    flow = analysis.flow
    first = flow.at(holder.written[0, 0]) if (0, 0) in holder.written else ()
    return [one for one in (holder, *[flow.locations[number].object for number in first]) if one.kind == THUNK]


def boundary_of(analysis: Analysis) -> Boundary:
    if Boundary not in analysis.calls.memo:
        analysis.calls.memo[Boundary] = _find(analysis)
    found: Boundary = analysis.calls.memo[Boundary]
    return found


def foreign_calls(analysis: Analysis, route: str = "") -> list[ForeignCall]:
    return [one for calls in boundary_of(analysis).calls.values() for one in calls if route in ("", one.route)]


def handlers_at(analysis: Analysis, code: Site) -> list[Symbol]:
    """The handlers that run when the libffi closures at a node are called."""
    handlers = boundary_of(analysis).handlers
    return [one for thunk in (thunks_at(analysis, code) if handlers else ()) for one in handlers.get(thunk, ())]
