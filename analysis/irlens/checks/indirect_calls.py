"""Indirect calls against the targets that flow finds, with the env invariant in mind."""

from collections.abc import Iterator
from itertools import pairwise

from irlens.checks.effective import differences_in_effect, effective_call, is_forwarder, only_aborts
from irlens.checks.finding import Finding, Related, Rule
from irlens.checks.guards import (
    is_a_sentinel,
    is_chosen_by_a_flag,
    is_left_of_a_null_edge,
    is_past_a_null_test,
    passes_through_a_case,
)
from irlens.checks.made import passes_both_words
from irlens.checks.mismatch import mismatch
from irlens.checks.proof import is_firm, origin_of, route_to
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.flow import Site
from irlens.closures.index import summary_of
from irlens.closures.solver import Location
from irlens.program.abi import Difference, Side, differences, essence
from irlens.program.program import Symbol
from irlens.syntax.outline import Item

UNEXPECTED_ENV = Rule(
    "unexpected-env",
    "error",
    """A plain entry is called with an env as an ordinary argument.

    Every argument then arrives one place late. Under the stub ABI, a bare code pointer was stored, boxed or passed
    where a funcval is read, and needs its stub. Under the explicit transport, a plain entry was paired with an env
    that is not null.
    """,
)
MISSING_ENV = Rule(
    "missing-env",
    "error",
    """An env-bearing entry or a stub is called without an env.

    It reads its captures through whatever is in the env's place. This is what happens when a funcval's code is
    used as a plain function pointer.
    """,
)
MISSING_NULL_TEST = Rule(
    "missing-null-test",
    "error",
    """An explicit funcval call passes the env without testing it, and can reach a plain entry.

    With no hidden register, a call must branch on `env != null` and leave the env out when it is null.
    """,
)
RULES = (UNEXPECTED_ENV, MISSING_ENV, MISSING_NULL_TEST)


def _sides(analysis: Analysis, record: Record, target: Symbol) -> tuple[Side, Side]:
    """The edge of the call that would be taken to a target, and the target."""
    entry, signature = analysis.entries[target], record.call.signature
    layout = analysis.indexes[record.function.module].layout
    if record.transport == "explicit" and not entry.takes_env:
        with_env = any(pairing.pair.holds in ("heap", "stack", "global") for pairing in entry.pairings)
        if not with_env and (
            target in record.misfits or not analysis.flow.fits(record.call, record.function.module, target)
        ):
            signature = record.plain or record.semantic
    elif signature.hidden and not entry.takes_env:
        # A plain entry ignores a hidden env. That only goes wrong if it has a parameter in the env's place.
        wants_env = len(entry.physical.parameters) == len(signature.parameters) and target in record.misfits
        signature = signature if wants_env else record.semantic
    return Side(signature, layout), Side(entry.physical, analysis.indexes[target.module].layout)


def _is_shifted(analysis: Analysis, record: Record, target: Symbol) -> bool:
    """Whether a pair's second word goes in front of just the arguments that a target takes, and is not like them."""
    passed, taken = (
        [one.type.kind for one in signature.parameters]
        for signature in (record.call.signature, analysis.entries[target].physical)
    )
    return passes_both_words(record) and passed[1:] == taken != passed[:-1]


def _in_effect(analysis: Analysis, record: Record, item: Item, call: Side, callee: Side) -> list[Difference]:
    target, code = analysis.program.target, analysis.place(record.site).item.code
    if is_forwarder(item) or (target.architecture == "wasm" and only_aborts(item)):
        return []
    call = effective_call(code, analysis.statement(record.site), call, callee, target)
    return differences_in_effect(call, item, callee, target)


def _fault(analysis: Analysis, record: Record, target: Symbol) -> Difference | None:
    call, callee = _sides(analysis, record, target)
    found = differences(call, callee, analysis.program.target)
    if found and not analysis.indexes[record.function.module].is_llgo:
        found = _in_effect(analysis, record, analysis.program.place(target).item, call, callee)
    for difference in found[:1]:
        # C programs hand callbacks more arguments than they take, and native targets allow it.
        harmless = difference.severity == "warning" and difference.kind == "signature" and record.kind == "pointer"
        harmless = harmless and len(call.signature.parameters) > callee.signature.fixed
        harmless = harmless and not analysis.indexes[record.function.module].is_llgo
        if difference.severity != "information" and (not harmless or _is_shifted(analysis, record, target)):
            return difference
    return None


def _breaks_its_pair(analysis: Analysis, record: Record, target: Symbol) -> bool:
    """Whether a funcval's code is called bare, or a function that LLGo would have given a stub is paired itself."""
    entry = analysis.entries[target]
    if entry.takes_env:
        return record.kind == "pointer" and record.call.shielded
    return record.transport == "stub" and not record.unseen and any(one.pair.holds == "null" for one in entry.pairings)


def _is_a_result(analysis: Analysis, route: list[Site | Location]) -> bool:
    """Whether a function on a route gives the address to its caller, be it through a pointer to the caller's frame."""
    return any(
        step.node in analysis.flow.instances[step.function].facts.results
        or (isinstance(after, Location) and after.object.kind == "stack" and after.object.key.function != step.function)
        for step, after in pairwise(route)
        if isinstance(step, Site)
    )


