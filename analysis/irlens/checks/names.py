"""Every undefined and duplicate name at once. LLVM's parser stops at the first."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from irlens.checks.finding import Finding, Related, Rule
from irlens.editing.numbering import repeated_names, undefined_names
from irlens.program.names import Name, occurrences
from irlens.syntax.lexer import COMMENT, GAP, NAME, canonical, is_numbered, spell
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import SIGIL_OF, Item

UNDEFINED = Rule(
    "undefined-name",
    "error",
    """A value, label, global, type, metadata node or comdat is used but never defined.

    Each name is reported once, at its first use. Intrinsics and attribute groups are left out, because LLVM
    accepts them undeclared. A function is not checked while it has a syntax error.
    """,
)
DUPLICATE = Rule(
    "duplicate-name",
    "error",
    """A name is defined more than once.

    A function's values and labels share one set of names, and so do a module's functions and globals.
    """,
)
RULES = (UNDEFINED, DUPLICATE)

_MOST_RELATED = 20
_SIGIL_OF_ROLE = {"global": "@", "block-owner": "@", "type": "%", "metadata": "!"}
_NOUNS = {"@": "global", "%": "type", "!": "metadata node", "$": "comdat", "local": "value", "label": "label"}
_IN_METADATA = re.compile(rf'"[^"\r\n]*"|{COMMENT}|(@{NAME}|!\d+)', re.ASCII).findall
_COMDAT = re.compile(rf'"[^"\r\n]*"|{COMMENT}|(?<![-\w$.%@!])comdat{GAP}\({GAP}\$({NAME})', re.ASCII).findall


class _Usage(NamedTuple):
    """What one item needs from its module, as a sigil and a name, and what is wrong with its local names."""

    needed: frozenset[tuple[str, str]] = frozenset()
    undefined: frozenset[str] = frozenset()
    repeats: bool = False


def _read_usage(item: Item) -> _Usage:
    code = item.code
    if not code.is_complete:
        return _Usage()
    needed = {(_SIGIL_OF_ROLE[role], name) for role, name in code.roles_and_names() if role in _SIGIL_OF_ROLE and name}
    if "comdat" in code.header.shape.flags:
        needed.add(("$", next((canonical(name) for name in _COMDAT(item.text) if name), item.name)))
    if item.kind != "define":
        return _Usage(frozenset(needed))
    return _Usage(frozenset(needed), frozenset(undefined_names(code)), bool(repeated_names(code)))


def _usage(item: Item) -> _Usage:
    if item.kind == "metadata":
        # Debug info has too many nodes to parse, or to remember anything about.
        return _Usage(frozenset([(name[0], canonical(name[1:])) for name in _IN_METADATA(item.text) if name]))
    if _Usage not in item.memo:
        item.memo[_Usage] = _read_usage(item)
    usage: _Usage = item.memo[_Usage]
    return usage


def _undefined(noun: str, spelled: str, uses: list[Place]) -> Finding:
    others = [Related(place, "also used here") for place in uses[1 : _MOST_RELATED + 1]]
    return UNDEFINED.at(uses[0], f"{noun} {spelled} is not defined", *others)


def _duplicate(spelled: str, place: Place, first: Place) -> Finding:
    return DUPLICATE.at(place, f"{spelled} is already defined", Related(first, "first defined here"))


def _local_findings(module: Module, item: Item, usage: _Usage) -> Iterator[Finding]:
    uses: dict[str, tuple[str, list[Place]]] = {}
    first: dict[str, Place] = {}
    for role, name, start, end in item.code.mentions:
        place = Place(module, item, start, end)
        if role in ("local", "label") and name in usage.undefined:
            uses.setdefault(name, (_NOUNS[role], []))[1].append(place)
        elif role in ("definition", "label-definition") and first.setdefault(name, place) is not place:
            yield _duplicate("%" + spell(name), place, first[name])
    yield from (_undefined(noun, "%" + spell(name), places) for name, (noun, places) in uses.items())


def _top_level_duplicates(module: Module) -> Iterator[Finding]:
    for item in module.of_kind("define", "declare", "global", "type", "comdat", "metadata"):
        sigil = SIGIL_OF[item.kind]
        first = module.find(sigil, item.name)
        # Named metadata that is defined again is appended to.
        if first and first is not item and item.name and (sigil != "!" or is_numbered(item.name)):
            yield _duplicate(sigil + spell(item.name), Place.of_name(module, item), Place.of_name(module, first))


def findings(module: Module) -> list[Finding]:
    found = list(_top_level_duplicates(module))
    tables = {sigil: module.table(sigil) for sigil in "@%!$"}
    users: dict[tuple[str, str], list[Item]] = {}
    for item in module.items:
        usage = _usage(item)
        if usage.undefined or usage.repeats:
            found += _local_findings(module, item, usage)
        for sigil, name in usage.needed:
            if name not in tables[sigil]:
                users.setdefault((sigil, name), []).append(item)
    for (sigil, name), items in users.items():
        # A function whose header is half typed may be the one that is sought.
        excused = sigil == "@" and (name.startswith("llvm.") or "" in tables["@"])
        uses = [] if excused else list(islice(occurrences(module, Name(sigil, name), items), _MOST_RELATED + 1))
        if uses:
            found.append(_undefined(_NOUNS[sigil], sigil + spell(name), uses))
    return sorted(found, key=lambda finding: finding.place.span)
