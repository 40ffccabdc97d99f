"""Keeps table maps right when the stubs that they list give way to their functions."""

from collections.abc import Iterator

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.program.program import Symbol
from irlens.rewrites.patch import Patch, symbol
from irlens.rewrites.refusal import Obstacle
from irlens.tables.slots import element_in


def _stepped_from(analysis: Analysis) -> set[Symbol]:
    """The mapped functions to whose addresses the program adds an offset."""
    flow = analysis.flow
    in_globals = {
        flow.unaliased(analysis.program.resolve(number, name))
        for number, index in enumerate(analysis.indexes)
        for contents in index.globals.values()
        for _, name, distance in contents.pointers
        if distance
    }
    return in_globals | flow.steps.starts


def keep_slots(analysis: Analysis, patch: Patch) -> Iterator[Obstacle]:
    """A function takes over each slot of its stub. If it had one too, the two addresses become the later one."""
    flow, table = analysis.flow, analysis.flow.table
    for stub, slot in table.own.items():
        function = flow.forwarded(stub)
        if function is None:
            continue
        name, facts = llgo.stubbed(stub.name), flow.facts(function)
        for listing in table.slots:
            if facts and listing.function == stub:
                patch.modules[listing.module].add(name, f"declare {facts.signature.spelled(symbol(name))}")
        if other := table.own.get(function):
            moved, kept = sorted((slot, other))
            if moved.function and moved.function in _stepped_from(analysis):
                reason = (
                    f"offsets are added to the address of `{moved.function.name}`, which would move from slot "
                    f"{moved.number} to slot {kept.number} once `{name}` replaces its stub"
                )
                remedy = "List only one of the two, or give the earlier slot a wrapper of its own."
                yield Obstacle(element_in(analysis.program, moved).place, reason, remedy)
