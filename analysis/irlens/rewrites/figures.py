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
    for function, (_, facts) in flow.instances.items():
        loaded = {address for _, address, _, _ in facts.loads} | {address for _, address, _, _ in facts.stores}
        used = {name for name, _ in facts.direct} | {name for node, name in facts.addresses if node in loaded}
        symbols = (program.resolve(function.module, name) for name in used)
        found.update(
            one
            for one in symbols
            if one not in flow.instances
            and (item := program.item(one))
            and not item.is_definition
            and passes_funcvals(analysis, one)
        )
        called = {record.call.code for record in analysis.records_in(function) if record.kind == "funcval"}
        for call in facts.calls:
            # After lowering, types no longer show a funcval, but flow does.
            callee = program.resolve(function.module, call.callee)
            if call.callee and callee not in flow.instances and not llgo.is_c_name(call.callee):
                passed = (target for node in call.arguments for target in flow.functions_at(Site(function, node)))
                if called.intersection(call.results) or any(analysis.entries[target].pairings for target in passed):
                    found.add(callee)
    return sorted({one.name for one in found if (item := program.item(one)) and not item.is_definition})
