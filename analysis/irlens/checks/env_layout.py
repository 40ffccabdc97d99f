"""A closure's creator against its body."""

from collections.abc import Iterator
from itertools import islice

from irlens.checks.env_use import always_run, copies_of
from irlens.checks.finding import Finding, Related, Rule
from irlens.checks.made import Made, closures_made
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.envs import Slot, read_through, real_uses
from irlens.closures.summary import Field, Pair
from irlens.program.abi import scalars
from irlens.program.layout import Layout
from irlens.syntax.code import Code, Statement
from irlens.syntax.module import Place
from irlens.syntax.types import Type

ENV_LAYOUT = Rule(
    "env-layout",
    "error",
    """A closure's creator and its body disagree about the env.

    The env is too small for what is stored in it or read from it; or the body reads a field that is never
    written, or as another type; or one side has a value where the other has its address.
    """,
)
RULES = (ENV_LAYOUT,)
_SCALARS = ("int", "float", "ptr")


def _is_address(type: Type, layout: Layout) -> bool:
    return layout.resolve(type).kind == "ptr"


def _leaves(field: Field, layout: Layout) -> Iterator[Field]:
    """A struct that is stored whole is taken apart."""
    body = layout.resolve(field.type)
    if body.kind != "struct":
        yield field
        return
    for offset, member in zip(layout.measure(body).offsets, body.elements):
        yield from _leaves(Field(field.offset + offset, member, -1), layout)


def _record_type(slot: Slot) -> Type | None:
    """The struct that the body takes the env for, if a slot is one of its own members."""
    if slot.address:
        return slot.address.shape.source if len(slot.address.shape.operands) == 3 else None
    is_member = slot.access.opcode == "extractvalue" and len(slot.access.shape.indices) == 1
    return slot.access.shape.operands[0].type if is_member else None


def _field_fault(code: Code, layout: Layout, slot: Slot, pair: Pair, maker: Layout) -> str:
    size, fields = layout.size(slot.type), [leaf for field in pair.fields for leaf in _leaves(field, maker)]
    covering = [
        one for one in fields if one.offset < slot.offset + size and slot.offset < one.offset + maker.size(one.type)
    ]
    if not covering:
        return f"reads offset {slot.offset}, which the creator never writes" if size and pair.private else ""
    field: Field = covering[0]
    if any(side.resolve(one).kind not in _SCALARS for side, one in ((layout, slot.type), (maker, field.type))):
        return ""
    stated = f"reads `{slot.type}` at offset {slot.offset}, where the creator stores `{field.type}`"
    if len(covering) > 1 or field.offset != slot.offset or size < maker.size(field.type):
        # Lowering and the optimiser split and join fields, but then the two sides do not list as many.
        members = layout.resolve(_record_type(slot) or slot.type).elements
        is_flat = all(layout.resolve(member).kind in _SCALARS for member in members)
        return stated if is_flat and len(members) == len(fields) and pair.private else ""
    users = real_uses(code, slot.access.result)
    if _is_address(slot.type, layout) != _is_address(field.type, maker):
        # The optimiser moves words about as either type, so only a use as the other kind counts.
        as_number = field.cell >= 0 and any(user.opcode not in ("inttoptr", "store", "icmp") for user in users)
        as_address = _is_address(slot.type, layout) and any(user.opcode in ("load", "getelementptr") for user in users)
        return f"{stated}, so one level of indirection is missing" if as_number or as_address else ""
    if scalars(slot.type, layout) != scalars(field.type, maker):
        return stated if any(user.opcode not in ("store", "bitcast") for user in users) else ""
    widest = max((layout.size(user.shape.type) for user in users if user.opcode == "load"), default=0)
    if 0 <= field.cell < widest:
        return f"reads {widest} bytes through offset {slot.offset}, which points to only {field.cell}"
    return ""


