"""One record for each indirect call: what kind it is, and where it can go."""

from typing import Any, NamedTuple

from irlens.closures import llgo
from irlens.closures.defers import pushed_by_bodies
from irlens.closures.entries import Entry
from irlens.closures.flow import Flow, Site
from irlens.closures.solver import LOST
from irlens.closures.summary import Call, Facts, Summary
from irlens.lazy import lazy
from irlens.program.abi import essence
from irlens.program.program import Symbol
from irlens.syntax.types import Signature


class Record(NamedTuple):
    """`kind` is funcval, interface or pointer. A funcval's `transport` is nest, swiftself, explicit or stub.

    `found` holds the targets that flow brings here, and `misfits` those of them whose type is not the call's.
    `unseen` is 'open' if other modules can supply more, 'lost' if flow was lost on the way, or else ''.
    `doubt` says why the kind is not proven.
    """

    function: Symbol
    call: Call
    kind: str
    transport: str
    found: tuple[Symbol, ...]
    misfits: tuple[Symbol, ...]
    unseen: str
    doubt: str
    # The type of an explicit call's edge for a null env.
    plain: Signature | None

    @property
    def site(self) -> Site:
        return Site(self.function, self.call.site)

    @property
    def semantic(self) -> Signature:
        return self.call.signature.without_env() if self.kind == "funcval" else self.call.signature

    @property
    def fitting(self) -> list[Symbol]:
        return [target for target in self.found if target not in self.misfits]

    @property
    def targets(self) -> list[Symbol]:
        """A misfit beside a fitting target comes of merged flow, unless a check shows otherwise."""
        return self.fitting or list(self.found)

    @property
    def complete(self) -> bool:
        return bool(self.found) and not self.unseen and len(self.targets) == len(self.found)


def indirect_calls(summary: Summary) -> list[Call]:
    """One for each unit, in the order of the text."""
    calls = [call for call in summary.facts.calls if not call.callee and call.form not in ("go", "plain-edge")]
    return sorted(calls, key=lambda call: summary.origins[call.site])


class _Holder(NamedTuple):
    """The word of a defer or go record that holds its code."""

    record: Site
    offset: int


def _pops_defers(facts: Facts) -> bool:
    return any(callee.endswith(llgo.DEFER_RECORD_FREED) for callee, _ in facts.direct)


def _may_push(facts: Facts) -> bool:
    """Whether a new object is stored to where its own first word was read from, as onto a list."""
    read_from = {node: place for node, *place in facts.loads} if facts.allocations else {}
    heads = {
        address: read_from[value] for value, address, offset, _ in facts.stores if value in read_from and not offset
    }
    return any(heads.get(value) == place for value, *place in facts.stores)


