"""Makes a closure plain when all that it captures has no bytes, as LLGo's stubless build does."""

from collections import Counter

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.captures import captures_of
from irlens.rewrites.env_proofs import objection
from irlens.rewrites.patch import Patch, symbol
from irlens.rewrites.reshape import Change, Reshaper


def run(analysis: Analysis, patch: Patch) -> None:
    for number, index in enumerate(analysis.indexes):
        module = analysis.program.modules[number]
        makers = [
            item
            for name, facts in index.facts.items()
            if facts.pairs
            and llgo.ZERO_SIZED_ADDRESS in dict(facts.addresses).values()
            and (item := module.find("@", name))
        ]
        if not makers or analysis.abi(number).abi == "stubless":
            continue
        variables = [variable for item in makers for variable in captures_of(module).declared_in(item)]
        found = {one.slot: one for variable in variables if not variable.cells for one in variable.usage.captures}
        counts = Counter(capture.creation.entry for capture in found.values())
        reshaper = Reshaper(analysis, patch, number, "stub")
        for capture in found.values():
            whole = counts[capture.creation.entry] == len(capture.creation.slots)
            if whole and not objection(analysis, number, capture, alike_everywhere=True):
                reshaper.change(capture, Change(symbol(llgo.ZERO_SIZED_ADDRESS)))
        reshaper.apply()
