"""Runs passes, and lets nothing out that LLVM and irlens have not both checked."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import NamedTuple

from irlens.checks import llvm_verdict, mismatch
from irlens.checks.finding import Finding
from irlens.checks.registry import all_findings
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.captures import Variable, captures_of
from irlens.llvm.verification import Verification
from irlens.program.program import Program
from irlens.program.targets import TRANSPORTS
from irlens.rewrites import by_value, constants, direct_calls, stubless, zero_sized
from irlens.rewrites.patch import Patch
from irlens.rewrites.refusal import Obstacle, Refusal
from irlens.rewrites.reshape import Reshaper
from irlens.syntax.module import Place

CAPTURE_PASSES = {one.NAME: one for one in (constants, by_value)}
IMPROVING = (*CAPTURE_PASSES, direct_calls.NAME)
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


class Rewriter:
    """`wanted` narrows the improving passes to some variables or calls."""

    def __init__(self, analysis: Analysis, transport: str = "", wanted: Filter | None = None) -> None:
        self._before, self._wanted = analysis, wanted or (lambda analysis, one: True)
        self._analysis: Analysis | None = analysis
        self._program = analysis.program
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
        return True

    def _stubless(self) -> None:
        self._done.setdefault("stubless", Counter())
        transport = self._transport or default_transport(self.analysis)
        unmarked = any(entry.takes_env and not entry.physical.hidden for entry in self.analysis.entries.values())
        if not stubless.applies(self.analysis) and not (
            unmarked and transport not in ("", "explicit") and any(index.is_llgo for index in self.analysis.indexes)
        ):
            return
        if not transport:
            remedy = f"Pass --target TRIPLE, or --transport with one of {', '.join(TRANSPORTS)}."
            raise Refusal(
                Obstacle(
                    _start_of(self._program), "the module has no target triple, so the transport is not known", remedy
                )
            )
        if objection := self._program.target.objection(transport):
            raise Refusal(
                Obstacle(_start_of(self._program), objection, f"Use the `{self._program.target.transport}` transport.")
            )
        self._used_transport = transport
        if self._step("stubless", zero_sized.run):
            # Refusals must point at the user's own lines, and the stubs just made are not theirs to count.
            stubless.run(self._before, Patch(self._before.program), transport)
            self._done["stubless"]["stubs removed"] -= self._done["stubless"]["closures made plain"]
        self._step("stubless", lambda analysis, patch: stubless.run(analysis, patch, transport))

    def _improve(self, name: str, analysis: Analysis, patch: Patch) -> None:
        if name == direct_calls.NAME:
            for record in analysis.records():
                if self._wanted(analysis, record) and not direct_calls.objection(analysis, record):
                    direct_calls.apply(analysis, patch, record)
            return
        is_stubless = bool(self._used_transport) or not stubless.applies(analysis)
        for number, module in enumerate(analysis.program.modules):
            reshaper = Reshaper(analysis, patch, number, is_stubless)
            for variable in captures_of(module).all():
                if self._wanted(analysis, variable) and not CAPTURE_PASSES[name].objection(analysis, number, variable):
                    CAPTURE_PASSES[name].apply(reshaper, variable)
            reshaper.apply()

    def _pass(self, name: str) -> bool:
        return self._step(name, lambda analysis, patch: self._improve(name, analysis, patch))

    def run(self, passes: Sequence[str]) -> Result:
        """Raises Refusal, and never returns a program that is in doubt."""
        if set(passes) != {"stubless"} or not _is_readable(self._before):
            require_valid(self._before.program, "the input is not valid")
        for name in passes:
            if name in ("stubless", "all"):
                self._stubless()
            repeated = IMPROVING if name == "all" else () if name == "stubless" else (name,)
            while [one for one in repeated if self._pass(one)]:
                pass
        verification = Verification(self._program.modules)
        findings = all_findings(self.analysis) if self._program is not self._before.program else []
        if verification.problems.result():
            require_valid(self._before.program, "the input is not valid")
            require_valid(self._program, "the result would not be valid")
        _require_no_new_faults(self._before, findings)
        return Result(self._before, self.analysis, self._used_transport, self._done)


def _is_readable(analysis: Analysis) -> bool:
    return not any(
        one.facts.unread or one.facts.malformed for index in analysis.indexes for one in index.functions.values()
    )


def require_valid(program: Program, complaint: str) -> None:
    findings = llvm_verdict.findings(Verification(program.modules).problems.result())
    if findings:
        remedy = "Nothing is rewritten that LLVM has not verified."
        raise Refusal(*[Obstacle(one.place, f"{complaint}: {one.message}", remedy) for one in findings])


def _require_no_new_faults(before: Analysis, findings: list[Finding]) -> None:
    """A mismatch of ordinary calls that the input had too is left as it was. Any other error stops the rewrite."""

    def key(finding: Finding) -> tuple[str, str, str, bool]:
        return finding.code, finding.place.module.path, finding.place.item.name, "call reaches" in finding.message

    errors = [finding for finding in findings if finding.severity == "error"]
    if not errors:
        return
    old = [finding for finding in all_findings(before) if finding.severity == "error"]
    ordinary = {rule.code for rule in mismatch.RULES}
    new = Counter(map(key, errors)) - Counter(key(one) for one in old if one.code in ordinary and not key(one)[3])
    if not new:
        return
    if causes := [one for one in old if one.code not in ordinary or key(one)[3]]:
        raise Refusal(*[Obstacle(one.place, f"{one.message} ({one.code})", "Correct this first.") for one in causes])
    obstacles = []
    for finding in (one for one in errors if key(one) in new):
        module = next(one for one in before.program.modules if one.path == finding.place.module.path)
        item = module.find("@", finding.place.item.name) or module.items[0]
        reason = f"the result would be wrong in this function: {finding.message} ({finding.code})"
        obstacles.append(Obstacle(Place.of_name(module, item), reason, "irlens cannot rewrite this program."))
    raise Refusal(*obstacles)
