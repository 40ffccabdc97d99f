"""Env-bearing code that is handed to C."""

from collections.abc import Callable, Container, Iterator
from operator import attrgetter
from typing import NamedTuple

from irlens.checks.env_use import needs_its_env
from irlens.checks.finding import Finding, Related, Rule
from irlens.checks.mismatch import mismatch
from irlens.checks.proof import is_firm
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.entries import Entry
from irlens.closures.flow import Site
from irlens.closures.summary import Call
from irlens.program.abi import Side, differences, with_result
from irlens.syntax.types import PTR, VOID, Parameter, integer, make_signature

C_CALLBACK = Rule(
    "closure-as-c-callback",
    "error",
    """An env-bearing entry or a stub is handed to a C function as a callback.

    C calls it without an env. It is not reported when the env is an ordinary parameter and is passed right after
    the code, as in `pthread_create`. If the C function is in the program, its call is reported as `missing-env`.
    """,
)
RULES = (C_CALLBACK,)

_INT = Parameter(integer(32))
_POINTER, _NOTHING = Parameter(PTR), Parameter(VOID)
# The type with which each function of the C library calls its callback.
_CALLBACKS = {
    name: make_signature(result, parameters, len(parameters), False, "ccc")
    for names, result, parameters in (
        ("atexit at_quick_exit", _NOTHING, ()),
        ("pthread_once call_once", _NOTHING, ()),
        ("signal", _NOTHING, (_INT,)),
        ("pthread_key_create", _NOTHING, (_POINTER,)),
        ("__cxa_atexit", _NOTHING, (_POINTER,)),
        ("pthread_create", _POINTER, (_POINTER,)),
        ("thrd_create", _INT, (_POINTER,)),
        ("on_exit", _NOTHING, (_INT, _POINTER)),
        ("qsort bsearch lfind lsearch", _INT, (_POINTER,) * 2),
        ("qsort_r", _INT, (_POINTER,) * 3),
    )
    for name in names.split()
}
# Where the callback is, among arguments that end with its context.
_WITH_CONTEXT = {"pthread_create": 2, "thrd_create": 1, "__cxa_atexit": 0, "on_exit": 0}


class Handover(NamedTuple):
    """`position` is the word of the call's arguments that holds the entry."""

    site: Site
    call: Call
    position: int
    entry: Entry


def handovers(
    analysis: Analysis, wanted: Callable[[Entry], bool] = attrgetter("takes_env"), always: Container[str] = ()
) -> Iterator[Handover]:
    """Each env-bearing entry or stub that surely goes to a C function outside the program.

    Any function counts that goes to one of `always`.
    """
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
                    if (wanted(entry) or call.callee in always) and is_firm(
                        analysis, analysis.routes.between(target, Site(function, node))
                    ):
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
        # A lowered funcval is two arguments, and only LLGo's names tell a C function from one that takes it so.
        module = handover.site.function.module
        envs = [Site(handover.site.function, node) for node in handover.call.arguments[handover.position + 1 :][:1]]
        held = [one.object for env in envs for one in analysis.flow.held_at(env)]
        takes_pair = any(one.sealed for one in held) if analysis.indexes[module].is_llgo else bool(envs)
        return takes_pair or handover.entry.physical.convention != "ccc"
    return any(word.is_pointer for _, word in words[handover.position + 1 :])


def _loses_env(analysis: Analysis, handover: Handover) -> bool:
    entry, callee = handover.entry, handover.call.callee
    if entry.physical.hidden:
        return needs_its_env(analysis, entry) and (callee in _CALLBACKS or not _passes_env_too(analysis, handover))
    if callee in _CALLBACKS:
        return entry.physical.fixed > _CALLBACKS[callee].fixed or (entry.takes_env and callee not in _WITH_CONTEXT)
    return entry.takes_env and not _passes_env_too(analysis, handover)


def _may_take_env(entry: Entry) -> bool:
    return entry.takes_env or any(pairing.pair.holds not in ("null", "unset") for pairing in entry.pairings)


def _wrong_type(analysis: Analysis, handover: Handover) -> Iterator[Finding]:
    """A callback that reads arguments which the C library does not pass, or that traps on wasm."""
    (site, call, position, entry), target = handover, analysis.program.target
    # The systems disagree on which argument of `qsort_r` is the context.
    is_callback = position == _WITH_CONTEXT.get(call.callee, len(call.arguments) - 1) and call.callee != "qsort_r"
    if not is_callback or entry.symbol not in analysis.flow.instances:
        return
    ours = Side(_CALLBACKS[call.callee], analysis.indexes[site.function.module].layout)
    theirs = Side(entry.physical, analysis.indexes[entry.symbol.module].layout)
    if target.architecture != "wasm":
        # A result that nobody asks for, such as a thread's, does no harm.
        ours = Side(with_result(ours.signature, entry.physical.result), theirs.layout)
    for one in differences(ours, theirs, target)[:1]:
        if one.kind == "signature" and one.severity == "error":
            subject = f"`{call.callee}` calls `{llgo.without_import_paths(entry.symbol.name)}`"
            yield mismatch(analysis.place(site), subject, one, analysis.program.place(entry.symbol), theirs)


def check(analysis: Analysis) -> Iterator[Finding]:
    for handover in handovers(analysis, _may_take_env, _CALLBACKS):
        site, call, _, entry = handover
        if _may_take_env(entry) and _loses_env(analysis, handover):
            name = llgo.without_import_paths(entry.symbol.name)
            message = f"`{name}` takes an env, but `{call.callee}` will call it as a C function, without one"
            related = Related(analysis.program.place(entry.symbol), f"`{name}` is `{entry.physical}`")
            yield C_CALLBACK.at(analysis.place(site), message, related)
        elif call.callee in _CALLBACKS and not entry.takes_env:
            yield from _wrong_type(analysis, handover)
