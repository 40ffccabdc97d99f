"""Runs passes, and lets nothing out that LLVM and irlens have not both checked."""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import partial
from itertools import cycle
from typing import NamedTuple

from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.captures import Variable, captures_of
from irlens.program.program import Program
from irlens.program.targets import TRANSPORTS
from irlens.rewrites import by_value, cell_as_env, constants, direct_calls, stubless, zero_sized
from irlens.rewrites.patch import Patch
from irlens.rewrites.refusal import Obstacle, Refusal
from irlens.rewrites.reshape import Reshaper
from irlens.rewrites.vetting import INVALID_INPUT, require_valid, vet
from irlens.syntax.module import Module, Place
from irlens.syntax.types import HIDDEN_ATTRIBUTES

CAPTURE_PASSES = {one.NAME: one for one in (constants, by_value, cell_as_env)}
# A cell that has become an env is no longer seen as a variable, so that pass comes last.
IMPROVING = (constants.NAME, by_value.NAME, direct_calls.NAME, cell_as_env.NAME)
Filter = Callable[[Analysis, Variable | Record], bool]


class Result(NamedTuple):
    """`done` has what each pass did. `transport` is '' if none had to be chosen."""

    before: Analysis
    after: Analysis
    transport: str
    done: dict[str, Counter[str]]


def default_transport(analysis: Analysis) -> str:
    """That of the program's stubless modules, or else the target's, or else ''."""
    modules = [number for number, index in enumerate(analysis.indexes) if index.is_llgo]
    used = (transport for number in modules for transport, _ in analysis.stubless_marks(number))
    return next(used, analysis.program.target.transport)


def _start_of(program: Program) -> Place:
    return Place(program.modules[0], program.modules[0].items[0], 0, 0)


def _is_readable(analysis: Analysis) -> bool:
    """Whether the passes can run on a program before LLVM has seen it."""
    for module in analysis.program.modules:
        if sum(1 for _ in module.of_kind("define", "declare", "global")) != len(module.table("@")):
            return False
    return not any(facts.unread or facts.malformed for index in analysis.indexes for facts in index.facts.values())


def _lacks_marks(analysis: Analysis, transport: str) -> bool:
    """Whether an LLGo program has env parameters that the transport would mark."""
    unmarked = any(entry.takes_env and not entry.physical.hidden for entry in analysis.entries.values())
    return unmarked and transport in HIDDEN_ATTRIBUTES and any(index.is_llgo for index in analysis.indexes)


def _require_usable(program: Program, transport: str) -> None:
    if not transport:
        reason = "the module has no target triple, so the transport is not known"
        remedy = f"Pass --target TRIPLE, or --transport with one of {', '.join(TRANSPORTS)}."
        raise Refusal(Obstacle(_start_of(program), reason, remedy))
    if reason := program.target.objection(transport):
        raise Refusal(Obstacle(_start_of(program), reason, f"Use the `{program.target.transport}` transport."))


class Rewriter:
    """`wanted` narrows the improving passes to some variables or calls. `summarise` can speed up each analysis."""

    def __init__(
        self,
        analysis: Analysis,
        transport: str = "",
        wanted: Filter | None = None,
        summarise: Callable[[Sequence[Module]], None] = lambda modules: None,
    ) -> None:
        if analysis.stale:
            raise ValueError("a stale analysis proves nothing about the text")
        self._before, self._wanted = analysis, wanted or (lambda analysis, one: True)
        self._analysis: Analysis | None = analysis
        self._program, self._summarise = analysis.program, summarise
        self._transport, self._used_transport = transport, ""
        self._done: dict[str, Counter[str]] = {}

    @property
    def analysis(self) -> Analysis:
        """Facts from before a pass are stale after it, so they are worked out again when next needed."""
        if self._analysis is None:
            self._analysis = Analysis(self._program)
        return self._analysis

    def _step(self, name: str, work: Callable[[Analysis, Patch], None]) -> bool:
        patch = Patch(self._program)
        work(self.analysis, patch)
        result = patch.result()
        self._done.setdefault(name, Counter()).update(+patch.done)
        if result is self._program:
            return False
        self._program, self._analysis = result, None
        self._summarise(result.modules)
        return True

    def _stubless(self) -> None:
        self._done.setdefault("stubless", Counter())
        transport = self._transport or default_transport(self.analysis)
        if not stubless.applies(self.analysis) and not _lacks_marks(self.analysis, transport):
            return
        _require_usable(self._program, transport)
        self._used_transport = transport
        self._step("stubless", zero_sized.run)
        # The stubs that were just made are not the user's to count.
        self._done["stubless"]["stubs removed"] -= self._done["stubless"]["closures made plain"]
        try:
            self._step("stubless", partial(stubless.run, transport=transport))
        except Refusal:
            if self._program is not self._before.program:
                # The same obstacles, at the user's own lines.
                stubless.run(self._before, Patch(self._before.program), transport)
            raise

    def _abi(self, analysis: Analysis) -> str:
        """A module for an explicit target that only makes closures reads the same under both."""
        if "stubless" in self._done:
            return "stubless"
        if stubless.applies(analysis):
            return "stub"
        return "stubless" if any(map(analysis.is_plainly_stubless, range(len(analysis.indexes)))) else ""

    def _improve(self, name: str, analysis: Analysis, patch: Patch) -> None:
        if name == direct_calls.NAME:
            for record in analysis.records():
                if self._wanted(analysis, record) and not direct_calls.objection(analysis, record):
                    direct_calls.apply(analysis, patch, record)
            return
        abi = self._abi(analysis)
        for number, module in enumerate(analysis.program.modules):
            reshaper = Reshaper(analysis, patch, number, abi)
            for variable in captures_of(module).all():
                if self._wanted(analysis, variable) and not CAPTURE_PASSES[name].objection(analysis, number, variable):
                    CAPTURE_PASSES[name].apply(reshaper, variable)
            reshaper.apply()

    def _settle(self, names: Sequence[str]) -> None:
        """Runs passes in turn, until each has had nothing to do since the last change."""
        idle, turns = 0, cycle(names)
        while idle < len(names):
            name = next(turns)
            idle = 0 if self._step(name, partial(self._improve, name)) else idle + 1

    def run(self, passes: Sequence[str]) -> Result:
        """Raises Refusal, and never returns a program that is in doubt."""
        if set(passes) != {"stubless"} or not _is_readable(self._before):
            require_valid(self._before.program, INVALID_INPUT)
        for name in passes:
            if name in ("stubless", "all"):
                self._stubless()
            if name != "stubless":
                self._settle(IMPROVING if name == "all" else [name])
        vet(self._before, self._program, lambda: self.analysis)
        return Result(self._before, self.analysis, self._used_transport, self._done)
