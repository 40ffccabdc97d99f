"""What LLVM's parser and verifier say."""

from irlens.checks.finding import Finding, Rule
from irlens.llvm.verification import Problem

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

    Every other check and feature still works, but no rewrite is offered that LLVM has not verified.
    """,
)
RULES = (INVALID, UNVERIFIED)


def findings(problems: list[Problem]) -> list[Finding]:
    return [
        UNVERIFIED.at(problem.place, f"LLVM stopped while reading this module: {problem.message}")
        if problem.stage == "abort"
        else INVALID.at(problem.place, problem.message)
        for problem in problems
    ]
