"""Decides which modules form one program."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from irlens.program.targets import same_target
from irlens.syntax.keywords import LOCAL_LINKAGES, MERGEABLE_LINKAGES
from irlens.syntax.module import Module


class Interface(NamedTuple):
    triple: str
    defined: frozenset[str]
    needed: frozenset[str]


def interface(module: Module) -> Interface:
    """Mergeable definitions are left out: they neither clash nor show that two modules belong together."""
    if Interface not in module.memo:
        defined, needed = set(), set()
        for name, index in module.table("@").items():
            item = module.items[index]
            if not item.is_definition:
                needed.add(name)
            elif item.linkage not in LOCAL_LINKAGES and item.linkage not in MERGEABLE_LINKAGES:
                defined.add(name)
        module.memo[Interface] = Interface(module.setting("triple"), frozenset(defined), frozenset(needed))
    found: Interface = module.memo[Interface]
    return found


def _clashing(modules: Sequence[Module]) -> set[str]:
    counts = Counter(name for module in modules for name in interface(module).defined)
    return {name for name, count in counts.items() if count > 1}


def can_link(modules: Sequence[Module]) -> bool:
    triples = [triple for module in modules if (triple := module.setting("triple"))]
    return len(modules) < 2 or (all(same_target(triples[0], t) for t in triples) and not _clashing(modules))


def linked_with(seed: Module, others: Sequence[Module]) -> list[Module]:
    """`seed` and the modules that its symbols lead to. Rivals for one definition are all left out."""
    if not others:
        return [seed]
    members, own = [seed], interface(seed)
    defined, needed = set(own.defined), set(own.needed)
    waiting = [module for module in others if same_target(own.triple, module.setting("triple"))]
    while True:
        waiting = [module for module in waiting if defined.isdisjoint(interface(module).defined)]
        joining = [
            module
            for module in waiting
            if not needed.isdisjoint(interface(module).defined) or not defined.isdisjoint(interface(module).needed)
        ]
        if not joining:
            return sorted(members, key=lambda module: module.path)
        contested = _clashing(joining)
        waiting = [module for module in waiting if module not in joining]
        for module in joining:
            if contested.isdisjoint(interface(module).defined):
                members.append(module)
                defined |= interface(module).defined
                needed |= interface(module).needed


def partition(modules: Sequence[Module]) -> list[list[Module]]:
    """Splits modules that may be unrelated into programs."""
    groups, left = [], list(modules)
    while left:
        groups.append(linked_with(left[0], left[1:]))
        left = [module for module in left if module not in groups[-1]]
    return groups
