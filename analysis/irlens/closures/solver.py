"""An inclusion-based points-to solver. It knows nodes, objects and their fields, and nothing of IR.

Two locations stand for all that is not seen. OPEN is whatever a module outside the program may supply through
an exported symbol. LOST is whatever came from code with unknown effects, and covers OPEN too.
"""

from collections import deque
from collections.abc import Callable, Iterable
from math import gcd
from typing import Any, NamedTuple

from irlens.closures.index import Checkpoint
from irlens.closures.summary import METHOD_SLOTS

OPEN, LOST = 0, 1
Locations = frozenset[int]
# A method of the solver, and what it needs besides the locations that are new at the watched node.
Watcher = tuple[Callable[[Locations, Any], None], Any]

# A node that would hold more than this holds LOST instead, which keeps the work near linear.
_MOST_DATA_LOCATIONS, _MOST_LOCATIONS, _MOST_BESIDE_LOST = 8, 128, 16
_NOTHING: Locations = frozenset()
_ONLY_OPEN = frozenset((OPEN,))


class Object:
    """`kind` is function, global, heap, stack, itab, thunk (a libffi closure), or a marker: method or unset.

    `key` says which one.
    """

    __slots__ = ("base", "constant", "escaped", "key", "kind", "read", "sealed", "size", "strided", "written")

    def __init__(self, kind: str, key: Any, size: int) -> None:
        self.kind, self.key, self.size = kind, key, size
        self.base = -1
        self.constant = False
        # An env is opaque to everything but its entry, so it does not escape with its funcval.
        self.sealed = False
        self.escaped: tuple[int, ...] = ()
        # The node of each field that is written, and that is read, by offset and stride.
        self.written: dict[tuple[int, int], int] = {}
        self.read: dict[tuple[int, int], int] = {}
        self.strided: tuple[tuple[int, int], ...] = ()


class Location(NamedTuple):
    object: Object
    offset: int
    stride: int


