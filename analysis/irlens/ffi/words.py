"""Traces the words of one function through its own memory, to tell which two make a funcval."""

from irlens.closures.analysis import Analysis
from irlens.program.program import Symbol

# A node, and an offset from the address that it holds.
Address = tuple[int, int]


class Words:
    def __init__(self, analysis: Analysis, function: Symbol) -> None:
        index = analysis.indexes[function.module]
        self.facts, self.origins = index.functions[function.name][:2]
        self.size = index.layout.word
        self.objects = {node for node, kind, _ in self.facts.objects if kind in ("heap", "stack")}
        self.symbols = dict(self.facts.addresses)
        self.loads = {node: (base, offset) for node, base, offset, stride in self.facts.loads if not stride}
        self._copies: dict[int, list[tuple[int, int, int]]] = {}
        for node, source, offset, stride in self.facts.copies:
            self._copies.setdefault(node, []).append((source, offset, stride))
        self._stores: dict[Address, list[int]] = {}
        # A store may go through a pointer that an earlier one put in a local variable.
        for value, base, offset, stride in self.facts.stores:
            if not stride:
                self._stores.setdefault(self.address(base, offset), []).append(value)

    def address(self, node: int, offset: int = 0) -> Address:
        """Where a word comes from, behind plain copies and local variables that are written once."""
        seen = set()
        while node not in seen:
            seen.add(node)
            copies = self._copies.get(node, [])
            if len(copies) == 1 and not copies[0][2]:
                node, offset = copies[0][0], offset + copies[0][1]
            elif (read := self.loads.get(node)) and read[0] in self.objects and len(self._stores.get(read, ())) == 1:
                node = self._stores[read][0]
        return node, offset

    def stored_at(self, address: Address) -> list[int]:
        return self._stores.get(address, [])

    def has_computed_store(self, holder: int) -> bool:
        """Whether an object is written at an index that is only known at run time."""
        return any(stride and self.address(base)[0] == holder for _, base, _, stride in self.facts.stores)

    def read_from(self, node: int) -> Address | None:
        """The address that a word is loaded from."""
        read = self.loads.get(node) or self.loads.get(self.address(node)[0])
        return self.address(*read) if read else None

    def is_never_null(self, node: int) -> bool:
        origin = self.address(node)[0]
        return origin in self.objects or origin in self.symbols

    def are_one_pair(self, code: int, env: int) -> bool:
        """Whether two words are neighbours in memory, in one value or among the parameters."""
        first, second = self.read_from(code), self.read_from(env)
        if first and second and second == (first[0], first[1] + self.size):
            return True
        (code, moved), (env, shifted) = self.address(code), self.address(env)
        if moved or shifted:
            return False
        if code in self.symbols:
            return any(one.entry == self.symbols[code] and self.address(one.env)[0] == env for one in self.facts.pairs)
        return env == code + 1 and self.origins[code] == self.origins[env]
