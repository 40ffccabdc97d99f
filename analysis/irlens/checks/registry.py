"""Every check, and the user's say over what they report."""

import re
from collections.abc import Callable, Iterable, Iterator

from irlens.checks import (
    bare_code,
    barriers,
    c_callbacks,
    direct_calls,
    env_layout,
    ffi_closure_env,
    ffi_lost_env,
    ffi_static_chain,
    indirect_calls,
    llvm_verdict,
    mismatch,
    names,
    null_env,
    stack_lifetime,
    stubs,
    table_maps,
    table_offsets,
    transports,
    unset_words,
)
from irlens.checks.finding import Finding
from irlens.closures.analysis import Analysis
from irlens.closures.index import Checkpoint, carry_on
from irlens.config import FILE_NAME, SEVERITIES, Config
from irlens.limits import InputError
from irlens.program.program import Program
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import Item

# These look at one function and the headers that it names.
_LOCAL = (direct_calls, stubs, table_maps)
# These need the flow of the whole program.
_BOUNDARIES = (table_offsets, ffi_lost_env, ffi_static_chain, ffi_closure_env)
# A place is reported once, so causes come before their symptoms.
_CAUSES = (transports, bare_code, unset_words, null_env, env_layout)
_GLOBAL = (*_CAUSES, indirect_calls, c_callbacks, stack_lifetime, barriers, *_BOUNDARIES)
RULES = {
    rule.code: rule for file in (llvm_verdict, names, mismatch, *_GLOBAL, stubs, table_maps) for rule in file.RULES
}

_SILENCER = re.compile(r";\s*irlens:\s*ignore(?:\[([^\]]*)\])?")


def local_findings(program: Program, module: Module, items: list[Item]) -> list[Finding]:
    return [finding for file in _LOCAL for finding in file.check(program, module, items)]


def global_findings(analysis: Analysis, checkpoint: Checkpoint = carry_on) -> list[Finding]:
    found: list[Finding] = []
    for file in _GLOBAL:
        checkpoint()
        check: Callable[[Analysis], Iterator[Finding]] = file.check
        found += check(analysis)
    by_place: dict[Place, Finding] = {}
    for finding in sorted(found, key=lambda one: SEVERITIES.index(one.severity)):
        by_place.setdefault(finding.place, finding)
    return list(by_place.values())


def all_findings(analysis: Analysis) -> list[Finding]:
    """Everything but LLVM's own verdict."""
    program = analysis.program
    local = [finding for module in program.modules for finding in local_findings(program, module, module.items)]
    return local + global_findings(analysis)


def _is_silenced(finding: Finding) -> bool:
    """A comment silences its own line, or the next if it stands alone."""
    module, item = finding.place[:2]
    before = module.items[max(module.index_of(item) - 1, 0)]
    if "irlens:" not in item.text and "irlens:" not in before.text[-400:]:
        return False
    line = finding.place.line - 1
    above = module.line_text(line - 1) if line else ""
    for text in (module.line_text(line), above if above.lstrip().startswith(";") else ""):
        if (found := _SILENCER.search(text)) and (found[1] is None or finding.code in re.split(r"[,\s]+", found[1])):
            return True
    return False


def validate(config: Config) -> None:
    if unknown := sorted(config.diagnostics.keys() - RULES.keys()):
        raise InputError(f"{config.folder / FILE_NAME}: there is no diagnostic named {unknown[0]}")


def as_configured(findings: Iterable[Finding], config: Config) -> Iterator[Finding]:
    for finding in findings:
        severity = config.diagnostics.get(finding.code, finding.severity)
        if severity != "off" and not _is_silenced(finding):
            yield finding if severity == finding.severity else finding._replace(severity=severity)
