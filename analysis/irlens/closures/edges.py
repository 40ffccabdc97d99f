"""The calls of a program as typed edges, which look through stubs."""

from collections.abc import Iterator
from typing import NamedTuple

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.flow import Site
from irlens.closures.summary import Call
from irlens.ffi.api import route_of
from irlens.ffi.calls import boundary_of, handlers_at
from irlens.program.program import Symbol


class Edge(NamedTuple):
    """`kind` is static, funcval, interface, pointer, go, defer or callback (from C code, libffi included).

    A static edge has no site: it stands for every call that names `named`, which may be the callee's stub.
    """

    caller: Symbol
    callee: Symbol
    kind: str
    site: Site | None = None
    named: str = ""
    guessed: bool = False


def _handed_on(analysis: Analysis, function: Symbol, call: Call) -> Iterator[tuple[Symbol, str]]:
    """The functions that a call gives to the runtime, or to C code that is not in the program."""
    if call.form == "go":
        yield from ((routine, "go") for routine in analysis.flow.functions_at(Site(function, call.code)))
    elif call.callee and llgo.is_c_name(call.callee) and not route_of(call.callee):
        callee = analysis.flow.unaliased(analysis.program.resolve(function.module, call.callee))
        for node in call.arguments if callee not in analysis.flow.instances else ():
            yield from ((target, "callback") for target in analysis.flow.functions_at(Site(function, node)))


def _through_libffi(analysis: Analysis, function: Symbol) -> Iterator[tuple[Symbol, Site]]:
    """The code that is handed to libffi, and the handler behind each libffi closure that is called."""
    for foreign in boundary_of(analysis).calls.get(function, ()):
        for target in analysis.flow.functions_at(foreign.code):
            yield from ((callee, foreign.site) for callee in analysis.calls.through_stubs(target))
        yield from ((handler, foreign.site) for handler in handlers_at(analysis, foreign.code))
    for record in analysis.records_in(function):
        yield from ((handler, record.site) for handler in handlers_at(analysis, Site(function, record.call.code)))


def edges_from(analysis: Analysis, function: Symbol, with_guesses: bool = False) -> Iterator[Edge]:
    flow, calls = analysis.flow, analysis.calls
    facts, caller = flow.facts(function), analysis.program.resolve(*function)
    if facts is None:
        return
    for name in dict.fromkeys(name for name, _ in facts.direct if not name.startswith("llvm.")):
        callee = flow.unaliased(analysis.program.resolve(function.module, name))
        if callee in analysis.entries:
            yield Edge(caller, flow.forwarded(callee) or callee, "static", named=name)
    for record in analysis.records_in(function):
        kind = "defer" if record.call.code in facts.pops else record.kind
        guesses = calls.guesses(record) if with_guesses else []
        for target in (*record.targets, *guesses):
            for callee in calls.through_stubs(target):
                yield Edge(caller, callee, kind, record.site, guessed=target not in record.found)
    for call in facts.calls:
        for target, kind in _handed_on(analysis, function, call):
            yield Edge(caller, flow.forwarded(target) or target, kind, Site(function, call.site))
    for callee, site in dict.fromkeys(_through_libffi(analysis, function)):
        yield Edge(caller, flow.forwarded(callee) or callee, "callback", site)
