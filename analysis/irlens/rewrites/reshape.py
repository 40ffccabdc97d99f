"""Changes what a closure's env holds, at both of its ends. The capture passes share this."""

from typing import NamedTuple

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.captures import captures_of
from irlens.closures.cells import Capture
from irlens.closures.envs import read_env
from irlens.closures.index import index_of
from irlens.program.program import Symbol
from irlens.rewrites.call_edits import without_env
from irlens.rewrites.env_proofs import field_of, symbol_users
from irlens.rewrites.function_patch import FunctionPatch, local
from irlens.rewrites.patch import Patch, symbol
from irlens.syntax import types
from irlens.syntax.code import Statement
from irlens.syntax.keywords import LOCAL_LINKAGES
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens.syntax.types import Type


class Change(NamedTuple):
    """What becomes of a slot: it holds a value of `type`, or else it goes and `address` stands for its cell."""

    address: str = ""
    type: Type | None = None


def _direct_callers(module: Module) -> dict[str, list[str]]:
    if _direct_callers not in module.memo:
        found = module.memo[_direct_callers] = {}
        for caller, facts in index_of(module).facts.items():
            for callee, _ in facts.direct:
                found.setdefault(callee, []).append(caller)
    callers: dict[str, list[str]] = module.memo[_direct_callers]
    return callers


