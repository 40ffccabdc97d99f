"""What LLVM's parser and verifier say."""

import re

from irlens.checks import names
from irlens.checks.finding import Finding, Rule
from irlens.llvm.verification import Problem
from irlens.llvm.versions import LLVM_VERSION, other_version
from irlens.syntax.module import Module

INVALID = Rule(
    "invalid-ir",
    "error",
    """LLVM's parser or verifier rejects the module.

    The message is LLVM's own. A verifier message is shown on the instruction that it quotes.
    """,
)
UNVERIFIED = Rule(
    "not-verified",
    "information",
    """LLVM could not judge the module.

    It is written for an older or a newer LLVM than the one in llvmlite, or LLVM aborted on it.
    Every other check and feature still works, but no rewrite is offered that LLVM has not verified.
    """,
)
RULES = (INVALID, UNVERIFIED)

# A repeated label passes LLVM's parser, which joins the two blocks.
_JOINED_BLOCKS = "Terminator found in the middle"
_REPEATED = re.compile(f"redefinition|multiple definition|already used|{_JOINED_BLOCKS}")


def _is_covered(problem: Problem, named: list[Finding]) -> bool:
    """Whether the findings about names already tell of this fault, or of its cause."""
    if _REPEATED.search(problem.message) and any(one.code == names.DUPLICATE.code for one in named):
        return True
    uses = [related.place for one in named if one.code == names.UNDEFINED.code for related in one.related]
    return problem.place.line in {place.line for place in (*uses, *[one.place for one in named])}


def _excuse(problem: Problem) -> str:
    """Why a problem is not the module's fault, or ''."""
    if problem.stage == "abort":
        return f"LLVM stopped while reading this module: {problem.message}"
    age = other_version(problem)
    return age and f"not verified: this looks like IR for an LLVM {age} than {LLVM_VERSION} ({problem.message})"


def _module_findings(module: Module, problems: list[Problem]) -> list[Finding]:
    rejected = any(problem.stage == "parse" or _JOINED_BLOCKS in problem.message for problem in problems)
    named = names.findings(module) if rejected else []
    notes, errors = [], []
    for problem in problems:
        if excuse := _excuse(problem):
            notes.append(UNVERIFIED.at(problem.place, excuse))
        elif not _is_covered(problem, named):
            errors.append(INVALID.at(problem.place, problem.message))
    return sorted([*notes[:1], *errors, *named], key=lambda finding: finding.place.span)


def findings(problems: list[Problem]) -> list[Finding]:
    by_module: dict[Module, list[Problem]] = {}
    for problem in problems:
        by_module.setdefault(problem.place.module, []).append(problem)
    return [finding for module, own in by_module.items() for finding in _module_findings(module, own)]
