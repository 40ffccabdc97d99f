"""`ffi_call_go` where libffi's static chain is not the register that holds the env."""

from collections.abc import Iterator

from irlens.checks.finding import Finding, Related, Rule
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.ffi.api import BRIDGE, CALL_GO
from irlens.ffi.calls import ForeignCall, foreign_calls
from irlens.ffi.reach import sure_entries

WRONG_REGISTER = Rule(
    "ffi-wrong-register",
    "error",
    """`ffi_call_go` puts the env in one register, and the entry looks for it in another.

    libffi's static chain is the `nest` register, so a `swiftself` entry never gets it. On wasm, and on AArch64
    for Apple's systems and Windows, libffi has no `ffi_call_go` at all. Call `irlens_call_with_env`, which
    `irlens bridge` defines.
    """,
)
RULES = (WRONG_REGISTER,)
_REMEDY = f"Call `{BRIDGE}` from `irlens bridge`."


def _wrong_entry(analysis: Analysis, foreign: ForeignCall) -> Iterator[Finding]:
    target = analysis.program.target
    for entry in sure_entries(analysis, foreign):
        if entry.physical.hidden == "swiftself":
            name = llgo.without_import_paths(entry.symbol.name)
            message = (
                f"`{CALL_GO}` puts the env in {target.register('nest') or 'the static chain register'}, but `{name}` "
                f"takes it in {target.register('swiftself') or 'another'} (`swiftself`). {_REMEDY}"
            )
            related = Related(analysis.program.place(entry.symbol), f"`{name}` is `{entry.physical}`")
            yield WRONG_REGISTER.at(analysis.place(foreign.site), message, related)
            return


def check(analysis: Analysis) -> Iterator[Finding]:
    target = analysis.program.target
    is_absent = target.architecture == "wasm" or (target.reserves_x18 and (target.is_apple or target.is_windows))
    for foreign in foreign_calls(analysis, CALL_GO):
        if analysis.program.resolve(foreign.function.module, CALL_GO) in analysis.flow.instances:
            continue
        found = list(_wrong_entry(analysis, foreign))
        if is_absent and not found:
            message = f"libffi has no static chain register on {target.triple}, and so no `{CALL_GO}`. {_REMEDY}"
            found = [WRONG_REGISTER.at(analysis.place(foreign.site), message)]
        yield from found