class CallTable:
    def __init__(self, flow: Flow, entries: dict[Symbol, Entry]) -> None:
        self.flow, self.entries = flow, entries
        # For what is derived from flow, and outlives an edit that changes no summary.
        self.memo: dict[object, Any] = {}
        self._optimised = [any(facts.optimised for facts in index.facts.values()) for index in flow.indexes]
        self._front_end_output = [
            not optimised and any(facts.unfolded for facts in index.facts.values())
            for index, optimised in zip(flow.indexes, self._optimised)
        ]
        self.by_function: dict[Symbol, list[Record]] = {}
        for symbol in flow.instances:
            if calls := indirect_calls(flow.indexes[symbol.module].functions[symbol.name]):
                facts = flow.instances[symbol].facts
                by_site, defers = {call.site: call for call in facts.calls}, _pops_defers(facts)
                self.by_function[symbol] = [
                    self._record(symbol, call, by_site.get(call.plain_edge), defers) for call in calls
                ]
        self.records = [record for records in self.by_function.values() for record in records]
        self.by_module: list[list[Record]] = [[] for _ in flow.indexes]
        for record in self.records:
            self.by_module[record.function.module].append(record)

    def is_optimised(self, module: int) -> bool:
        return self._optimised[module]

    def reaching(self, target: Symbol) -> list[Record]:
        """The calls that flow brings a function to."""
        return self._by_target.get(target, [])

    @lazy
    def _by_target(self) -> dict[Symbol, list[Record]]:
        found: dict[Symbol, list[Record]] = {}
        for record in self.records:
            for target in record.found:
                found.setdefault(target, []).append(record)
        return found

    def _record(self, function: Symbol, call: Call, plain_edge: Call | None, defers: bool) -> Record:
        flow, pushed = self.flow, self._pushed_by_loop_bodies(function, call) if defers else []
        sources = [site for holder in pushed for site in self._stored_in(holder)] or [Site(function, call.code)]
        held = [location for site in sources for location in flow.held_at(site)]
        found = tuple(sorted({target for site in sources for target in flow.functions_at(site)}))
        edges = [call, plain_edge] if plain_edge else [call]
        misfits = tuple([one for one in found if not any(flow.fits(edge, function.module, one) for edge in edges)])
        strange = [
            one.object
            for one in held
            if one.object.kind not in ("function", "method", "unset") or flow.is_displaced(one)
        ]
        unseen = (
            "lost" if any(one.key == LOST or one.kind != "unseen" for one in strange) else "open" if strange else ""
        )
        record = Record(function, call, "pointer", "", found, misfits, unseen, "", plain_edge and plain_edge.signature)
        kind, doubt = self._classify(record, is_method=any(one.object.kind == "method" for one in held))
        transport = call.signature.hidden or ("explicit" if call.form == "explicit" else "stub")
        return record._replace(kind=kind, transport=transport if kind == "funcval" else "", doubt=doubt)

    def _classify(self, record: Record, is_method: bool) -> tuple[str, str]:
        form, module = record.call.form, record.function.module
        if form in ("hidden", "explicit"):
            return "funcval", ""
        if form == "interface":
            return "interface", ""
        if not record.call.signature.could_take_env:
            return "pointer", ""
        bearing = [self.entries[target].takes_env for target in record.fitting]
        if is_method:
            return "interface", "" if self._pops_a_method(record) else "it may call an interface method or a funcval"
        trusted = self._front_end_output[module] or not self.is_optimised(module)
        if form == "paired" and (trusted or any(bearing)):
            return "funcval", ""
        if not self.flow.indexes[module].is_llgo:
            return "pointer", ""
        if any(bearing):
            return "funcval", "" if all(bearing) else "it may call a plain function or a funcval"
        if bearing and (trusted or not record.unseen):
            return "pointer", ""
        if form == "siblings" or not trusted or (form == "adjacent" and not self._front_end_output[module]):
            return "pointer", "nothing shows whether its first argument is an env"
        return "pointer", ""

    def _pops_a_method(self, record: Record) -> bool:
        """Whether the code is read from defer or go records that were all given an interface's method."""
        defers = _pops_defers(self.flow.instances[record.function].facts)
        if defers and (pushed := self._pushed_by_loop_bodies(record.function, record.call)):
            return all(map(self._holds_a_method, pushed))
        places = [
            (place.object, place.offset + offset)
            for node, address, offset, _ in self.flow.instances[record.function].facts.loads
            if node == record.call.code
            for place in self.flow.held_at(Site(record.function, address))
        ]
        return bool(places) and all(
            holder.kind == "heap" and self._holds_a_method(_Holder(holder.key, offset)) for holder, offset in places
        )

    def _stored_in(self, holder: _Holder) -> list[Site]:
        function, node = holder.record
        stores = self.flow.instances[function].facts.stores
        return [Site(function, value) for value, *where in stores if where == [node, holder.offset, 0]]

    def _holds_a_method(self, holder: _Holder) -> bool:
        facts = self.flow.instances[holder.record.function].facts
        markers = {node for node, kind, _ in facts.objects if kind == "method"}
        methods = {node for node, source, _, _ in facts.copies if source in markers}
        stored = {site.node for site in self._stored_in(holder)}
        return bool(stored) and stored <= methods

    def _loop_bodies(self, function: Symbol) -> list[Symbol]:
        """The literals within a function, at any depth, that run no deferred calls but may push a record."""
        found = [function]
        for outer in found:
            for _, name in self.flow.instances[outer].facts.addresses:
                inner = Symbol(function.module, name)
                body = self.flow.instances.get(inner)
                if body and llgo.is_literal(name) and not _pops_defers(body.facts) and inner not in found:
                    found.append(inner)
        return [body for body in found[1:] if _may_push(self.flow.instances[body].facts)]

    def _pushed_by_loop_bodies(self, function: Symbol, call: Call) -> list[_Holder]:
        """Where a deferred call's code was put, if a range-over-func body deferred it."""
        program, summaries = self.flow.program, self.flow.indexes[function.module].functions
        facts, origins, _ = summaries[function.name]
        if call.form == "interface" or call.code in facts.pops:
            return []
        offset = next((offset for node, _, offset, _ in facts.loads if node == call.code), None)
        bodies = [] if offset is None else [program.place(body).item for body in self._loop_bodies(function)]
        if offset is None or not bodies:
            return []
        code = program.place(function).item.code
        return [
            _Holder(Site(Symbol(function.module, body.name), node), offset)
            for body, allocation in pushed_by_bodies(code, code.instructions[origins[call.code]], bodies)
            for node, _, _ in summaries[body.name].facts.objects
            if summaries[body.name].origins[node] == allocation.index
        ]

    @lazy
    def _address_taken(self) -> dict[object, list[Entry]]:
        """By the essence of their signatures."""
        flow = self.flow
        grouped: dict[object, list[Entry]] = {}
        for symbol in filter(flow.mentions, self.entries):
            entry = self.entries[symbol]
            grouped.setdefault(essence(entry.physical, flow.indexes[symbol.module].layout), []).append(entry)
        return grouped

    @lazy
    def _has_main(self) -> bool:
        return any(symbol.name in llgo.ENTRY_POINTS for symbol in self.flow.instances)

    def guesses(self, record: Record) -> list[Symbol]:
        """Where flow does not tell, the address-taken functions of a fitting type."""
        if record.complete or (record.fitting and (not record.unseen or (record.unseen == "open" and self._has_main))):
            return []
        layout = self.flow.indexes[record.function.module].layout
        candidates = self._address_taken.get(essence(record.call.signature, layout), [])
        if record.transport in ("stub", "explicit"):
            candidates = [entry for entry in candidates if entry.takes_env]
        elif record.kind == "interface" or self.flow.indexes[record.function.module].is_llgo:
            candidates = [
                entry for entry in candidates if not entry.takes_env or entry.physical.hidden == record.transport != ""
            ]
        if record.transport == "explicit":
            candidates += [
                one for one in self._address_taken.get(essence(record.semantic, layout), []) if not one.takes_env
            ]
        return [entry.symbol for entry in candidates if entry.symbol not in record.found]

    def through_stubs(self, target: Symbol) -> list[Symbol]:
        """The functions that run when a target is called: itself, or what a stub calls."""
        if real := self.flow.forwarded(target):
            return [real]
        inner = self.by_function.get(target, []) if llgo.is_raw_stub(target.name) else []
        return [one for record in inner for one in record.targets] or [target]