def _may_be_merged(analysis: Analysis, record: Record, target: Symbol, suits: dict[Symbol, list[Record]]) -> bool:
    """Whether the target may be meant for another call, and is here only because flow ignores conditions."""
    route, is_llgo = route_to(analysis, record, target), analysis.indexes[record.function.module].is_llgo
    has_good_target = any(record in suits.get(other, ()) for other in record.found)
    # Go's types are exact, so a call that can reach nothing else is wrong however its targets came.
    if is_llgo and (_breaks_its_pair(analysis, record, target) or not (has_good_target or record.unseen)):
        return False
    if not is_firm(analysis, route):
        return True
    fields = [step for step in route if isinstance(step, Location)]
    shared = any(step.stride or step.object.kind == "heap" for step in fields) or _is_a_result(analysis, route)
    # An entry of a private, constant table that no call suits is there for this call or for none.
    known = analysis.flow.objects.get(target)
    is_listed = bool(fields) and all(step.object.constant for step in fields) and known and not known.escaped
    is_typed = is_llgo or record.kind == "funcval" or is_listed
    if shared and ((has_good_target and (not is_typed or suits.get(target))) or (record.unseen == "lost" and fields)):
        return True
    code = analysis.place(record.site).item.code
    block = code.block_of(analysis.statement(record.site))
    if not is_llgo and (
        (has_good_target and is_chosen_by_a_flag(analysis, record))
        or passes_through_a_case(analysis, route, record.site)
        or is_a_sentinel(code, target)
    ):
        return True
    for other in suits.get(target, ()):
        if other.function == record.function and other.kind == record.kind:
            if code.block_of(analysis.statement(other.site)) is not block and block is not code.blocks[0]:
                return True
        elif not is_llgo and (fields or shared) and _shares_the_way(analysis, route, other, target):
            return True
    return False


def _takes_the_other_edge(analysis: Analysis, record: Record, target: Symbol) -> bool:
    """Whether a test of the env, in a form that was not read as one unit, sends the target to a call that suits it."""
    entry = analysis.entries[target]
    if entry.takes_env and record.kind == "pointer" and is_left_of_a_null_edge(analysis, record.site):
        return True
    is_null = {pairing.pair.holds == "null" for pairing in entry.pairings}
    if record.transport == "explicit" or len(is_null) != 1:
        return False
    code = analysis.place(record.site).item.code
    others = [one for one in analysis.calls.reaching(target) if one.function == record.function]
    edges = [analysis.statement(one.site) for one in others if one.site != record.site and target not in one.misfits]
    return is_past_a_null_test(code, analysis.statement(record.site), edges, with_env=is_null.pop())


def _shares_the_way(analysis: Analysis, route: list[Site | Location], other: Record, target: Symbol) -> bool:
    return not set(route[1:]).isdisjoint(route_to(analysis, other, target)[1:])


def _finding(analysis: Analysis, record: Record, target: Symbol, difference: Difference) -> Finding:
    (call, callee), entry = _sides(analysis, record, target), analysis.entries[target]
    place, definition = analysis.place(record.site), analysis.program.place(target)
    name = f"`{llgo.without_import_paths(target.name)}`"
    related = (Related(definition, f"{name} is `{entry.physical}`"), *origin_of(analysis, record, target))
    passes_env = passes_both_words(record) and call.signature is record.call.signature and not call.signature.hidden
    if passes_env and not entry.takes_env and essence(call.signature.without_env(), call.layout) == essence(*callee):
        effect = (
            "traps on wasm"
            if analysis.program.target.architecture == "wasm"
            else "takes the env for its first argument"
        )
        explicit = any(transport == "explicit" for transport, _ in analysis.stubless_marks(record.function.module))
        no_stubs = not any(one.kind == "stub" for one in analysis.entries.values())
        if record.transport == "stub" and no_stubs and (explicit or analysis.program.target.transport == "explicit"):
            return MISSING_NULL_TEST.at(
                place,
                f"this call always passes the env, but can reach the plain entry {name}, which {effect}",
                *related,
            )
        return UNEXPECTED_ENV.at(place, f"the plain entry {name} is called with an env, and {effect}", *related)
    if record.kind != "funcval" and entry.takes_env and essence(*call) == essence(entry.semantic, callee.layout):
        return MISSING_ENV.at(
            place, f"{name} takes an env but is called without one, so it reads the wrong values", *related
        )
    finding = mismatch(place, f"this {record.kind} call reaches {name}", difference, definition, callee)
    return finding._replace(related=related, dynamic=record.kind != "interface")


def _has_a_known_type(analysis: Analysis, target: Symbol) -> bool:
    """A function that is only declared, to take its address, may have been given an empty type or `(...)`."""
    facts, program = analysis.flow.facts(target), analysis.program
    if facts is None or facts.malformed:
        return False
    if target in analysis.flow.instances:
        return True
    declared = [summary_of(item, module).facts.signature for module, item in program.copies(target) if item.is_function]
    return all(one.fixed or (analysis.indexes[target.module].is_llgo and not one.variadic) for one in declared)


def check(analysis: Analysis) -> Iterator[Finding]:
    suits: dict[Symbol, list[Record]] = {}
    suspects = []
    for record in analysis.calls.records:
        for target in record.found:
            difference = _fault(analysis, record, target)
            if difference and _has_a_known_type(analysis, target):
                suspects.append((record, target, difference))
            else:
                suits.setdefault(target, []).append(record)
    reported: set[Site] = set()
    for record, target, difference in suspects:
        # Go's types rule out a misfit at an interface call, so there it is flow that is wrong.
        if record.site in reported or record.doubt or (record.kind == "interface" and record.unseen):
            continue
        if not (_may_be_merged(analysis, record, target, suits) or _takes_the_other_edge(analysis, record, target)):
            reported.add(record.site)
            yield _finding(analysis, record, target, difference)
