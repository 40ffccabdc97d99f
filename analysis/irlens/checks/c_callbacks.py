"""Env-bearing code that is handed to C."""

from collections.abc import Iterator
from typing import NamedTuple

from irlens.checks.finding import Finding, Related, Rule
from irlens.checks.proof import is_firm
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.entries import Entry
from irlens.closures.flow import Site
from irlens.closures.summary import Call

C_CALLBACK = Rule(
    "closure-as-c-callback",
    "error",
    """An env-bearing entry or a stub is handed to a C function as a callback.

    C calls it without an env. It is not reported when the env is an ordinary parameter and is passed right after
    the code, as in `pthread_create`. If the C function is in the program, its call is reported as `missing-env`.
    """,
)
RULES = (C_CALLBACK,)

# These call their callback with no context pointer, whatever else they are passed.
_CONTEXT_FREE = frozenset(
    "qsort bsearch atexit at_quick_exit signal pthread_once pthread_key_create lfind lsearch".split()
)


class Handover(NamedTuple):
    """`position` is the word of the call's arguments that holds the entry."""

    site: Site
    call: Call
    position: int
    entry: Entry


def handovers(analysis: Analysis) -> Iterator[Handover]:
    """Each env-bearing entry or stub that surely goes to a C function outside the program."""
    flow = analysis.flow
    for function, (_, facts) in flow.instances.items():
        for call in facts.calls:
            if not call.callee or not llgo.is_c_name(call.callee) or call.callee.startswith("ffi_"):
                continue
            if flow.unaliased(analysis.program.resolve(function.module, call.callee)) in flow.instances:
                continue
            for position, node in enumerate(call.arguments):
                for target in flow.functions_at(Site(function, node)):
                    entry = analysis.entries[target]
                    if entry.takes_env and is_firm(analysis, flow.route(target, Site(function, node))):
                        yield Handover(Site(function, call.site), call, position, entry)


def _passes_env_too(analysis: Analysis, handover: Handover) -> bool:
    layout = analysis.indexes[handover.site.function.module].layout
    words = [
        (index, word) for index, one in enumerate(handover.call.signature.parameters) for word in layout.words(one.type)
    ]
    following = words[handover.position + 1 :][:1]
    if following and following[0][0] == words[handover.position][0]:
        return True
    if handover.entry.physical.hidden:
        # A Go function exported under a C name takes a lowered funcval as two arguments.
        site = Site(handover.site.function, handover.call.arguments[handover.position + 1]) if following else None
        return handover.entry.physical.convention != "ccc" or bool(
            site
            and handover.call.callee != "pthread_create"
            and any(one.object.sealed for one in analysis.flow.held_at(site))
        )
    return any(word.is_pointer for _, word in words[handover.position + 1 :])


def check(analysis: Analysis) -> Iterator[Finding]:
    for handover in handovers(analysis):
        site, call, _, entry = handover
        if call.callee in _CONTEXT_FREE or not _passes_env_too(analysis, handover):
            name = llgo.without_import_paths(entry.symbol.name)
            message = f"`{name}` takes an env, but `{call.callee}` will call it as a C function, without one"
            related = Related(analysis.program.place(entry.symbol), f"`{name}` is `{entry.physical}`")
            yield C_CALLBACK.at(analysis.place(site), message, related)