def _body_faults(code: Code, layout: Layout, made: Made, maker: Layout) -> Iterator[tuple[Statement, str]]:
    pair, pointers = (
        made.pair,
        [copy for name in code.parameters[made.position :][:1] for copy in copies_of(code, name)],
    )
    reading = read_through(code, layout, pointers)
    slots = [*reading.slots, *(Slot(0, record.shape.type, record) for record in reading.records)]
    if not made.entry.takes_env:
        # A C callback may be given contexts of several kinds, and tell them apart.
        certain = set(always_run(code))
        slots = [slot for slot in slots if slot.access in certain]
    for slot in slots:
        if 0 <= pair.size < (end := slot.offset + layout.size(slot.type)):
            yield slot.access, f"reads {end} bytes of an env of {pair.size}"
    writes = any(one.result not in pointers for one in reading.strays) or any(
        user.opcode != "load" for one in reading.fields for user in real_uses(code, one.result)
    )
    for slot in (slot for slot in slots if slot.access not in reading.records):
        if fault := _field_fault(code, layout, slot, pair._replace(private=pair.private and not writes), maker):
            yield slot.access, fault


def _by_value(analysis: Analysis, made: Made, filled: int) -> Iterator[Finding]:
    entry, layout = made.entry, analysis.indexes[made.entry.symbol.module].layout
    taken, name = entry.physical.parameters[entry.physical.env_index].type, entry.symbol.name
    called = any(
        one.kind == "funcval" and not one.call.signature.hidden for one in analysis.calls.reaching(entry.symbol)
    )
    if layout.resolve(taken).kind == "struct" and layout.size(taken) == filled and (called or llgo.is_literal(name)):
        message = f"`{llgo.without_import_paths(name)}` takes its env by value, as `{taken}`, but is given its address"
        paired = Related(analysis.place(made.site), "paired with its env here")
        yield ENV_LAYOUT.at(analysis.program.place(entry.symbol), message, paired)


def _check_closure(analysis: Analysis, made: Made) -> Iterator[Finding]:
    entry, pair, definition = made.entry, made.pair, analysis.program.place(made.entry.symbol)
    layout, maker = analysis.indexes[entry.symbol.module].layout, analysis.indexes[made.site.function.module].layout
    name = llgo.without_import_paths(entry.symbol.name)
    filled = max((field.offset + maker.size(field.type) for field in pair.fields), default=0)
    if 0 <= pair.size < filled:
        message = f"{filled} bytes are stored in this env of {pair.size}, which overwrites what follows it"
        yield ENV_LAYOUT.at(analysis.place(made.env), message, Related(definition, f"it is the env of `{name}`"))
    elif definition.item.kind == "define" and made.position is not None and made.position < entry.physical.fixed:
        for statement, fault in islice(_body_faults(definition.item.code, layout, made, maker), 1):
            origin = Related(analysis.place(made.env), "the env is made here")
            yield ENV_LAYOUT.at(Place.of(definition.module, definition.item, statement), f"`{name}` {fault}", origin)
    elif not entry.takes_env and entry.physical.env_index < entry.physical.fixed and pair.fields and pair.code_first:
        yield from _by_value(analysis, made, filled)


def _with_global_size(analysis: Analysis, made: Made) -> Made:
    function = made.site.function
    name = dict(analysis.flow.instances[function].facts.addresses).get(made.pair.env, "")
    holder = analysis.program.resolve(function.module, name)
    item, contents = analysis.program.item(holder), analysis.indexes[holder.module].globals.get(name)
    if not (item and item.is_definition and contents and not contents.alias):
        return made
    size = analysis.indexes[holder.module].layout.size(item.code.header.shape.type)
    return made._replace(pair=made.pair._replace(size=size or -1))


def check(analysis: Analysis) -> Iterator[Finding]:
    for made in closures_made(analysis):
        if made.pair.holds in ("heap", "stack") and (made.entry.takes_env or not made.pair.loose):
            yield from _check_closure(analysis, made)
        elif made.pair.holds == "global" and made.pair.env and made.entry.kind == "closure":
            yield from _check_closure(analysis, _with_global_size(analysis, made))
