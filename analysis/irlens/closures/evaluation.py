"""Follows addresses through the instructions of one function that are not calls."""

from bisect import bisect_left
from collections.abc import Callable
from math import gcd
from typing import Any

from irlens.closures import llgo
from irlens.closures.go_words import Followed, followed_words
from irlens.closures.initialisers import is_pair_constant, placed_parts, symbol_in
from irlens.closures.pieces import piece_offsets, sources_of
from irlens.closures.recorder import DATA, NULL, UNSET, Recorder, Words, moved
from irlens.closures.summary import METHOD_SLOTS, Term
from irlens.closures.temporaries import Temporaries
from irlens.program.layout import Layout, Word
from irlens.syntax.code import Code, Statement
from irlens.syntax.keywords import BINARY, CASTS
from irlens.syntax.shapes import Shape, Value
from irlens.syntax.types import Type

# How to read one shape: a method, and what it needs to know of the layout. It is worked out once.
Plan = tuple[Callable[[Any, Statement, Any], None] | None, Any]

_FILLERS = {"null": NULL, "zero": NULL, "undef": UNSET}


class Evaluator(Recorder):
    """Gives each local value one Term for each of its words."""

    def __init__(self, code: Code, layout: Layout) -> None:
        super().__init__(layout.word)
        self.code, self.layout = code, layout
        self.values: dict[str, Words] = {}
        self.results = tuple([term[0] for term in self.fresh_words(followed_words(code.header.shape.type, layout))])
        self.unfolded = self.unread = False
        # Set from taking an interface's receiver until its method is loaded.
        self.awaits_method = False
        self.temporaries = Temporaries(self.word)
        self._slots: set[int] = set()
        self._phis: list[Statement] = []
        self._piece_stores: list[Statement] = []
        self._pieces_leaving: list[tuple[Statement, Value]] = []
        # Whether any value may be part of an address. In Go only a byte may.
        self._is_untyped = not (code.blocks and llgo.is_front_end_block(code.blocks[0].name))

    def words(self, statement: Statement, value: Value) -> Words:
        if value.kind == "local":
            return self.values.get(statement.names[value.hole]) or (DATA,) * len(self.layout.words(value.type))
        if value.kind == "global":
            return (self.address(statement.names[value.hole]),)
        words = self.layout.words(value.type)
        if value.kind not in ("aggregate", "expression") or llgo.is_string(value.type):
            return (_FILLERS.get(value.kind, DATA),) * len(words)
        found = [DATA] * len(words)
        for offset, part in placed_parts(value, self.layout):
            if part.kind == "aggregate":
                self._constant_pair(statement, part, found, words, offset)
            elif words and (symbol := symbol_in(part, self.layout)):
                at = _word_at(words, offset)
                term = moved(self.address(statement.names[symbol[0]]), symbol[1])
                found[at] = self.merge(found[at], term) if words[at].stride else term
            elif words and part.word == "inttoptr":
                found[_word_at(words, offset)] = self.unknown()
        return tuple(found)

    def _constant_pair(self, at: Statement, pair: Value, found: Any, words: tuple[Word, ...], offset: int) -> None:
        """Notes a null or unset half, and the pair itself unless it is yet to be completed."""
        if not self.layout.is_pair(pair.type) or [half.type.kind for half in pair.parts] != ["ptr", "ptr"]:
            return
        for index, half in enumerate(pair.parts):
            if half.kind in _FILLERS and not words[position := _word_at(words, offset + index * self.word)].stride:
                found[position] = _FILLERS[half.kind]
        if is_pair_constant(pair, self.layout) and not (at.opcode == "insertvalue" and pair is at.shape.operands[0]):
            self.pair(self.words(at, pair.parts[0])[0], self.words(at, pair.parts[1])[0])
        elif [half.kind for half in pair.parts] == ["null", "global"]:
            self.context_first_pair(NULL, self.words(at, pair.parts[1])[0])

    def leaving(self, statement: Statement, value: Value) -> Words:
        """A value that is stored, passed or returned. Half of a pair that was never set is marked as such."""
        words = self.words(statement, value)
        if len(words) == 2 and UNSET in words and words != (UNSET, UNSET) and self.layout.is_pair(value.type):
            return tuple([self.new_object("unset") if word == UNSET else word for word in words])
        return words

    def plan(self, shape: Shape) -> Plan:
        layout, opcode, operands = self.layout, shape.opcode, shape.operands
        if opcode == "getelementptr":
            return Evaluator._displace, layout.displacement(shape.source, operands[1:])
        if opcode == "alloca":
            count = operands[0].number if operands else 1
            return Evaluator._allocate, None if count is None else count * layout.size(shape.source)
        if opcode in ("load", "store"):
            type = shape.type if opcode == "load" else operands[0].type
            words = followed_words(type, layout)
            if opcode == "store" and piece_offsets(type, layout) and operands[0].kind in ("local", "expression"):
                return Evaluator._store_piece, words
            return Evaluator._store if opcode == "store" else Evaluator._load if any(words) else None, words
        if opcode == "ret":
            return Evaluator._return if operands else None, self.with_pieces(shape)
        if opcode in ("resume", "unknown"):
            return Evaluator._opaque, 0
        words = followed_words(layout.type_of(shape), layout)
        count = len(words) * any(words)
        if opcode == "phi" and count:
            return Evaluator._phi, words
        if opcode in ("extractvalue", "insertvalue") and count:
            method = Evaluator._extract if opcode == "extractvalue" else Evaluator._insert
            return method, _member_words(layout, operands[0].type, shape.indices)
        return _OTHERS.get(opcode, Evaluator._opaque) if count else _WRITERS.get(opcode), count

    def _displace(self, one: Statement, step: tuple[int, int]) -> None:
        bases = self.words(one, one.shape.operands[0])
        if step == (0, 0):
            self.unfolded = True
            self.values[one.result] = bases
        elif one.shape.type.kind == "vector":
            self._compute(one, len(self.layout.words(one.shape.type)))
        elif bases and bases[0][0]:
            self.values[one.result] = (moved(bases[0], *step),)
        else:
            self._opaque(one, 1)

    def _allocate(self, one: Statement, size: int | None) -> None:
        self.values[one.result] = (made := self.new_object("stack", size),)
        self.in_frame.add(made[0])
        self._slots.add(made[0])

    def _load(self, one: Statement, words: Followed) -> None:
        address = (self.words(one, one.shape.operands[0]) or (DATA,))[0]
        if address[0] in self._slots and not one.shape.flags and (just_stored := self.temporaries.read(address, words)):
            self.values[one.result] = just_stored
            return
        loaded = self.load_all(address, words)
        if (
            self.awaits_method
            and address[0]
            and len(words) == 1
            and address[1] >= llgo.ITAB_FIRST_METHOD_WORD * self.word
        ):
            self.awaits_method = False
            self.loads[-1] = (*self.loads[-1][:2], address[1] + METHOD_SLOTS, 0)
            loaded = (self.merge(loaded[0], self.new_object("method")),)
        elif address[0] in self.in_frame and address[0] not in self.filled:
            self._reload(one, address, loaded)
        self.values[one.result] = loaded

    def _reload(self, one: Statement, address: Term, loaded: Words) -> None:
        """An address in the frame is still one when it is read back from the slot that it was just put in."""
        stored, _, index = self.written.get(address[0], {}).get(address[1]) or ((), None, 0)
        for before, after in zip(stored, loaded):
            if before[0] in self.in_frame and index >= self.code.block_of(one).first:
                self.in_frame.add(after[0])

    def _store(self, one: Statement, words: Followed) -> None:
        value, where = one.shape.operands[:2]
        address, stored = (self.words(one, where) or (DATA,))[0], self.leaving(one, value)
        self.write(address, stored, value.type, words)
        if stored == (NULL,) and value.kind == "local":
            # Checks find a constant null in the text, but this one only as a store.
            self.store(address, self.merge())
        if len(stored) == 1:
            # Whatever reads the address back may write through it.
            self.filled.add(stored[0][0])
        if address[2]:
            self.filled.add(address[0])
        elif address[0]:
            self.written.setdefault(address[0], {})[address[1]] = stored, value.type, one.index

    def write(self, address: Term, terms: Words, type: Type, words: Followed) -> None:
        self.store_all(address, terms, words)
        if self._is_untyped or address[2] or address[0] not in self._slots:
            self.temporaries.forget()
        else:
            self.temporaries.write(address, self.layout.size(type), terms, self.layout.words(type))

    def drop_dead_slots(self) -> None:
        """Leaves out each slot of the frame that nothing reads, now that loads have been answered from stores."""
        dead = self._slots - self.shared
        if dead := dead and dead.difference([load[1] for load in self.loads], self.paired_envs()):
            self.stores = [store for store in self.stores if store[1] not in dead]
            self.objects = {node: described for node, described in self.objects.items() if node not in dead}

    def _store_piece(self, one: Statement, words: Followed) -> None:
        self._store(one, words)
        if self._may_carry(one.shape.operands[0]):
            self._piece_stores.append(one)

    def _may_carry(self, value: Value) -> bool:
        return self._is_untyped or value.type.text == "i8"

    def with_pieces(self, shape: Shape) -> tuple[Value, ...]:
        return tuple([value for value in shape.operands if piece_offsets(value.type, self.layout)])

    def hand_over(self, one: Statement, values: tuple[Value, ...]) -> None:
        """Flow does not follow a piece to another function, so its address escapes."""
        for value in values:
            if self._may_carry(value):
                self._pieces_leaving.append((one, value))

    def _carried(self, one: Statement, value: Value, arrives: bool = True) -> list[Term]:
        """The addresses that a value may be made of, although it was not a word all the way."""
        terms: list[Term] = []
        for source in sources_of(self.code, self.layout, one, value):
            if source is None:
                terms += [self.unknown()] * arrives
            elif isinstance(source, Statement):
                address = (self.words(source, source.shape.operands[0]) or (DATA,))[0]
                terms += [self.load(address, offset) for offset in piece_offsets(source.shape.type, self.layout)]
            elif symbol := source[1].kind == "expression" and symbol_in(source[1], self.layout):
                terms.append(moved(self.address(source[0].names[symbol[0]]), symbol[1]))
            else:
                terms += self.words(*source)
        return [term for term in terms if term[0]]

    def close_pieces(self) -> None:
        for one in self._piece_stores:
            self.at, (value, where) = one.index, one.shape.operands[:2]
            if terms := self._carried(one, value):
                address, term = (self.words(one, where) or (DATA,))[0], self.merge(*terms) if terms[1:] else terms[0]
                for offset in piece_offsets(value.type, self.layout):
                    self.store(address, term, offset)
        for one, value in self._pieces_leaving:
            self.at = one.index
            self.escape(*self._carried(one, value, arrives=False))

    def _extract(self, one: Statement, member: tuple[tuple[int, ...], bool]) -> None:
        if whole := self.words(one, one.shape.operands[0]):
            self.values[one.result] = tuple([whole[at] if at < len(whole) else DATA for at in member[0]])

    def _insert(self, one: Statement, member: tuple[tuple[int, ...], bool]) -> None:
        base, added = one.shape.operands
        whole, (positions, collapsed) = list(self.words(one, base)), member
        for at, term in zip(positions, self.leaving(one, added)):
            if at < len(whole):
                whole[at] = self.merge(whole[at], term) if collapsed else term
        self.values[one.result] = tuple(whole)
        complete = len(whole) == 2 and UNSET not in whole
        if complete and self.layout.is_pair(base.type) and not llgo.is_interface(base.type):
            self.pair(whole[0], whole[1])
            self.context_first_pair(whole[0], whole[1])

    def _phi(self, one: Statement, words: Followed) -> None:
        self.values[one.result] = self.fresh_words(words)
        self._phis.append(one)
        for value in one.shape.operands if self.in_frame and one.shape.type.kind == "ptr" else ():
            if (self.values.get(one.local_name(value)) or (DATA,))[0][0] in self.in_frame:
                self.in_frame.add(self.values[one.result][0][0])

    def close_phis(self) -> None:
        for phi in self._phis:
            self.at, own = phi.index, self.values[phi.result]
            for position, incoming in enumerate(zip(*[self.leaving(phi, value) for value in phi.shape.operands])):
                node = own[min(position, len(own) - 1)][0]
                # A pointer that steps on from itself walks an array.
                step = gcd(*[gcd(term[1], term[2]) for term in incoming if term[0] == node])
                for term in incoming if node else ():
                    if term[0] != node:
                        self.copy(node, moved(term, 0, step))

    def _select(self, one: Statement, count: int) -> None:
        choices = [self.leaving(one, value) for value in one.shape.operands[1:]]
        merged = self.values[one.result] = tuple([self.merge(*terms) for terms in zip(*choices)])
        for term, *terms in zip(merged, *choices):
            if any(choice[0] in self.in_frame for choice in terms):
                self.in_frame.add(term[0])

    def _cast(self, one: Statement, count: int) -> None:
        words = self.words(one, value := one.shape.operands[0])
        is_whole = bool(words) and bool(words[0][0]) and words[0][2] != 1
        if not words and self._is_untyped and one.opcode != "sext" and (terms := self._carried(one, value)):
            words = (self.merge(*terms),) * count
        if one.opcode == "inttoptr" and not is_whole:
            words = (self.merge(*words, self.unknown()),)
        self.values[one.result] = (*words, *[DATA] * count)[:count]

    def _compute(self, one: Statement, count: int) -> None:
        operands = one.shape.operands
        terms = [term for value in operands for term in self.words(one, value) if term[0]]
        step = operands[-1].number if one.opcode in ("add", "sub") else None
        if step is None and one.opcode == "add":
            step = operands[0].number
        if len(terms) == 1 and step is not None:
            self.values[one.result] = (moved(terms[0], step if one.opcode == "add" else -step),) * count
        elif terms:
            self.values[one.result] = (self.merge(*[moved(term, 0, 1) for term in terms]),) * count

    def _shuffle(self, one: Statement, count: int) -> None:
        terms = [term for value in one.shape.operands for term in self.words(one, value)]
        self.values[one.result] = (self.merge(*terms),) * count

    def _exchange(self, one: Statement, count: int) -> None:
        address, stored = self.words(one, one.shape.operands[0]), self.words(one, one.shape.operands[-1])
        where, words = (address or (DATA,))[0], self.layout.words(one.shape.operands[-1].type)
        old = self.load_all(where, words)
        self.temporaries.forget()
        self.values[one.result] = (*old, *[DATA] * count)[:count]
        self.filled.add(where[0])
        self.store_all(where, stored, words)
        if one.opcode == "atomicrmw" and "xchg" not in one.shape.flags:
            self.store_all(where, tuple([moved(term, 0, 1) for term in old]), words)

    def _overwrite(self, one: Statement, _: int) -> None:
        self.temporaries.forget()

    def _return(self, one: Statement, pieces: tuple[Value, ...]) -> None:
        self.hand_over(one, pieces)
        for node, term in zip(self.results, self.leaving(one, one.shape.operands[0])):
            if node:
                self.copy(node, term)

    def _opaque(self, one: Statement, count: int) -> None:
        self.temporaries.forget()
        self.unread = self.unread or bool(one.shape.error)
        for value in one.shape.operands:
            self.escape(*self.words(one, value))
        self.values[one.result] = (self.unknown(),) * max(count, 1)