class Solver:
    def __init__(self, checkpoint: Checkpoint, word: int) -> None:
        self.checkpoint, self.word = checkpoint, word
        self.locations = [Location(Object("unseen", top, -1), 0, 0) for top in (OPEN, LOST)]
        # By node. Nodes 0 and 1 are sinks: what reaches one escapes to the top with the same number.
        self.holds = [_NOTHING, _NOTHING]
        self.edges: list[list[int] | None] = [None, None]
        self._watchers: list[list[Watcher] | None] = [None, None]
        # What the node's edges and watchers have been told. The node is in the queue if it holds more.
        self._told = [_NOTHING, _NOTHING]
        self._fields: dict[int, tuple[Object, int, int]] = {}
        # What a call's targets are read from, as opposed to data that only leads there.
        self._code = {OPEN, LOST}
        self._markers = {OPEN, LOST}
        self._numbers: dict[tuple[Object, int, int], int] = {}
        self._queue: deque[int] = deque()
        # Most nodes hold one of a few sets, so each is kept once.
        self._sets: dict[Locations, Locations] = {}
        self.tops = [_ONLY_OPEN, frozenset((LOST,))]
        self._escaped = [{OPEN, LOST}, {OPEN, LOST}]
        self._escaping: list[list[int]] = [[], []]

    def reserve(self, count: int) -> int:
        for table in (self.holds, self._told):
            table += [_NOTHING] * count
        self.edges += [None] * count
        self._watchers += [None] * count
        return len(self.holds) - count

    def new_object(self, kind: str, key: Any, size: int = -1) -> Object:
        made = Object(kind, key, size)
        made.base = len(self.locations)
        self.locations.append(Location(made, 0, 0))
        if kind in ("function", "itab", "thunk", "method", "unset"):
            self._code.add(made.base)
        if kind in ("method", "unset"):
            self._markers.add(made.base)
        return made

    def locate(self, object: Object, offset: int, stride: int = 0) -> int:
        if not stride and not 0 <= offset <= max(object.size, 4096) and object.kind != "function":
            stride = gcd(offset, 8)
        if stride:
            offset %= stride
        elif not offset:
            return object.base
        key = (object, offset, stride)
        if key not in self._numbers:
            self._numbers[key] = len(self.locations)
            self.locations.append(Location(*key))
        return self._numbers[key]

    def add(self, node: int, new: Locations) -> None:
        held = self.holds[node]
        if new <= held:
            return
        if node <= LOST:
            if not new <= self._escaped[node]:
                self._escaping[node] += sorted(new - self._escaped[node])
                self._escaped[node] |= new
            return
        if held:
            if LOST in held and new == _ONLY_OPEN:
                return
            if LOST in held or len(held) + len(new) > _MOST_DATA_LOCATIONS:
                new = self._thinned(held, new - held)
                if not new:
                    return
            new = held | new
            new = self._sets.setdefault(new, new)
        self.holds[node] = new
        if self._told[node] is held:
            self._queue.append(node)

    def _thinned(self, held: Locations, new: Locations) -> Locations:
        """Lets LOST stand for what a crowded node has no room for. A node that holds LOST takes no more data."""
        if len(held) + len(new) > (_MOST_BESIDE_LOST if LOST in held else _MOST_LOCATIONS):
            dropped = new - self._markers
        else:
            dropped = new - self._code
            if LOST not in held and len(held - self._code) + len(dropped) <= _MOST_DATA_LOCATIONS:
                return new
        if not dropped:
            return new
        self.add(LOST, dropped)
        return (new - dropped) | (self.tops[LOST] - held)

    def link(self, source: int, to: int) -> None:
        if edges := self.edges[source]:
            edges.append(to)
        else:
            self.edges[source] = [to]
        if told := self._told[source]:
            self.add(to, told)

    def watch(self, node: int, react: Callable[[Locations, Any], None], needs: Any) -> None:
        """Has `react` called with each location that the node comes to hold, perhaps more than once."""
        if watchers := self._watchers[node]:
            watchers.append((react, needs))
        else:
            self._watchers[node] = [(react, needs)]
        if told := self._told[node]:
            react(told, needs)

    def solve(self) -> None:
        queue, holds, told, edges, watchers = self._queue, self.holds, self._told, self.edges, self._watchers
        add, escaping = self.add, self._escaping
        while queue or any(escaping):
            self.checkpoint()
            # What the program itself shows goes first, so that it is in place before anything is lost.
            # OPEN goes last, since it need not go where LOST has.
            for top in () if queue else (LOST,) if escaping[LOST] else (OPEN,):
                while escaping[top]:
                    self._escape(escaping[top].pop(), top)
            for _ in range(min(len(queue), 500)):
                node = queue.popleft()
                held, before = holds[node], told[node]
                new, told[node] = held - before if before else held, held
                for to in edges[node] or ():
                    if not new <= holds[to]:
                        add(to, new)
                for react, needs in watchers[node] or ():
                    react(new, needs)
        # Only the results are asked for from here on.
        for table in (watchers, told, self._sets, self._numbers):
            table.clear()

    def shift(self, new: Locations, needs: tuple[int, int, int]) -> None:
        to, offset, stride = needs
        shifted = []
        for number in new:
            object, at, step = self.locations[number]
            shifted.append(number if number <= LOST else self.locate(object, at + offset, gcd(step, stride)))
        self.add(to, frozenset(shifted))

    def load(self, new: Locations, needs: tuple[int, int, int]) -> None:
        to, offset, stride = needs
        for number in new:
            object, at, step = self.locations[number]
            if number <= LOST:
                self.add(to, self.tops[number])
            elif offset >= METHOD_SLOTS and object.kind != "itab":
                self.load(frozenset((number,)), (to, offset - METHOD_SLOTS, stride))
            elif step or stride or not 0 <= object.size <= at + offset:
                self.link(self.field(object, at + offset, gcd(step, stride), reading=True), to)

    def store(self, new: Locations, needs: tuple[int, int, int]) -> None:
        source, offset, stride = needs
        for number in new:
            object, at, step = self.locations[number]
            if number <= LOST:
                self.link(source, number)
            elif not object.constant and (step or stride or not 0 <= object.size <= at + offset):
                self.link(source, self.field(object, at + offset, gcd(step, stride), reading=False))

    def field(self, object: Object, offset: int, stride: int, reading: bool) -> int:
        """A field has one node for its writers and one for its readers, so overlapping fields do not merge."""
        if (offset | stride) % self.word:
            # Memory is copied a word at a time, so a packed field counts as the word in which it starts.
            offset, stride = offset - offset % self.word, self.word if stride % self.word else stride
        key = (offset % stride if stride else offset, stride)
        own, opposite = (object.read, object.written) if reading else (object.written, object.read)
        node = own.get(key)
        if node is None:
            if reading and not own:
                self.initialise(object)
            node = own[key] = self.reserve(1)
            self._fields[node] = (object, *key)
            if stride:
                object.strided += (key,) * (key not in opposite)
            for at, step in list(opposite) if stride else (key, *object.strided):
                other, period = opposite.get((at, step)), gcd(step, stride)
                if other is None:
                    continue
                if (at - offset) % period == 0 and max(at, offset) < METHOD_SLOTS if period else at == offset:
                    self.link(*((other, node) if reading else (node, other)))
            for top in object.escaped:
                self._expose(object, [node] if reading else [], [] if reading else [node], top)
        return node

    def _escape(self, number: int, top: int) -> None:
        object = self.locations[number].object
        if top not in object.escaped and not object.sealed:
            object.escaped += (top,)
            self._expose(object, object.read.values(), object.written.values(), top)
            self.on_escape(object, top)

    def _expose(self, object: Object, read: Iterable[int], written: Iterable[int], top: int) -> None:
        for node in () if object.constant else read:
            self.add(node, self.tops[top])
        for node in written:
            self.link(node, top)

    def initialise(self, object: Object) -> None:
        """Gives an object its first contents. Called once, before it is first read."""

    def on_escape(self, object: Object, top: int) -> None:
        """Called when code that is not seen gets an object's address."""

    def at(self, node: int) -> Locations:
        return self.holds[node]

    def field_at(self, node: int) -> Location:
        return Location(*self._fields[node])
