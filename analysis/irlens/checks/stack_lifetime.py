"""Stack memory that is used after its frame has gone."""

from collections.abc import Iterator

from irlens.checks.finding import Finding, Fix, Related, Rule
from irlens.checks.proof import is_firm
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.edges import edges_from
from irlens.closures.entries import Entry, Pairing
from irlens.closures.flow import Site
from irlens.closures.solver import Location
from irlens.program.program import Symbol
from irlens.syntax.module import Place

STACK_ENV = Rule(
    "stack-env-escapes",
    "error",
    """A closure whose env, or a captured cell, is on the stack outlives that frame.

    It is reported when the function that owns the frame returns the closure, hands it to a goroutine, or leaves it
    where a call that the function does not lead to will find it.
    """,
)
TAIL_CALL = Rule(
    "tail-call-stack-address",
    "error",
    """A `tail` call is passed an address in its caller's frame.

    The mark promises that the callee does not touch the frame, so the optimiser may delete the stores to it, and
    the code generator may pop it first. The quick fix removes the mark.
    """,
)
RULES = (STACK_ENV, TAIL_CALL)


def _stack_part(analysis: Analysis, pairing: Pairing) -> tuple[Site, str] | None:
    function, pair = pairing.site.function, pairing.pair
    if pair.holds == "stack":
        return Site(function, pair.env), "env"
    facts = analysis.flow.instances[function].facts
    on_stack = {node for node, kind, _ in facts.objects if kind == "stack"}
    cells = [value for value, address, _, _ in facts.stores if address == pair.env and value in on_stack]
    return (Site(function, cells[0]), "captured cell") if cells else None


def _leads_to(analysis: Analysis, function: Symbol) -> set[Symbol]:
    reached = [function]
    seen = {function}
    for one in reached:
        for edge in edges_from(analysis, one, with_guesses=True):
            if edge.callee not in seen and edge.kind != "go":
                seen.add(edge.callee)
                reached.append(edge.callee)
    return seen


def _stays_within(route: list[Site | Location], function: Symbol) -> bool:
    return bool(route) and all(not isinstance(step, Site) or step.function == function for step in route)


def _is_taken_down(analysis: Analysis, function: Symbol, route: list[Site | Location]) -> bool:
    """Whether a function stores again to the global that it left a closure in, as it must before returning."""
    holders = [step.object.key.name for step in route if isinstance(step, Location) and step.object.kind == "global"]
    instructions = analysis.program.place(function).item.code.instructions
    return any(sum(one.opcode == "store" and one.refers_to(name) for one in instructions) > 1 for name in holders)


def _way_out(analysis: Analysis, entry: Entry, pairing: Pairing) -> str:
    flow, function = analysis.flow, pairing.site.function
    facts, env = flow.instances[function].facts, Site(function, pairing.pair.env)
    if any(_stays_within(flow.route(env, Site(function, result)), function) for result in facts.results):
        return "is returned"
    during = _leads_to(analysis, function)
    for record in analysis.calls.records:
        if entry.symbol in record.fitting and record.kind == "funcval" and record.function not in during:
            route = flow.route(env, Site(record.function, record.call.env))
            if is_firm(analysis, route) and not _is_taken_down(analysis, function, route):
                return f"is called later by `{llgo.without_import_paths(record.function.name)}`"
    output = (
        facts.parameters[0] if facts.signature.env_index and "sret" in facts.signature.parameters[0].attributes else 0
    )
    return "is returned" if any(store[:2] == (pairing.pair.env, output) for store in facts.stores) else ""


def _escapes(analysis: Analysis) -> Iterator[Finding]:
    for entry in analysis.entries.values():
        for pairing in entry.pairings:
            part = _stack_part(analysis, pairing) if pairing.pair.holds in ("heap", "stack") else None
            if part and (entry.takes_env or pairing.pair.fields) and (way := _way_out(analysis, entry, pairing)):
                message = f"this closure {way}, but its {part[1]} is in a stack frame that will be gone by then"
                yield STACK_ENV.at(
                    analysis.place(pairing.site), message, Related(analysis.place(part[0]), "allocated here")
                )


def _tail_calls(analysis: Analysis) -> Iterator[Finding]:
    for function, (_, facts) in analysis.flow.instances.items():
        for node in facts.tail_calls:
            place, call = analysis.place(Site(function, node)), analysis.statement(Site(function, node))
            start = place.item.code.offset(call, call.shape.opcode_at)
            mark = Place(place.module, place.item, start, place.item.text.index("call", start))
            fix = Fix("Remove `tail`", ((mark, ""),)) if "tail" in call.shape.flags else None
            message = "this tail call is passed an address in the caller's frame, which may be gone or never written"
            yield TAIL_CALL.at(place, message, fix=fix)


def check(analysis: Analysis) -> Iterator[Finding]:
    yield from _escapes(analysis)
    yield from _tail_calls(analysis)
