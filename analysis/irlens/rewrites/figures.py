"""What a rewrite reports: figures before and after, and the outside symbols that must match."""

from collections import Counter

from irlens.checks.transports import passes_funcvals
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.flow import Site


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


def outside_symbols(analysis: Analysis) -> list[str]:
    """Symbols that the program does not define, and with which it exchanges funcvals."""
    program, flow = analysis.program, analysis.flow
    found = {entry.symbol for entry in analysis.entries.values() if entry.takes_env}
    used: set[tuple[int, str]] = set()
    for function, (_, facts) in flow.instances.items():
        accessed = {move[1] for move in (*facts.loads, *facts.stores)}
        used.update([(function.module, name) for name, _ in facts.direct])
        used.update([(function.module, name) for node, name in facts.addresses if node in accessed])
        called = {record.call.code for record in analysis.records_in(function) if record.kind == "funcval"}
        for call in facts.calls:
            # After lowering, types no longer show a funcval, but flow does.
            callee = program.resolve(function.module, call.callee)
            if call.callee and callee not in flow.instances and not llgo.is_c_name(call.callee):
                passed = (flow.held_at(Site(function, node)) for node in call.arguments)
                code = (
                    held[0].object.key for held in passed if held and all(one.object.kind == "function" for one in held)
                )
                if called.intersection(call.results) or any(analysis.entries[target].pairings for target in code):
                    found.add(callee)
    outside = (one for one in (program.resolve(*name) for name in used) if one not in flow.instances)
    found.update(one for one in outside if passes_funcvals(analysis, one))
    return sorted({one.name for one in found if (item := program.item(one)) and not item.is_definition})
