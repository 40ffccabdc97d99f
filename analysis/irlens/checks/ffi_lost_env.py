"""Funcvals whose hidden env cannot follow them through `ffi_call`."""

from collections.abc import Iterator

from irlens.checks.finding import Finding, Related, Rule
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.entries import Entry
from irlens.closures.envs import real_uses
from irlens.ffi.api import BRIDGE, CALL
from irlens.ffi.calls import foreign_calls
from irlens.ffi.reach import sure_entries

LOST_ENV = Rule(
    "ffi-env-lost",
    "error",
    """An entry that reads a hidden env is called through `ffi_call`, which sets no such register.

    Listing the env among the values does not help: it then takes the place of the first argument. Call
    `irlens_call_with_env`, which `irlens bridge` defines. A call that a branch can avoid, as for a funcval whose
    env is null, is reported only if it names the entry.
    """,
)
RULES = (LOST_ENV,)


def _uses_its_env(analysis: Analysis, entry: Entry) -> bool:
    """Even a test for null goes wrong, since the register may hold anything."""
    item = analysis.program.place(entry.symbol).item
    return item.kind != "define" or bool(real_uses(item.code, item.code.parameters[entry.physical.env_index]))


def check(analysis: Analysis) -> Iterator[Finding]:
    for foreign in foreign_calls(analysis, CALL):
        for entry in sure_entries(analysis, foreign):
            if entry.physical.hidden and _uses_its_env(analysis, entry):
                name = llgo.without_import_paths(entry.symbol.name)
                message = (
                    f"`{name}` takes its env as `{entry.physical.hidden}`, which `{CALL}` does not set, "
                    f"so it reads a stray pointer. Call `{BRIDGE}` from `irlens bridge`."
                )
                related = Related(analysis.program.place(entry.symbol), f"`{name}` is `{entry.physical}`")
                yield LOST_ENV.at(analysis.place(foreign.site), message, related)
                break
