"""Whole-program flow: links the summaries of every function, and solves them."""

from bisect import bisect_right
from collections.abc import Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple
from weakref import proxy

from irlens.closures import descriptors, llgo
from irlens.closures.index import Checkpoint, Index
from irlens.closures.models import model_of
from irlens.closures.solver import LOST, OPEN, Location, Locations, Object, Solver
from irlens.closures.summary import METHOD_SLOTS, Call, Facts
from irlens.lazy import lazy
from irlens.program.abi import essence
from irlens.program.program import Program, Symbol
from irlens.syntax.keywords import LOCAL_LINKAGES
from irlens.tables.slots import Table
from irlens.tables.steps import Steps

_SYMBOL = itemgetter(1)


class Site(NamedTuple):
    """A node of one function. The symbol is that of the copy which holds it."""

    function: Symbol
    node: int


class _Instance(NamedTuple):
    """A function whose nodes start at `base`."""

    base: int
    facts: Facts


class Flow(Solver):
    def __init__(self, program: Program, indexes: Sequence[Index], checkpoint: Checkpoint) -> None:
        super().__init__(checkpoint, indexes[0].layout.word if indexes else 8)
        self.program, self.indexes = program, indexes
        self.instances: dict[Symbol, _Instance] = {}
        self.objects: dict[Symbol, Object | None] = {}
        # The nodes at which each function's address enters the program.
        self.sources: dict[object, list[int]] = {}
        self.table = Table(program)
        # With no cycle, a flow is freed as soon as a newer one replaces it.
        itself = proxy(self)
        self.steps = Steps(self.table, itself, partial(Flow.object_of, itself), self.sources)
        self._sealed: set[Symbol] = set()
        self._itabs: dict[tuple[Object, Object], Object] = {}
        self._methods: dict[Symbol, dict[str, Symbol]] = {}
        self._boxed: set[Symbol] = set()
        self._walked = [[set[str]() for _ in indexes] for _ in (OPEN, LOST)]
        for number, index in enumerate(indexes):
            for name, facts in index.facts.items():
                if not facts.forwards and self._has_body(number, name):
                    self.instances[Symbol(number, name)] = _Instance(self.reserve(facts.nodes), facts)
        self._order, self._bases = list(self.instances), [one.base for one in self.instances.values()]
        self._end = len(self.holds)
        made = [self._instantiate(symbol, instance) for symbol, instance in self.instances.items()]
        for (symbol, instance), objects in zip(self.instances.items(), made):
            self._seal(symbol, instance, objects)
        for symbol, instance in self.instances.items():
            self._connect(symbol, instance)
        self._open_exports()
        self.solve()

    def _has_body(self, number: int, name: str) -> bool:
        item = self.program.modules[number].find("@", name)
        return item is not None and item.kind == "define"

    def facts(self, symbol: Symbol) -> Facts | None:
        summary = self.indexes[symbol.module].functions.get(symbol.name)
        return summary.facts if summary else None

    def forwarded(self, stub: Symbol) -> Symbol | None:
        """The function that a stub calls, if that is all that it does."""
        facts = self.facts(stub)
        return self.program.resolve(stub.module, facts.direct[0][0]) if facts and facts.forwards else None

    def unaliased(self, symbol: Symbol) -> Symbol:
        seen = {symbol}
        while (contents := self.indexes[symbol.module].globals.get(symbol.name)) and contents.alias:
            if len(contents.pointers) != 1 or contents.pointers[0][2]:
                break
            symbol = self.program.resolve(symbol.module, contents.pointers[0][1])
            if symbol in seen:
                break
            seen.add(symbol)
        return symbol

    def object_of(self, symbol: Symbol) -> Object | None:
        """None for constant data with no address in it, which can lead to no code."""
        if symbol not in self.objects:
            self.objects[symbol] = None
            contents, item = self.indexes[symbol.module].globals.get(symbol.name), self.program.item(symbol)
            if (aliasee := self.unaliased(symbol)) != symbol:
                self.objects[symbol] = self.object_of(aliasee)
            elif item and symbol.name in self.indexes[symbol.module].facts:
                self.objects[symbol] = self.new_object("function", symbol)
            elif item and contents and (contents.pointers or not contents.constant):
                made = self.objects[symbol] = self.new_object("global", symbol)
                made.constant = contents.constant
                if not item.is_definition or contents.alias or contents.resolved:
                    self.add(LOST, frozenset((made.base,)))
        return self.objects[symbol]

    def _seed(self, node: int, symbol: Symbol, offset: int = 0) -> None:
        if object := self.object_of(symbol):
            number = self.steps.locate(object, offset) if offset else object.base
            self.add(node, frozenset((number,)))
            if object.kind == "function":
                self.sources.setdefault(self.locations[number].object.key, []).append(node)

    def _instantiate(self, symbol: Symbol, instance: _Instance) -> dict[int, Object]:
        self.checkpoint()
        base, facts = instance
        link, watch, load, store = self.link, self.watch, self.load, self.store
        for node, source, offset, stride in facts.copies:
            if not offset and not stride:
                link(base + source, base + node)
            elif self.table:
                watch(base + source, self.steps.shift, (base + source, base + node, offset, stride))
            else:
                watch(base + source, self.shift, (base + node, offset, stride))
        for node, address, offset, stride in facts.loads:
            watch(base + address, load, (base + node, offset, stride))
        for node, address, offset, stride in facts.stores:
            watch(base + address, store, (base + node, offset, stride))
        for node, interface, type in facts.itabs:
            for watched in (interface, type):
                watch(base + watched, self._make_itabs, (base + node, base + interface, base + type))
        for node in facts.escapes:
            link(base + node, LOST)
        for node in facts.unknowns:
            self.add(base + node, self.tops[LOST])
        for node, name in facts.addresses:
            self._seed(base + node, self.program.resolve(symbol.module, name))
        objects = {node: self.new_object(kind, Site(symbol, node), size) for node, kind, size in facts.objects}
        for node, object in objects.items():
            self.add(base + node, frozenset((object.base,)))
        return objects

    def _seal(self, symbol: Symbol, instance: _Instance, objects: dict[int, Object]) -> None:
        """Hands each closure's env straight to its entry, so that closures called from one place stay apart."""
        for pair in instance.facts.pairs:
            if pair.env and llgo.is_unnameable(pair.entry) and (pair.env in objects or not pair.loose):
                entry = self.program.resolve(symbol.module, pair.entry)
                if (body := self.instances.get(entry)) and body.facts.env:
                    self.link(instance.base + pair.env, body.base + body.facts.env)
                    if pair.env in objects and pair.fields and not instance.facts.optimised:
                        objects[pair.env].sealed = True
                        self._sealed.add(entry)

    def _connect(self, symbol: Symbol, instance: _Instance) -> None:
        base, facts = instance
        for call in facts.calls:
            if call.callee:
                self._bind(base, call, self.unaliased(self.program.resolve(symbol.module, call.callee)))
            else:
                self.watch(base + call.code, self._dispatch, (base, call, symbol.module))
        chosen = self.instances.get(self.program.resolve(*symbol))
        if chosen and chosen is not instance:
            # The linker may keep any copy of a mergeable function.
            for ours, theirs in zip((facts.env, *facts.parameters), (chosen.facts.env, *chosen.facts.parameters)):
                if ours and theirs:
                    self.link(chosen.base + theirs, base + ours)
            for ours, theirs in zip(facts.results, chosen.facts.results):
                if ours and theirs:
                    self.link(base + ours, chosen.base + theirs)

    def _open_exports(self) -> None:
        for number, module in enumerate(self.program.modules):
            index, table, exported = self.indexes[number], module.table("@"), []
            names = [name for name, one in index.globals.items() if one.pointers or not one.constant]
            names += [name for name in index.facts if (number, name) in self.instances and not llgo.is_unnameable(name)]
            for name in names:
                if module.items[table[name]].linkage in LOCAL_LINKAGES:
                    continue
                if name in index.facts and model_of(name):
                    # Its callers follow the model, so its own body sees none of their arguments.
                    self._release(number, [name], LOST)
                elif not self.program.closed or name == "main" or name.startswith("llvm."):
                    exported.append(name)
            self._release(number, exported, OPEN)

    def _release(self, number: int, names: list[str], top: int) -> None:
        """Lets symbols escape. Constant tables are only walked: most are descriptors that nothing here reads."""
        index, walked = self.indexes[number], self._walked[top][number]
        fresh = set(names) - walked
        while fresh:
            walked |= fresh
            inner: set[str] = set()
            for name in sorted(fresh):
                contents, facts = index.globals.get(name), index.facts.get(name)
                if contents and contents.constant:
                    inner.update(map(_SYMBOL, contents.pointers))
                elif facts and facts.forwards:
                    inner.add(facts.direct[0][0])
                else:
                    symbol = self.program.resolve(number, name)
                    is_known = symbol in self.instances or name in self.indexes[symbol.module].globals
                    if is_known and (object := self.object_of(symbol)):
                        self.add(top, frozenset((object.base,)))
            fresh = inner - walked

    def fits(self, call: Call, module: int, target: Symbol) -> bool:
        """Whether a call passes what a target takes, at the level of machine words."""
        facts = self.facts(target)
        if facts is None:
            return False
        theirs = essence(facts.signature, self.indexes[target.module].layout)
        return essence(call.signature, self.indexes[module].layout) == theirs

    def is_displaced(self, location: Location) -> bool:
        """Whether a location is not its object's start, nor another table slot of the same function."""
        return bool(location.offset or location.stride) and not self.steps.is_duplicate(location)

    def _dispatch(self, new: Locations, needs: tuple[int, Call, int]) -> None:
        base, call, module = needs
        for number in new:
            object = self.locations[number].object
            if number <= LOST:
                self._call_unseen(base, call, number)
            elif object.kind in ("method", "unset"):
                continue
            elif object.kind != "function" or self.is_displaced(self.locations[number]):
                self._call_unseen(base, call, LOST)
                # A tagged address, or an offset from a table, still leads to a function, which gets these arguments.
                if object.kind == "function" or (object.constant and not self.indexes[module].is_llgo):
                    self.add(LOST, frozenset((number,)))
            # Go's types rule out a target that does not fit, but C's do not.
            elif not self.indexes[module].is_llgo or call.form == "go" or self.fits(call, module, object.key):
                self._bind(base, call, object.key)

    def _call_unseen(self, base: int, call: Call, top: int) -> None:
        for node in (call.env, *call.arguments):
            if node:
                self.link(base + node, top)
        for node in filter(None, call.results):
            self.add(base + node, self.tops[top])

    def _bind(self, base: int, call: Call, target: Symbol) -> None:
        arguments = call.arguments
        if target not in self.instances and (real := self.forwarded(target)):
            at = call.signature.env_index
            target, arguments = real, arguments if call.signature.hidden else arguments[:at] + arguments[at + 1 :]
        callee = self.instances.get(target)
        if callee is None:
            self._call_unseen(base, call, LOST)
            return
        start, facts = callee
        sealed = facts.env if not call.callee and target in self._sealed else 0
        hidden = [(call.env, facts.env)] if facts.signature.hidden else []
        for argument, parameter in (*zip(arguments, facts.parameters), *hidden):
            if not (argument and parameter):
                continue
            if parameter == sealed:
                self.watch(base + argument, self._pass_unsealed, start + parameter)
            else:
                self.link(base + argument, start + parameter)
        for argument in arguments[len(facts.parameters) :] if facts.signature.variadic else ():
            self.link(base + argument, LOST)
        if target in self._boxed and not call.callee and call.env:
            box = self.new_object("heap", Site(target, 0), self.indexes[target.module].layout.word)
            self.link(base + call.env, self.field(box, 0, 0, reading=False))
            self.add(start + facts.env, frozenset((box.base,)))
        for result, returned in zip(call.results, facts.results):
            if result and returned:
                self.link(start + returned, base + result)
        # A variadic thunk hands on its target's result without naming it.
        for result in filter(None, call.results[len(facts.results) :]) if facts.signature.variadic else ():
            self.add(base + result, self.tops[LOST])
        if not self.program.closed and (item := self.program.item(target)) and item.linkage == "weak":
            self._call_unseen(base, call, OPEN)

    def _pass_unsealed(self, new: Locations, env: int) -> None:
        """A sealed env has gone straight to its own entry. One whose pairing was not seen comes this way."""
        if unsealed := frozenset(
            [number for number in new if number > LOST and not self.locations[number].object.sealed]
        ):
            self.add(env, unsealed)

    def _make_itabs(self, new: Locations, needs: tuple[int, int, int]) -> None:
        node, *operands = needs
        interfaces, types = ([self.locations[number].object for number in self.at(one)] for one in operands)
        for key in ((interface, type) for interface in interfaces for type in types):
            if all(one.kind == "global" and one.constant for one in key):
                if key not in self._itabs:
                    self._itabs[key] = self.new_object("itab", key)
                    self._itabs[key].constant = True
                self.add(node, frozenset((self._itabs[key].base,)))
            else:
                top = OPEN if all(one.key == OPEN or one.constant for one in key) else LOST
                self.add(node, self.tops[top])
                if key[1].base >= 0:
                    self.add(top, frozenset((key[1].base,)))

    def initialise(self, object: Object) -> None:
        if object.kind == "global":
            for offset, name, within in self.indexes[object.key.module].globals[object.key.name].pointers:
                field = self.field(object, offset, 0, reading=False)
                self._seed(field, self.program.resolve(object.key.module, name), within)
        elif object.kind == "itab":
            interface, type = (one.key for one in object.key)
            word = self.indexes[type.module].layout.word
            if type not in self._methods:
                self._methods[type] = descriptors.methods_of(self.program, type)
                if descriptors.boxes_receiver(self.program, type):
                    self._boxed.update(self._methods[type].values())
            self._seed(self.field(object, llgo.ITAB_TYPE_WORD * word, 0, reading=False), type)
            for slot, name in enumerate(descriptors.wanted_by(self.program, interface), llgo.ITAB_FIRST_METHOD_WORD):
                if method := self._methods[type].get(name):
                    self._seed(self.field(object, METHOD_SLOTS + slot * word, 0, reading=False), method)
                    self.add(self.field(object, slot * word, 0, reading=False), self.tops[LOST])

    def on_escape(self, object: Object, top: int) -> None:
        if object.kind == "global":
            number, name = object.key
            self._release(number, [inner for _, inner, _ in self.indexes[number].globals[name].pointers], top)
        elif object.kind == "itab":
            self.add(top, frozenset((object.key[1].base,)))
        elif object.kind == "function" and (body := self.instances.get(self.forwarded(object.key) or object.key)):
            base, facts = body
            skipped = facts.env if object.key in self._sealed else 0
            for node in {facts.env, *facts.parameters} - {0, skipped}:
                self.add(base + node, self.tops[top])
            for node in filter(None, facts.results):
                self.link(base + node, top)

    def held_at(self, site: Site) -> list[Location]:
        instance = self.instances.get(site.function)
        return [self.locations[number] for number in sorted(self.holds[instance.base + site.node])] if instance else []

    def site_of(self, node: int) -> Site | None:
        """None for a field of an object."""
        if not LOST < node < self._end:
            return None
        at = bisect_right(self._bases, node) - 1
        return Site(self._order[at], node - self._bases[at])

    def mentions(self, function: Symbol) -> list[Site]:
        """The functions and globals that take a function's address."""
        return self._mentions.get(function, [])

    @lazy
    def _mentions(self) -> dict[Symbol, list[Site]]:
        found: dict[Symbol, list[Site]] = {}
        for number, index in enumerate(self.indexes):
            named = [
                (owner, node, name) for owner, one in index.functions.items() for node, name in one.facts.addresses
            ]
            named += [(owner, 0, name) for owner, one in index.globals.items() for _, name, _ in one.pointers]
            for owner, node, name in named:
                found.setdefault(self.program.resolve(number, name), []).append(Site(Symbol(number, owner), node))
        return found

    @lazy
    def callers(self) -> dict[Symbol, list[tuple[Symbol, Call]]]:
        """The calls that may reach each function, through its stub or an alias too."""
        found: dict[Symbol, list[tuple[Symbol, Call]]] = {}
        for function, (_, facts) in self.instances.items():
            for call in facts.calls:
                named = [self.program.resolve(function.module, call.callee)] if call.callee else []
                for one in named or self.functions_at(Site(function, call.code)):
                    found.setdefault(self.forwarded(one) or self.unaliased(one), []).append((function, call))
        return found

    def functions_at(self, site: Site) -> list[Symbol]:
        held = self.held_at(site)
        return [one.object.key for one in held if one.object.kind == "function" and not self.steps.is_astray(one)]

    def holders_of(self, object: Object) -> list[Site]:
        """Every node that may point into an object."""
        numbers = {number for number, location in enumerate(self.locations) if location.object is object}
        nodes = (node for node in range(self._end) if not numbers.isdisjoint(self.holds[node]))
        return list(filter(None, map(self.site_of, nodes)))
