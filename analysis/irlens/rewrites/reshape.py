"""Changes what a closure's env holds, at both of its ends. The capture passes share this."""

from typing import NamedTuple

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.captures import Captures, Variable, captures_of
from irlens.closures.cells import Capture
from irlens.closures.envs import allocated_size, read_env
from irlens.program.program import Symbol
from irlens.rewrites.call_edits import without_env
from irlens.rewrites.function_patch import FunctionPatch, local
from irlens.rewrites.patch import Patch, symbol
from irlens.syntax import types
from irlens.syntax.code import Statement
from irlens.syntax.keywords import LOCAL_LINKAGES, MERGEABLE_LINKAGES
from irlens.syntax.outline import Item
from irlens.syntax.types import Type


class Change(NamedTuple):
    """What becomes of a slot: it holds a value of `type`, or else it goes and `address` stands for its cell."""

    address: str = ""
    type: Type | None = None


def _env_type(captures: Captures, capture: Capture) -> Type | None:
    """The struct whose fields the creator stores, each once."""
    slots = capture.creation.slots
    named = {slot.address.shape.source if slot.address else None for slot in slots}
    type = named.pop() if len(named) == 1 else None
    if type is None or type.kind != "struct" or type.count:
        return None
    is_whole = [(slot.offset, slot.type) for slot in slots] == list(
        zip(captures.layout.measure(type).offsets, type.elements)
    )
    return (
        type
        if is_whole and allocated_size(capture.creation.allocation, captures.layout) == captures.layout.size(type)
        else None
    )


def _field_of(one: Statement) -> int | None:
    path = [index.number for index in one.shape.operands[1:]]
    return path[1] if len(path) == 2 and path[0] == 0 else None


def objection(analysis: Analysis, number: int, capture: Capture, alike_everywhere: bool = False) -> str:
    """Why this slot cannot change, or ''. `alike_everywhere` says that every copy of the closure will change so."""
    module, name = analysis.program.modules[number], capture.creation.entry
    captures, entry, item = captures_of(module), analysis.entry(number, name), module.find("@", name)
    if entry is None or item is None or item.kind != "define" or not entry.takes_env:
        return f"the body of `{name}` is not in this module"
    if not alike_everywhere and {item.linkage, capture.item.linkage} & MERGEABLE_LINKAGES:
        return f"the linker may merge `{name}` with another module's copy"
    if not (llgo.is_literal(name) or item.linkage in LOCAL_LINKAGES or analysis.program.closed):
        return f"other modules can make closures of `{name}`"
    mentions = analysis.flow.mentions(entry.symbol)
    if len({site.function.name for site in mentions}) != 1 or (len(mentions) > 1 and not alike_everywhere):
        return f"`{name}` is shared by several creation sites"
    creator = captures.code(capture.item)
    named = [one for one in creator.instructions if one.refers_to(name) and one.callee != name]
    if named != [capture.creation.pairing] or capture.creation.pairing.opcode != "insertvalue":
        return f"`{name}` is shared by several creation sites"
    type, reading = _env_type(captures, capture), read_env(captures.code(item), captures.layout)
    is_heap = capture.creation.allocation.opcode == "call"
    is_regular = (
        is_heap
        and not capture.creation.strays
        and not reading.strays
        and all(record.shape.type is type for record in reading.records)
        and all(field.shape.source is type and _field_of(field) is not None for field in reading.fields)
        and all(
            slot.address or (slot.access.opcode == "extractvalue" and len(slot.access.shape.indices) == 1)
            for slot in reading.slots
        )
    )
    index = capture.creation.slots.index(capture.slot)
    if type is None or not is_regular or any(_field_of(field) == index for field in reading.fields):
        return f"the env of `{name}` is not made and read field by field, as the front end does it"
    return ""


def first_objection(analysis: Analysis, number: int, variable: Variable) -> str:
    return next(filter(None, (objection(analysis, number, capture) for capture in variable.usage.captures)), "")


