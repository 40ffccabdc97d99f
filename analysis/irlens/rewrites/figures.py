"""What a rewrite reports: figures before and after, and the outside symbols that must match."""

from collections import Counter
from collections.abc import Iterator

from irlens.checks.transports import passes_funcvals
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.flow import Site
from irlens.program.program import Symbol


def figures(analysis: Analysis) -> Counter[str]:
    counts = Counter(dict.fromkeys(("stubs", "allocation sites", "env bytes", "indirect calls", "instructions"), 0))
    for index in analysis.indexes:
        for name, summary in index.functions.items():
            counts["stubs"] += llgo.is_stub(name) and summary.instructions > 0
            counts["instructions"] += summary.instructions
            counts["allocation sites"] += summary.facts.allocations
    for entry in analysis.entries.values():
        counts["env bytes"] += sum(max(one.pair.size, 0) for one in entry.pairings if entry.takes_env)
    counts["indirect calls"] = len(analysis.calls.records)
    return counts


def _only_code_of_funcvals(analysis: Analysis, site: Site) -> bool:
    held = analysis.flow.held_at(site)
    return all(one.object.kind == "function" for one in held) and bool(
        held and analysis.entries[held[0].object.key].pairings
    )


def _lowered_exchanges(analysis: Analysis, function: Symbol, outside: set[str]) -> Iterator[str]:
    """After lowering, types no longer show a funcval, but flow does."""
    records = analysis.calls.by_function.get(function, ())
    called = {record.call.code for record in records if record.kind == "funcval"}
    for call in analysis.flow.instances[function].facts.calls:
        if call.callee in outside and not llgo.is_c_name(call.callee):
            passed = (Site(function, node) for node in call.arguments if node)
            if called.intersection(call.results) or any(_only_code_of_funcvals(analysis, site) for site in passed):
                yield call.callee


def outside_symbols(analysis: Analysis) -> list[str]:
    """Symbols that the program does not define, and with which it exchanges funcvals."""
    program, found = analysis.program, set[str]()
    for number, index in enumerate(analysis.indexes):
        module = program.modules[number]
        declared = [name for name, at in module.table("@").items() if not module.items[at].is_definition]
        outside = {name for name in declared if not program.place(program.resolve(number, name)).item.is_definition}
        used = set[str]()
        for name, facts in index.facts.items():
            used.update([callee for callee, _ in facts.direct])
            if taken := [(node, symbol) for node, symbol in facts.addresses if symbol in outside]:
                accessed = {move[1] for move in (*facts.loads, *facts.stores)}
                used.update([symbol for node, symbol in taken if node in accessed])
            if facts.calls:
                found.update(_lowered_exchanges(analysis, Symbol(number, name), outside))
        found.update(name for name in outside if (entry := analysis.entry(number, name)) and entry.takes_env)
        found.update(name for name in outside & used if passes_funcvals(analysis, program.resolve(number, name)))
    return sorted(found)
