"""Collects the constraints of one function's summary."""

from math import gcd

from irlens.closures.go_words import Followed
from irlens.closures.summary import Call, Field, Move, Pair, Term
from irlens.syntax.types import Type

Words = tuple[Term, ...]

# Words that hold no address. They differ only in what they say about an env.
NULL: Term = (0, 0, 0)
UNSET: Term = (0, 1, 0)
DATA: Term = (0, 2, 0)

_MOST_COPIED_WORDS = 32


class Recorder:
    """`at` is the index of the instruction being read, which becomes the origin of each new node."""

    def __init__(self, word: int) -> None:
        self.word = word
        self.at = -1
        self.allocations = 0
        self.origins = [-1]
        self.addresses: dict[str, Term] = {}
        self.objects: dict[int, tuple[str, int]] = {}
        self.copies: list[Move] = []
        self.loads: list[Move] = []
        self.stores: list[Move] = []
        self.itabs: list[tuple[int, int, int]] = []
        self.escapes: list[int] = []
        self.unknowns: list[int] = []
        self.calls: list[Call] = []
        # The site, symbol and second word of each pair, and whether it is loose.
        self._pairs: list[tuple[int, str, Term, bool]] = []
        self._possible_pairs: list[tuple[int, str, Term, bool]] = []
        self._names: dict[int, str] = {}
        # What each store put at a node and offset: its words, their type, and its instruction.
        self.written: dict[int, dict[int, tuple[Words, Type, int]]] = {}
        # Nodes that are used as values, and not only as the address of a load or a store.
        self.shared: set[int] = set()
        # Objects that may be written in some way that `written` does not show.
        self.filled: set[int] = set()
        self.zeroed: set[int] = set()
        # Nodes that may point into this frame.
        self.in_frame: set[int] = set()

    def fresh(self) -> int:
        self.origins.append(self.at)
        return len(self.origins) - 1

    def fresh_words(self, words: Followed) -> Words:
        return tuple([(self.fresh(), 0, 0) if word else DATA for word in words])

    def address(self, name: str) -> Term:
        term = self.addresses.get(name)
        if term is None:
            term = self.addresses[name] = (self.fresh(), 0, 0)
            self._names[term[0]] = name
        return term

    def new_object(self, kind: str, size: int | None = None) -> Term:
        node = self.fresh()
        self.objects[node] = kind, -1 if size is None else size
        return node, 0, 0

    def node(self, term: Term) -> int:
        """A node that holds exactly the term's value."""
        if term[0] and (term[1] or term[2]):
            return self.merge(term)[0]
        self.shared.add(term[0])
        return term[0]

    def copy(self, node: int, term: Term) -> None:
        if term[0]:
            self.shared.add(term[0])
            self.copies.append((node, *term))

    def merge(self, *terms: Term) -> Term:
        """A new word that may be any of the terms."""
        node = self.fresh()
        for term in terms:
            self.copy(node, term)
        return node, 0, 0

    def load(self, address: Term, offset: int = 0, stride: int = 0) -> Term:
        if not address[0]:
            return DATA
        node = self.fresh()
        self.loads.append((node, *(moved(address, offset, stride) if offset or stride else address)))
        return node, 0, 0

    def store(self, address: Term, term: Term, offset: int = 0, stride: int = 0) -> None:
        if term[0] and address[0]:
            self.stores.append((self.node(term), *(moved(address, offset, stride) if offset or stride else address)))
        elif term[0]:
            self.escapes.append(self.node(term))

    def load_all(self, address: Term, words: Followed) -> Words:
        return tuple([self.load(address, word.offset, word.stride) if word else DATA for word in words])

    def store_all(self, address: Term, terms: Words, words: Followed) -> None:
        for term, word in zip(terms, words):
            if word and term[0]:
                self.store(address, term, word.offset, word.stride)

    def copy_memory(self, to: Term, source: Term, size: int | None, stride: int = 0) -> None:
        """Copies `size` bytes, at every multiple of `stride`."""
        self.filled.add(to[0])
        if size is None or size > _MOST_COPIED_WORDS * self.word:
            size = stride = self.word
        for offset in range(0, size - self.word + 1 if stride else size, self.word):
            self.store(to, self.load(source, offset, stride), offset, stride)

    def unknown(self) -> Term:
        self.unknowns.append(self.fresh())
        return self.unknowns[-1], 0, 0

    def escape(self, *terms: Term) -> None:
        self.escapes += [self.node(term) for term in terms if term[0]]

    def pair(self, code: Term, env: Term, loose: bool = False) -> None:
        if code[0] in self._names and not code[1]:
            self._pairs.append((self.fresh(), self._names[code[0]], env, loose))

    def context_first_pair(self, env: Term, code: Term) -> None:
        if code[0] in self._names and not code[1] and (env[0] in self.objects or env == NULL):
            self._possible_pairs.append((self.fresh(), self._names[code[0]], env, False))

    def null_after(self, code: Term) -> None:
        if code[0] in self._names and not code[1]:
            self._possible_pairs.append((self.fresh(), self._names[code[0]], NULL, True))

    def paired_envs(self) -> set[int]:
        return {env[0] for _, _, env, _ in (*self._pairs, *self._possible_pairs)}

    def possible_pairs(self) -> tuple[Pair, ...]:
        return tuple([self._described(*pair)._replace(code_first=pair[3]) for pair in self._possible_pairs])

    def pairs(self) -> tuple[Pair, ...]:
        """The pairs, once every store is known."""
        go_records = {call.arguments[0] for call in self.calls if call.form == "go"}
        for base, stored in self.written.items():
            for offset, (words, _, self.at) in stored.items() if len(stored) > 1 and base not in go_records else ():
                beside = stored.get(offset + self.word)
                if beside and len(words) == len(beside[0]) == 1 and beside[1].kind == "ptr":
                    self.pair(words[0], beside[0][0], loose=True)
        return tuple([self._described(*pair) for pair in self._pairs])

    def _described(self, site: int, entry: str, env: Term, loose: bool) -> Pair:
        if env in (NULL, UNSET):
            return Pair(site, entry, 0, "null" if env == NULL else "unset", loose)
        if env[0] not in self.objects or env[1] or env[2]:
            return Pair(site, entry, self.node(env), "global" if env[0] in self._names else "value", loose)
        kind, size = self.objects[env[0]]
        fields = [
            Field(offset, type, self._cell_size(words))
            for offset, (words, type, _) in self.written.get(env[0], {}).items()
        ]
        return Pair(site, entry, env[0], kind, loose, size, tuple(fields), env[0] not in self.filled)

    def _cell_size(self, words: Words) -> int:
        is_cell = len(words) == 1 and words[0][0] in self.objects and not words[0][1]
        return self.objects[words[0][0]][1] if is_cell else -1


def moved(term: Term, offset: int, stride: int = 0) -> Term:
    if not term[0]:
        return DATA
    return term[0], term[1] + offset, gcd(term[2], stride) if stride else term[2]
