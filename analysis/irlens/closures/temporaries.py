"""What was just stored in the frame. C ABI lowering passes every small aggregate through a slot of its own."""

from irlens.closures.go_words import Followed
from irlens.closures.recorder import DATA, Words
from irlens.closures.summary import Term
from irlens.program.layout import Word


class Temporaries:
    """Holds only within a block, and until anything else may write to memory."""

    def __init__(self, word: int) -> None:
        self._word = word
        self._slots: dict[int, dict[int, Term]] = {}
        self.forget = self._slots.clear

    def write(self, address: Term, size: int, terms: Words, places: tuple[Word, ...]) -> None:
        node, start, _ = address
        slot = self._slots.setdefault(node, {})
        for offset in [offset for offset in slot if start - self._word < offset < start + size]:
            del slot[offset]
        for term, place in zip(terms, places):
            if not place.stride:
                slot[start + place.offset] = term

    def read(self, address: Term, words: Followed) -> Words | None:
        slot, start = self._slots.get(address[0]), address[1]
        if slot is None or address[2]:
            return None
        found = []
        for word in words:
            term = DATA if word is None else None if word.stride else slot.get(start + word.offset)
            if term is None:
                return None
            found.append(term)
        return tuple(found)
