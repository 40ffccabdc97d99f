"""A call that disagrees with the function that it reaches, directly or not."""

from irlens.checks.finding import Finding, Fix, Related, Rule
from irlens.program.abi import Difference, Side
from irlens.syntax.module import Place

SIGNATURE = Rule(
    "signature-mismatch",
    "error",
    """A call's arguments or result differ from its callee's.

    This covers direct calls, declarations against their definitions in other modules, and indirect calls
    against the targets that flow proves. Types are compared as the machine-level values that they become, so a
    named struct against the same literal one is only information. Arguments that a native callee simply ignores,
    be they extra or missing, are a warning. A call of a symbol that is defined as a variable is an error, and so is
    a callback that the C library will call with another type. The quick fix retypes a constant argument.

    A target is not blamed on an indirect call if a test of a tag may keep it away, as in a union or a Rust enum.
    Nor is an `i64` against a narrower integer reported if the code shows that its upper bits are only padding.
    """,
)
CONVENTION = Rule(
    "convention-mismatch",
    "error",
    """A call and its callee have different calling conventions.

    LLVM makes this undefined, and its optimiser deletes such a call. The quick fix gives a direct call its
    callee's convention.
    """,
)
VARIADIC = Rule(
    "variadic-mismatch",
    "error",
    """A call and its callee disagree on where the variadic arguments start.

    It is an error where the target moves such arguments (Apple arm64, wasm, ppc64le, floating-point ones on
    x86-64, hard-float ARM, RISC-V and 64-bit Windows, and two-word ones on RISC-V), and information elsewhere.
    """,
)
ATTRIBUTE = Rule(
    "attribute-mismatch",
    "error",
    """An attribute that changes how a value is passed is on one side only.

    These are `sret`, `byval`, `inreg`, `signext`, `zeroext`, `nest`, `swiftself` and their kin. It is information
    where the target passes the value in the same way regardless. A direct call that leaves out an attribute of
    its callee is a warning, since LLVM borrows it only for as long as the call stays direct. The quick fix copies
    the callee's attributes to the call.
    """,
)
RULES = (SIGNATURE, CONVENTION, VARIADIC, ATTRIBUTE)
_BY_KIND = {"signature": SIGNATURE, "convention": CONVENTION, "variadic": VARIADIC, "attribute": ATTRIBUTE}


def mismatch(
    place: Place, subject: str, difference: Difference, callee: Place, side: Side, fix: Fix | None = None
) -> Finding:
    message = f"{subject}: {difference.what}; {difference.effect}"
    related = Related(callee, f"the callee is `{side.signature}`" if callee.item.is_function else "defined here")
    return _BY_KIND[difference.kind].at(place, message, related, fix=fix, severity=difference.severity)