class Reshaper:
    """Collects changes to one module's slots, and then makes them one closure at a time.

    `abi` is stub or stubless. If it is '', nothing shows how a plain entry would be called, so none is made.
    """

    def __init__(self, analysis: Analysis, patch: Patch, number: int, abi: str) -> None:
        self.analysis, self.patch, self.number, self.abi = analysis, patch, number, abi
        self.module = patch.modules[number]
        self.captures = captures_of(self.module.module)
        self._changes: dict[str, tuple[Capture, dict[int, Change]]] = {}

    def function(self, item: Item) -> FunctionPatch:
        return self.module.function(item, self.captures.code(item))

    def body(self, capture: Capture) -> FunctionPatch:
        return self.function(self._entry(capture))

    def _entry(self, capture: Capture) -> Item:
        entry = self.module.module.find("@", capture.creation.entry)
        assert entry
        return entry

    def change(self, capture: Capture, change: Change) -> None:
        _, changes = self._changes.setdefault(capture.creation.entry, (capture, {}))
        changes[capture.creation.slots.index(capture.slot)] = change

    def apply(self) -> None:
        for capture, changes in self._changes.values():
            kept = {index: slot.type for index, slot in enumerate(capture.creation.slots)}
            for index, change in changes.items():
                if change.type:
                    kept[index] = change.type
                else:
                    del kept[index]
            new_type = types.struct(tuple(kept.values()))
            positions = {index: position for position, index in enumerate(kept)}
            self._creator(capture, changes, new_type, positions)
            self._readers(self.body(capture), changes, new_type, positions)
            if not kept and self.abi:
                self._make_plain(self._entry(capture), capture)

    def _readdress(self, function: FunctionPatch, field: Statement, type: Type, position: int) -> None:
        base = field.shape.operands[0]
        function.splice(field, field.shape.type_at, base.start, f"{type}, ")
        function.splice(field, field.shape.operands[2].at, field.shape.operands[2].end, str(position))

    def _creator(self, capture: Capture, changes: dict[int, Change], type: Type, positions: dict[int, int]) -> None:
        function, layout, creation = self.function(capture.item), self.captures.layout, capture.creation
        size = creation.allocation.shape.operands[0]
        function.splice(creation.allocation, size.at, size.end, str(layout.size(type) or 1))
        for index, slot in enumerate(creation.slots):
            assert slot.address
            store, change = slot.access, changes.get(index)
            if index not in positions:
                function.delete(store)
                function.delete(slot.address)
                continue
            self._readdress(function, slot.address, type, positions[index])
            if change and change.type:
                value, debug = local(function.fresh("captured")), function.debug_suffix(store)
                align = f", align {layout.measure(change.type).align}{debug}"
                loaded = f"{value} = load {change.type}, ptr {local(store.operand(0))}{align}"
                function.replace(store, loaded, f"store {change.type} {value}, ptr {local(slot.address.result)}{align}")

    def _readers(
        self, function: FunctionPatch, changes: dict[int, Change], type: Type, positions: dict[int, int]
    ) -> None:
        reading = read_env(function.code, self.captures.layout)
        still_read = set()
        for field in reading.fields:
            self._readdress(function, field, type, positions[field_of(field) or 0])
        for read in (slot.access for slot in reading.slots if not slot.address):
            index, record = read.shape.indices[0], read.operand(0)
            defines, debug = f"{local(read.result)} = ", function.debug_suffix(read)
            if index not in changes:
                still_read.add(record)
                function.replace(read, f"{defines}extractvalue {type} {local(record)}, {positions[index]}{debug}")
            elif index in positions:
                address = f"getelementptr inbounds {type}, ptr {local(function.env)}, i32 0, i32 {positions[index]}"
                function.replace(read, defines + address + debug)
            else:
                function.delete(read)
                function.substitute(read.result, changes[index].address)
        for load in reading.records:
            if load.result in still_read:
                function.splice(load, load.shape.type_at, load.shape.operands[0].start, f"{type}, ")
            else:
                function.delete(load)
                function.substitute(load.result, "undef")

    def _make_plain(self, entry: Item, capture: Capture) -> None:
        creator, body = self.function(capture.item), self.function(entry)
        header, creation = body.code.header, capture.creation
        body.edit(header, without_env(body.code, header))
        body.substitute(body.env, "null")
        body.leaves_gaps = True
        code = entry.name if self.abi == "stubless" else self._stub(entry, header)
        creator.delete(creation.allocation)
        creator.delete(creation.pairing)
        creator.substitute(creation.allocation.result, "null")
        creator.substitute(creation.pairing.result, f"{{ ptr {symbol(code)}, ptr null }}")
        program = self.analysis.program
        for module, item in program.copies(program.resolve(self.number, entry.name)):
            # Another module's own copy of a mergeable entry is changed along with that module.
            if item is entry or item.kind == "declare":
                self._drop_env_arguments(program.number_of(module), entry.name)
        self.patch.done["closures made plain"] += 1

    def _drop_env_arguments(self, number: int, name: str) -> None:
        module = self.patch.modules[number]
        for caller in dict.fromkeys([*_direct_callers(module.module).get(name, ()), *[name] * (number != self.number)]):
            item = self.analysis.program.place(Symbol(number, caller)).item
            function = module.function(item, captures_of(module.module).code(item))
            calls = [call for call in symbol_users(function.code).get(name, ()) if call.callee == name]
            for one in calls or [function.code.header]:
                function.edit(one, without_env(function.code, one))
                function.release(one)

    def _stub(self, entry: Item, header: Statement) -> str:
        """Under the stub ABI a plain entry needs one. It must not merge with that of another module's namesake."""
        signature, stub = header.shape.signature, llgo.STUB_PREFIX + entry.name
        linkage = entry.linkage if entry.linkage in LOCAL_LINKAGES else "linkonce"
        parameters = [f"{parameter} %p{at}" for at, parameter in enumerate(signature.parameters)]
        arguments = [text for at, text in enumerate(parameters) if at != signature.env_index]
        returns = signature.result.type is not types.VOID
        convention = [signature.convention] * (signature.convention != "ccc")
        result = " ".join([*convention, *signature.result.attributes, signature.result.type.text])
        self.module.add(
            stub,
            f"define {linkage} {result} {symbol(stub)}({', '.join(parameters)}) {{",
            f"  {'%result = ' * returns}call {result} {symbol(entry.name)}({', '.join(arguments)})",
            f"  ret {signature.result.type}{' %result' * returns}",
            "}",
        )
        return stub
