"""Has LLVM verify a rewrite's result, and irlens check it."""

from collections import Counter
from collections.abc import Callable

from irlens.checks import llvm_verdict, mismatch
from irlens.checks.finding import Finding
from irlens.checks.registry import all_findings
from irlens.closures.analysis import Analysis
from irlens.llvm.verification import Verification
from irlens.program.program import Program
from irlens.rewrites.refusal import Obstacle, Refusal
from irlens.syntax.module import Place

INVALID_INPUT = "the input is not valid"


def require_valid(program: Program, complaint: str) -> None:
    findings = llvm_verdict.findings(Verification(program.modules).problems.result())
    if findings:
        remedy = "Nothing is rewritten that LLVM has not verified."
        raise Refusal(*[Obstacle(one.place, f"{complaint}: {one.message}", remedy) for one in findings])


def _errors(analysis: Analysis) -> list[Finding]:
    return [finding for finding in all_findings(analysis) if finding.severity == "error"]


def _is_ordinary(finding: Finding) -> bool:
    """Whether it is a mismatch of a direct or an interface call, which has nothing to do with closures."""
    return any(rule.code == finding.code for rule in mismatch.RULES) and not finding.dynamic


def _key(finding: Finding) -> tuple[str, str, str, bool]:
    return finding.code, finding.place.module.path, finding.place.item.name, _is_ordinary(finding)


def _in_input(before: Analysis, finding: Finding) -> Obstacle:
    module = next(one for one in before.program.modules if one.path == finding.place.module.path)
    item = module.find("@", finding.place.item.name) or module.items[0]
    reason = f"the result would be wrong in this function: {finding.message} ({finding.code})"
    return Obstacle(Place.of_name(module, item), reason, "irlens cannot rewrite this program.")


def _require_no_new_faults(before: Analysis, errors: list[Finding]) -> None:
    """An ordinary mismatch that the input had too is left as it was. Any other error stops the rewrite."""
    old = _errors(before) if errors else []
    new = Counter(map(_key, errors)) - Counter(map(_key, filter(_is_ordinary, old)))
    if not new:
        return
    if causes := [one for one in old if not _is_ordinary(one)]:
        raise Refusal(*[Obstacle(one.place, f"{one.message} ({one.code})", "Correct this first.") for one in causes])
    raise Refusal(*[_in_input(before, one) for one in errors if _key(one) in new])


def vet(before: Analysis, result: Program, analysed: Callable[[], Analysis]) -> None:
    """LLVM works in another process while the result is analysed here."""
    verification = Verification(result.modules)
    errors = _errors(analysed()) if result is not before.program else []
    if verification.problems.result():
        require_valid(before.program, INVALID_INPUT)
        require_valid(result, "the result would not be valid")
    _require_no_new_faults(before, errors)
