"""Checks a program, and on a later run repeats only the work that a change bears on.

Findings depend on the summaries, on declarations, types and globals that can hold addresses, and on the few bodies
and constants that a check reads. While those are the same, the findings are too, and no flow is needed.
"""

import hashlib
from collections.abc import Callable, Sequence
from typing import Any

from irlens import cache
from irlens.checks import llvm_verdict
from irlens.checks.finding import Finding, Fix, Related
from irlens.checks.registry import all_findings
from irlens.closures.analysis import Analysis
from irlens.closures.index import digest_of
from irlens.closures.llgo import is_llgo
from irlens.closures.summary import Summary
from irlens.llvm.verification import Verification
from irlens.program.layout import layout_of
from irlens.program.program import Program
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import Item, recording_reads

_UNCHECKED = ("metadata", "other")


def _hashed(*parts: object) -> bytes:
    return hashlib.sha256(ascii(parts).encode()).digest()


def _part(item: Item, module: Module) -> object:
    """What bears on the findings even if no check reads the item."""
    digest = digest_of(item, layout_of(module)) if item.kind in ("define", "global") else None
    if isinstance(digest, Summary):
        return item.name, item.name_span, item.linkage, digest.facts
    if digest and digest.constant and not digest.pointers:
        return item.name, item.name_span, item.linkage, digest
    return item.text[: item.content.end]


def _essence(module: Module) -> bytes:
    digest = cache.load("essence", module.path, cache.fingerprint(module))
    if digest is None:
        parts = [(at, _part(item, module)) for at, item in enumerate(module.items) if item.kind not in _UNCHECKED]
        digest = _hashed(is_llgo(module), parts)
        cache.save("essence", module.path, cache.fingerprint(module), digest)
    return bytes(digest)


def _with_places(finding: Finding, convert: Callable[[Any], Any]) -> Finding:
    fix = finding.fix and Fix(finding.fix.title, tuple((convert(place), text) for place, text in finding.fix.changes))
    related = tuple(Related(convert(place), message) for place, message in finding.related)
    return finding._replace(place=convert(finding.place), related=related, fix=fix)


def _key(program: Program) -> bytes:
    return _hashed(program.closed, program.triple, [(one.path, _essence(one)) for one in program.modules])


def _recalled(program: Program) -> list[Finding] | None:
    modules = program.modules
    read, findings = cache.load("findings", modules[0].path, _key(program)) or (None, [])
    if read is None or any(modules[number].items[index].text != text for number, index, text in read):
        return None

    def placed(at: tuple[int, int, int, int]) -> Place:
        return Place(modules[at[0]], modules[at[0]].items[at[1]], *at[2:])

    return [_with_places(finding, placed) for finding in findings]


def _remember(program: Program, findings: list[Finding], read: set[Item]) -> None:
    numbers = {module: number for number, module in enumerate(program.modules)}
    texts = [
        (number, index, item.text)
        for module, number in numbers.items()
        for index, item in enumerate(module.items)
        if item in read
    ]

    def numbered(place: Place) -> tuple[int, int, int, int]:
        return numbers[place.module], place.module.index_of(place.item), place.start, place.end

    kept = [_with_places(finding, numbered) for finding in findings]
    cache.save("findings", program.modules[0].path, _key(program), (texts, kept))


def check_programs(programs: Sequence[Program], summarise: Callable[[list[Module], bool], None]) -> list[Finding]:
    """`summarise` prepares modules, with or without the cache. It is not called once a thread is running."""
    modules = [module for program in programs for module in program.modules]
    cached = set(modules) if cache.is_worthwhile(modules) else set()
    seen = {module for module in cached if cache.load("essence", module.path, cache.fingerprint(module))}
    summarise([module for module in modules if module not in seen], bool(cached))
    recalled = {program: _recalled(program) if seen.intersection(program.modules) else None for program in programs}
    stale = [module for program, found in recalled.items() if found is None for module in program.modules]
    summarise(stale, bool(cached))

    unverified = [
        one for one in modules if not (one in cached and cache.load("valid", one.path, cache.fingerprint(one)))
    ]
    verification, findings = Verification(unverified), []
    for program, found in recalled.items():
        if found is None:
            with recording_reads() as read:
                found = all_findings(Analysis(program))
            if cached:
                _remember(program, found, read)
        findings += found
    problems = verification.problems.result()
    for module in cached.intersection(unverified).difference(problem.place.module for problem in problems):
        cache.save("valid", module.path, cache.fingerprint(module), True)
    return findings + llvm_verdict.findings(problems)
