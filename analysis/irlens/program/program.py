"""Modules that link together, and which definition each name means."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from irlens.lazy import lazy
from irlens.program.targets import Target
from irlens.syntax.keywords import LOCAL_LINKAGES, MERGEABLE_LINKAGES
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import Item


class Symbol(NamedTuple):
    """A function or global: the number of the module that defines it, or else first declares it."""

    module: int
    name: str


class Program:
    """`closed` is the user's word that no other module will be linked in. `triple` serves if no module has one."""

    def __init__(self, modules: Sequence[Module], closed: bool = False, triple: str = "") -> None:
        self.modules, self.closed, self.triple = tuple(modules), closed, triple

    @lazy
    def _exported(self) -> list[dict[str, Symbol]]:
        """For each module, the definition that the linker would take for each name that is not local to it."""
        best: dict[str, tuple[int, int]] = {}
        shared = [list[str]() for _ in self.modules]
        for number, module in enumerate(self.modules if len(self.modules) > 1 else ()):
            for name, index in module.table("@").items():
                item = module.items[index]
                if item.linkage not in LOCAL_LINKAGES:
                    shared[number].append(name)
                    weakness = 2 if not item.is_definition else int(item.linkage in MERGEABLE_LINKAGES)
                    if name not in best or weakness < best[name][0]:
                        best[name] = weakness, number
        chosen = {name: Symbol(number, name) for name, (_, number) in best.items()}
        return [{name: chosen[name] for name in names} for names in shared]

    def resolve(self, number: int, name: str) -> Symbol:
        """What `@name` means in the module with that number."""
        return self._exported[number].get(name) or Symbol(number, name)

    def item(self, symbol: Symbol) -> Item | None:
        return self.modules[symbol.module].find("@", symbol.name)

    def place(self, symbol: Symbol) -> Place:
        """The name in a symbol's definition."""
        module = self.modules[symbol.module]
        return Place.of_name(module, self.item(symbol) or module.items[0])

    def number_of(self, module: Module) -> int:
        return self.modules.index(module)

    def copies(self, symbol: Symbol) -> Iterator[tuple[Module, Item]]:
        """Every declaration and definition of a symbol."""
        for number, module in enumerate(self.modules):
            item = module.find("@", symbol.name)
            if item and self.resolve(number, symbol.name) == symbol:
                yield module, item

    @lazy
    def target(self) -> Target:
        return Target.of(next(filter(None, (module.setting("triple") for module in self.modules)), self.triple))
