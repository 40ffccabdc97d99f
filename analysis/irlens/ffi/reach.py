"""The env-bearing entries that surely go to a libffi call."""

from collections.abc import Iterator
from itertools import pairwise

from irlens.checks.proof import is_firm
from irlens.closures.analysis import Analysis
from irlens.closures.entries import Entry
from irlens.closures.envs import real_uses
from irlens.closures.flow import Site
from irlens.closures.solver import Location
from irlens.ffi.calls import ForeignCall
from irlens.program.cfg import first_reached
from irlens.syntax.code import Code, Statement


def _tests_a_status(code: Code, branch: Statement) -> bool:
    """Whether a branch compares what libffi returned, and so has nothing to do with the funcval."""
    test = code.definitions.get(branch.operand(0))
    made = code.definitions.get(test.operand(0)) if test and test.opcode == "icmp" else None
    if made and made.opcode == "load":
        # Unoptimised code keeps it in a variable.
        others = [one for one in real_uses(code, made.operand(0)) if one.opcode != "load"]
        made = code.definitions.get(others[0].operand(0)) if [one.opcode for one in others] == ["store"] else None
    return bool(made and made.callee.startswith("ffi_"))


def _is_conditional(analysis: Analysis, site: Site) -> bool:
    """Whether a branch can lead past an instruction, as a test for a null env would."""
    code, step = analysis.place(site).item.code, analysis.statement(site)
    for branch in code.instructions:
        if branch.opcode in ("br", "switch") and not _tests_a_status(code, branch):
            blocks = [code.block_named[name] for name in branch.labels if name in code.block_named]
            starts = [one for block in blocks for one in code.instructions[block.first : block.first + 1]]
            if len({start is step or bool(first_reached(code, [start], [step], branch)) for start in starts}) > 1:
                return True
    return False


def _calls_on(analysis: Analysis, route: list[Site | Location]) -> Iterator[Site]:
    """The calls that pass a value on as an argument along a route."""
    for step, following in pairwise(route):
        if isinstance(step, Site) and isinstance(following, Site) and step.function != following.function:
            calls = analysis.flow.instances[step.function].facts.calls
            yield from (Site(step.function, call.site) for call in calls if step.node in call.arguments)


def sure_entries(analysis: Analysis, foreign: ForeignCall) -> Iterator[Entry]:
    """Flow ignores conditions, so an entry counts only if the call names it or no branch can turn it away."""
    flow = analysis.flow
    for target in flow.functions_at(foreign.code):
        route = analysis.routes.between(target, foreign.code) if analysis.entries[target].takes_env else []
        steps = [foreign.site, *_calls_on(analysis, route)] if len(route) > 1 else []
        if is_firm(analysis, route) and not any(_is_conditional(analysis, step) for step in steps):
            yield analysis.entries[target]