class Reshaper:
    """Collects changes to one module's slots, and then makes them one closure at a time."""

    def __init__(self, analysis: Analysis, patch: Patch, number: int, stubless: bool) -> None:
        self.analysis, self.patch, self.number, self.stubless = analysis, patch, number, stubless
        self.module = patch.modules[number]
        self.captures = captures_of(self.module.module)
        self._changes: dict[str, tuple[Capture, dict[int, Change]]] = {}

    def function(self, item: Item) -> FunctionPatch:
        return self.module.function(item, self.captures.code(item))

    def change(self, capture: Capture, change: Change) -> None:
        _, changes = self._changes.setdefault(capture.creation.entry, (capture, {}))
        changes[capture.creation.slots.index(capture.slot)] = change

    def apply(self) -> None:
        for name, (capture, changes) in self._changes.items():
            fields = [(index, changes.get(index), slot.type) for index, slot in enumerate(capture.creation.slots)]
            kept = {
                index: (change.type if change else None) or type
                for index, change, type in fields
                if not (change and change.address)
            }
            new_type = types.struct(tuple(kept.values()))
            positions = {index: position for position, index in enumerate(kept)}
            entry = self.module.module.find("@", name)
            assert entry
            self._creator(capture, changes, new_type, positions)
            self._body(entry, changes, new_type, positions)
            if not kept:
                self._make_plain(entry, capture)

    def _readdress(self, function: FunctionPatch, field: Statement, type: Type, position: int) -> None:
        base = field.shape.operands[0]
        function.splice(field, field.shape.type_at, base.start, f"{type}, ")
        function.splice(field, field.shape.operands[2].at, field.shape.operands[2].end, str(position))

    def _creator(self, capture: Capture, changes: dict[int, Change], type: Type, positions: dict[int, int]) -> None:
        function, layout, creation = self.function(capture.item), self.captures.layout, capture.creation
        size = creation.allocation.shape.operands[0]
        function.splice(creation.allocation, size.at, size.end, str(layout.size(type)))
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

    def _body(self, entry: Item, changes: dict[int, Change], type: Type, positions: dict[int, int]) -> None:
        function = self.function(entry)
        code = function.code
        reading, env = read_env(code, self.captures.layout), code.parameters[code.header.shape.signature.env_index]
        still_read = set()
        for field in reading.fields:
            self._readdress(function, field, type, positions[_field_of(field) or 0])
        for read in (slot.access for slot in reading.slots if not slot.address):
            index, record = read.shape.indices[0], read.operand(0)
            defines, debug = f"{local(read.result)} = ", function.debug_suffix(read)
            if index not in changes:
                still_read.add(record)
                function.replace(read, f"{defines}extractvalue {type} {local(record)}, {positions[index]}{debug}")
            elif index in positions:
                function.replace(
                    read,
                    f"{defines}getelementptr inbounds {type}, ptr {local(env)}, i32 0, i32 {positions[index]}{debug}",
                )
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
        body.substitute(body.code.parameters[header.shape.signature.env_index], "null")
        body.leaves_gaps = True
        code = entry.name if self.stubless else self._stub(entry.name, header)
        creator.delete(creation.allocation)
        creator.delete(creation.pairing)
        creator.substitute(creation.allocation.result, "null")
        creator.substitute(creation.pairing.result, f"{{ ptr {symbol(code)}, ptr null }}")
        target = self.analysis.program.resolve(self.number, entry.name)
        for number, index in enumerate(self.analysis.indexes):
            is_mergeable_copy = number != self.number and entry.linkage in MERGEABLE_LINKAGES
            if (
                entry.name in index.functions
                and self.analysis.program.resolve(number, entry.name) == target
                and not is_mergeable_copy
            ):
                self._drop_env_arguments(number, entry.name)
        self.patch.done["closures made plain"] += 1

    def _drop_env_arguments(self, number: int, name: str) -> None:
        module = self.patch.modules[number]
        for caller, facts in self.analysis.indexes[number].facts.items():
            if name in dict(facts.direct) or (caller == name and number != self.number):
                item = self.analysis.program.place(Symbol(number, caller)).item
                function = module.function(item, captures_of(module.module).code(item))
                code = function.code
                for one in [call for call in code.instructions if call.callee == name] or [code.header]:
                    function.edit(one, without_env(code, one))
                    function.release(one)

    def _stub(self, name: str, header: Statement) -> str:
        """Under the stub ABI a plain entry needs one."""
        signature, stub = header.shape.signature, llgo.STUB_PREFIX + name
        parameters = [f"{parameter} %p{at}" for at, parameter in enumerate(signature.parameters)]
        arguments = [text for at, text in enumerate(parameters) if at != signature.env_index]
        returns = signature.result.type is not types.VOID
        convention = [signature.convention] * (signature.convention != "ccc")
        result = " ".join([*convention, *signature.result.attributes, signature.result.type.text])
        self.module.add(
            stub,
            f"define linkonce {result} {symbol(stub)}({', '.join(parameters)}) {{",
            f"  {'%result = ' * returns}call {result} {symbol(name)}({', '.join(arguments)})",
            f"  ret {signature.result.type}{' %result' * returns}",
            "}",
        )
        return stub
