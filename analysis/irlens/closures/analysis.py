"""All that irlens knows of one program's closures."""

from collections.abc import Iterator
from typing import NamedTuple

from irlens.closures import llgo
from irlens.closures.calls import CallTable, Record, indirect_calls
from irlens.closures.entries import Entry, find_entries
from irlens.closures.flow import Flow, Site
from irlens.closures.index import Checkpoint, Index, carry_on, index_of
from irlens.closures.last_store import last_stored
from irlens.closures.routes import Routes
from irlens.program.program import Program, Symbol
from irlens.syntax.code import Statement
from irlens.syntax.module import Place


class ModuleAbi(NamedTuple):
    """`abi` is stub, stubless, mixed or none. `transport` is '' where the module shows none."""

    abi: str
    transport: str


class Analysis:
    """Flow, entries and calls hold no positions, so they are taken over from `earlier` if no summary changed.

    With `hurry` they are taken over regardless, and the analysis may be `stale`: good enough to show, not to act on.
    So is one of a `partial` index, which is all that there is time for just after a large module is opened.
    """

    def __init__(
        self,
        program: Program,
        earlier: "Analysis | None" = None,
        checkpoint: Checkpoint = carry_on,
        hurry: bool = False,
        partial: Index | None = None,
    ) -> None:
        self.program = program
        self.indexes: list[Index] = (
            [partial] if partial else [index_of(module, checkpoint) for module in program.modules]
        )
        self._last_stored: dict[Site, set[Symbol] | None] = {}
        self._abis: dict[int, ModuleAbi] = {}
        self.flow: Flow
        self.routes: Routes
        self.entries: dict[Symbol, Entry]
        self.calls: CallTable
        alike = earlier is not None and earlier.has_modules_of(program)
        holds = alike and earlier is not None and earlier.still_holds_for(program, self.indexes)
        self.stale = partial is not None or (hurry and alike and not holds)
        if earlier and (holds or self.stale):
            self.flow, self.routes = earlier.flow, earlier.routes
            self.entries, self.calls = earlier.entries, earlier.calls
        else:
            self.flow = Flow(program, self.indexes, checkpoint)
            self.routes = Routes(self.flow)
            self.entries = find_entries(self.flow)
            self.calls = CallTable(self.flow, self.entries)

    def has_modules_of(self, program: Program) -> bool:
        paths = [[module.path for module in one.modules] for one in (self.program, program)]
        return (self.program.closed, self.program.triple, paths[0]) == (program.closed, program.triple, paths[1])

    def still_holds_for(self, program: Program, indexes: list[Index]) -> bool:
        for old, new, before, after in zip(self.program.modules, program.modules, self.indexes, indexes):
            if before.layout is not after.layout or before.is_llgo != after.is_llgo or len(old.items) != len(new.items):
                return False
            for was, now in zip(old.items, new.items) if old is not new else ():
                if was is now or (was.kind == now.kind and was.kind not in ("define", "declare", "global")):
                    continue
                # Method tables are read from a global's text, so any change to one counts.
                same = now.is_function and (was.kind, was.name, was.linkage) == (now.kind, now.name, now.linkage)
                if (
                    not same
                    or new.is_duplicate(now)
                    or before.functions[was.name].facts != after.functions[now.name].facts
                ):
                    return False
        return True

    def entry(self, module: int, name: str) -> Entry | None:
        return self.entries.get(self.program.resolve(module, name))

    def records_in(self, function: Symbol) -> list[Record]:
        records = self.calls.by_function.get(function, [])
        if not self.stale:
            return [self._narrowed(record) if len(record.found) > 1 else record for record in records]
        summary = self.indexes[function.module].functions.get(function.name)
        calls = indirect_calls(summary) if summary else []
        return [old._replace(call=new) for old, new in zip(records, calls)] if len(calls) == len(records) else []

    def _narrowed(self, record: Record) -> Record:
        """Branches bear on this and are in no summary, so it is not kept with the flow."""
        if record.site not in self._last_stored:
            load = self.indexes[record.function.module].functions[record.function.name].origins[record.call.code]
            self._last_stored[record.site] = last_stored(self.flow, self.program, record.function, record.call, load)
        kept = self._last_stored[record.site]
        if not kept:
            return record
        found, misfits = (tuple(one for one in some if one in kept) for some in (record.found, record.misfits))
        return record._replace(found=found, misfits=misfits)

    def records(self) -> list[Record]:
        return [record for function in self.calls.by_function for record in self.records_in(function)]

    def record_at(self, function: Symbol, instruction: Statement) -> Record | None:
        """The call that an instruction is an edge of."""
        summary = self.indexes[function.module].functions.get(function.name)
        for record in self.records_in(function) if summary else ():
            if summary and instruction.index in (
                summary.origins[record.call.site],
                summary.origins[record.call.plain_edge],
            ):
                return record
        return None

    def statement(self, site: Site) -> Statement:
        """The instruction that a node came from, or else the header."""
        item = self.program.item(site.function)
        assert item
        summary = self.indexes[site.function.module].functions.get(site.function.name)
        index = summary.origins[site.node] if summary else -1
        return item.code.instructions[index] if index >= 0 else item.code.header

    def place(self, site: Site) -> Place:
        name, statement = self.program.place(site.function), self.statement(site)
        return Place.of(name.module, name.item, statement) if statement.index >= 0 else name

    def stubless_marks(self, module: int) -> Iterator[tuple[str, Site]]:
        """The transport of each entry and call in a module that is plainly stubless."""
        for name, summary in self.indexes[module].functions.items():
            if summary.facts.signature.hidden:
                yield summary.facts.signature.hidden, Site(Symbol(module, name), 0)
        for record in self.calls.by_module[module]:
            if record.transport not in ("", "stub"):
                yield record.transport, record.site

    def is_plainly_stubless(self, module: int) -> bool:
        """Whether a module has a mark that only the stubless ABI leaves, and none of the stub ABI."""
        return next(self.stubless_marks(module), None) is not None and next(self.stub_marks(module), None) is None

    def stub_marks(self, module: int) -> Iterator[Site]:
        """Each call and stub in a module that is plainly of the stub ABI."""
        for record in self.calls.by_module[module]:
            if record.transport == "stub":
                yield record.site
        for name in self.indexes[module].functions:
            if llgo.is_stub(name):
                yield Site(Symbol(module, name), 0)

    def abi(self, module: int) -> ModuleAbi:
        if module not in self._abis:
            self._abis[module] = self._read_abi(module)
        return self._abis[module]

    def _read_abi(self, module: int) -> ModuleAbi:
        transports = sorted({transport for transport, _ in self.stubless_marks(module)})
        if next(self.stub_marks(module), None):
            return ModuleAbi("mixed" if transports else "stub", transports[0] if transports else "")
        if transports:
            return ModuleAbi("stubless" if len(transports) == 1 else "mixed", transports[0])
        # With no stub and no dynamic call, only the funcvals that it makes can tell.
        index = self.indexes[module]
        paired = {pair.entry for facts in index.facts.values() for pair in facts.pairs if not pair.loose}
        paired.update(name for contents in index.globals.values() for name, _ in contents.pairs)
        kinds = {entry.takes_env for name in paired if (entry := self.entry(module, name))}
        usual = self.program.target.transport
        if not kinds or not self.indexes[module].is_llgo:
            return ModuleAbi("none", "")
        if False in kinds or usual == "explicit":
            return ModuleAbi("stubless", "explicit" if True in kinds else usual)
        return ModuleAbi("stub", "")
