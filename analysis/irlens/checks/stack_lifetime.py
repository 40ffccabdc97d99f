"""Stack memory that is used after its frame has gone."""

from collections import defaultdict
from collections.abc import Iterator

from irlens.checks.finding import Finding, Fix, Related, Rule
from irlens.checks.made import Made, closures_made, passes_both_words
from irlens.checks.proof import is_firm, sole_location
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.edges import edges_from
from irlens.closures.flow import Site
from irlens.closures.models import model_of
from irlens.closures.solver import Location
from irlens.closures.summary import Facts, Move
from irlens.program.cfg import first_reached
from irlens.program.program import Symbol
from irlens.syntax.module import Place

STACK_ENV = Rule(
    "stack-env-escapes",
    "error",
    """A closure whose env, or a captured cell, is on the stack outlives that frame.

    It is reported when the function that owns the frame returns the closure, by value or through memory, hands it to a
    goroutine, or leaves it where a call that the function does not lead to will find it.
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


def _lent_cells(analysis: Analysis, made: Made, values: list[int]) -> Iterator[tuple[Site, Site]]:
    """Stack cells that a caller has the closure's maker capture, each with the result that holds the closure."""
    flow, maker = analysis.flow, made.site.function
    facts = flow.instances[maker].facts
    if set(facts.parameters).isdisjoint(values):
        return
    returned = [
        at
        for at, node in enumerate(facts.results)
        if _stays_within(analysis.routes.between(made.env, Site(maker, node)), maker)
    ]
    for position in (at for at, node in enumerate(facts.parameters) if node in values and returned):
        for cell in (one.object for one in flow.held_at(Site(maker, facts.parameters[position]))):
            for call in flow.instances[cell.key.function].facts.calls if cell.kind == "stack" else ():
                is_lent = call.callee == maker.name and call.arguments[position:][:1] == (cell.key.node,)
                if is_lent and returned[0] < len(call.results):
                    yield cell.key, Site(cell.key.function, call.results[returned[0]])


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


def _is_returned(analysis: Analysis, value: Site) -> bool:
    function, facts = value.function, analysis.flow.instances[value.function].facts
    # What a recursive call is given goes back to the frame that it came from.
    given = {Site(function, node) for node in facts.parameters}
    routes = (analysis.routes.between(value, Site(function, node)) for node in facts.results)
    return any(_stays_within(route, function) and given.isdisjoint(route[1:]) for route in routes)


def _is_taken_down(analysis: Analysis, function: Symbol, holder: Symbol) -> bool:
    """Whether a function comes back to the global that it left a closure in, as it must before returning."""
    users = {site.function.name for site in analysis.flow.mentions(holder)}
    instructions = analysis.program.place(function).item.code.instructions
    return (
        sum(one.callee in users or (one.opcode == "store" and one.refers_to(holder.name)) for one in instructions) > 1
    )


def _is_last_word(analysis: Analysis, made: Made) -> bool:
    """Whether the function makes no call once the closure is made, so that only its callers can use it."""
    code = analysis.place(made.site).item.code
    calls = [one for one in code.instructions if one.shape.callee and model_of(one.callee) is None]
    # The optimiser may have inlined the use, and left the stores.
    is_optimised = analysis.flow.instances[made.site.function].facts.optimised
    return not is_optimised and not first_reached(code, [analysis.statement(made.site)], calls)


def _is_left_for_the_caller(analysis: Analysis, made: Made, stores: list[Move]) -> bool:
    function = made.site.function
    facts = analysis.flow.instances[function].facts
    has_output = any("sret" in one.attributes for one in facts.signature.parameters[:1])
    boxes = {node for node, kind, _ in facts.objects if kind == "heap"}
    return any(
        (has_output and address in facts.parameters[:1])
        or (address in facts.parameters and _is_last_word(analysis, made))
        or (address in boxes and _is_returned(analysis, Site(function, address)) and _is_last_word(analysis, made))
        for _, address, _, _ in stores
    )


def _reads_a_global(analysis: Analysis, site: Site) -> bool:
    facts = analysis.flow.instances[site.function].facts
    return any(node == site.node and address in dict(facts.addresses) for node, address, _, _ in facts.loads)


def _late_user(analysis: Analysis, made: Made, route: list[Site | Location], during: set[Symbol]) -> Symbol | None:
    """The function outside `during` to which a route through memory surely takes a closure."""
    outside = [at for at, step in enumerate(route) if isinstance(step, Site) and step.function not in during]
    # Without memory on the way, it is only flow that lets a shared helper return it to another caller.
    if not outside or not isinstance(route[outside[0] - 1], Location) or not is_firm(analysis, route):
        return None
    holders = [step.object.key for step in route if isinstance(step, Location) and step.object.kind == "global"]
    user = route[outside[0]]
    if not isinstance(user, Site) or any(_is_taken_down(analysis, made.site.function, one) for one in holders):
        return None
    # A function that makes closures may have put its own there first.
    return None if analysis.flow.instances[user.function].facts.pairs else user.function


def _later_callers(analysis: Analysis, made: Made) -> Iterator[Symbol | None]:
    """Functions that the closure's maker does not lead to, and that fetch it to be called."""
    envs = [
        env
        for one in analysis.calls.reaching(made.entry.symbol)
        for env in [Site(one.function, one.call.env)]
        if one.kind == "funcval" or (passes_both_words(one) and sole_location(analysis, env))
    ]
    if not envs:
        return
    during = _leads_to(analysis, made.site.function)
    outside = sorted(site for site in analysis.routes.reached_from(made.env) if site.function not in during)
    # The shortest way may be the maker's own use, so each read of a global is tried as a stop on the way.
    stops = [(analysis.routes.between(made.env, site), site) for site in outside if _reads_a_global(analysis, site)]
    for env in envs if outside else ():
        detours = [there + onward[1:] for there, stop in stops if (onward := analysis.routes.between(stop, env))]
        yield from (
            _late_user(analysis, made, route, during) for route in (analysis.routes.between(made.env, env), *detours)
        )


def _way_out(analysis: Analysis, made: Made, stores: list[Move]) -> str:
    if _is_returned(analysis, made.env) or _is_left_for_the_caller(analysis, made, stores):
        return "is returned"
    caller = next(filter(None, _later_callers(analysis, made)), None)
    return f"is called later by `{llgo.without_import_paths(caller.name)}`" if caller else ""


def _has_one_source(facts: Facts, node: int) -> bool:
    return sum(copy[0] == node for copy in facts.copies) == 1


def _escapes(analysis: Analysis, function: Symbol, closures: list[Made]) -> Iterator[Finding]:
    facts = analysis.flow.instances[function].facts
    on_stack = {node for node, kind, _ in facts.objects if kind == "stack"}
    stores_of, stored_in = defaultdict[int, list[Move]](list), defaultdict[int, list[int]](list)
    for store in facts.stores:
        stores_of[store[0]].append(store)
        stored_in[store[1]].append(store[0])
    members = {node: source for node, source, offset, stride in facts.copies if offset or stride} if on_stack else {}
    for made in closures:
        values = stored_in[made.pair.env]
        values = values + [members[node] for node in values if node in members and _has_one_source(facts, node)]
        part = next((Site(function, node) for node in (made.pair.env, *values) if node in on_stack), None)
        way = _way_out(analysis, made, stores_of[made.pair.env]) if part else ""
        for cell, result in () if way else _lent_cells(analysis, made, values):
            if _is_returned(analysis, result):
                part, way = cell, f"is returned by `{llgo.without_import_paths(cell.function.name)}`"
        if part and way:
            what = "env" if part == made.env else "captured cell"
            message = f"this closure {way}, but its {what} is in a stack frame that will be gone by then"
            yield STACK_ENV.at(analysis.place(made.site), message, Related(analysis.place(part), "allocated here"))


def _returned_blocks(analysis: Analysis) -> Iterator[Finding]:
    """A block is its own env: the code is read from it, and it is the first argument."""
    flow = analysis.flow
    for record in analysis.calls.records:
        env = Site(record.function, record.call.env)
        for block in (one.object.key for one in flow.held_at(env) if one.object.kind == "stack"):
            loads = flow.instances[record.function].facts.loads
            is_block = any(load[:2] == (record.call.code, env.node) for load in loads)
            if is_block and _is_returned(analysis, block) and is_firm(analysis, analysis.routes.between(block, env)):
                message = "this closure is returned, but it is in a stack frame that will be gone by then"
                yield STACK_ENV.at(analysis.place(block), message, Related(analysis.place(record.site), "called here"))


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
    by_maker = defaultdict[Symbol, list[Made]](list)
    for made in closures_made(analysis):
        is_closure = made.position is not None or (made.pair.fields and made.pair.code_first and not made.pair.loose)
        if is_closure and made.pair.holds in ("heap", "stack"):
            by_maker[made.site.function].append(made)
    for function, closures in by_maker.items():
        yield from _escapes(analysis, function, closures)
    yield from _returned_blocks(analysis)
    yield from _tail_calls(analysis)