def _word_at(words: tuple[Word, ...], offset: int) -> int:
    """The position of the word that covers an offset."""
    at = bisect_left(words, offset, key=lambda word: word.offset)
    if at < len(words) and words[at].offset == offset:
        return at
    strided = (
        at for at in reversed(range(at)) if words[at].stride and (offset - words[at].offset) % words[at].stride == 0
    )
    return next(strided, 0)


def _member_words(layout: Layout, type: Type, indices: tuple[int, ...]) -> tuple[tuple[int, ...], bool]:
    """Where a member's words are among the whole's, and whether they stand for other members too."""
    member, offset = layout.member(type, indices)
    words = layout.words(type)
    positions = tuple([_word_at(words, offset + word.offset) for word in layout.words(member)])
    return positions, any(words[at].stride for at in positions)


_OTHERS: dict[str, Callable[[Evaluator, Statement, int], None]] = {
    **dict.fromkeys(BINARY, Evaluator._compute),
    **dict.fromkeys((*CASTS, "freeze"), Evaluator._cast),
    **dict.fromkeys(("extractelement", "insertelement", "shufflevector"), Evaluator._shuffle),
    **dict.fromkeys(("cmpxchg", "atomicrmw"), Evaluator._exchange),
    "select": Evaluator._select,
}
_WRITERS = dict.fromkeys(("atomicrmw", "cmpxchg", "va_arg", "fence"), Evaluator._overwrite)
