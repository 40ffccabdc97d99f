"""A closure's creator against its body."""

from collections.abc import Iterator

from irlens.checks.finding import Finding, Related, Rule
from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.entries import Entry, Pairing
from irlens.closures.envs import Slot, read_env, real_uses
from irlens.closures.flow import Site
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


def _is_address(type: Type, layout: Layout) -> bool:
    return layout.resolve(type).kind == "ptr"


def _field_fault(code: Code, layout: Layout, slot: Slot, pair: Pair, maker: Layout) -> str:
    size = layout.size(slot.type)
    covering = [
        one
        for one in pair.fields
        if one.offset < slot.offset + size and slot.offset < one.offset + maker.size(one.type)
    ]
    if not covering:
        return f"reads offset {slot.offset}, which the creator never writes" if size and pair.private else ""
    field: Field = covering[0]
    aggregates = any(
        side.resolve(one).kind not in ("int", "float", "ptr")
        for side, one in ((layout, slot.type), (maker, field.type))
    )
    if aggregates or len(covering) > 1 or field.offset != slot.offset:
        return ""
    stated = f"reads `{slot.type}` at offset {slot.offset}, where the creator stores `{field.type}`"
    users = real_uses(code, slot.access.result)
    if _is_address(slot.type, layout) != _is_address(field.type, maker):
        # The optimiser moves words about as either type, so only a use as the other kind counts.
        as_number = field.cell >= 0 and any(user.opcode not in ("inttoptr", "store", "icmp") for user in users)
        as_address = _is_address(slot.type, layout) and any(user.opcode in ("load", "getelementptr") for user in users)
        return f"{stated}, so one level of indirection is missing" if as_number or as_address else ""
    if scalars(slot.type, layout) != scalars(field.type, maker) and size >= maker.size(field.type):
        return stated if any(user.opcode not in ("store", "bitcast") for user in users) else ""
    widest = max((layout.size(user.shape.type) for user in users if user.opcode == "load"), default=0)
    if 0 <= field.cell < widest:
        return f"reads {widest} bytes through offset {slot.offset}, which points to only {field.cell}"
    return ""


def _body_faults(code: Code, layout: Layout, pair: Pair, maker: Layout) -> Iterator[tuple[Statement, str]]:
    reading = read_env(code, layout)
    whole = [Slot(0, record.shape.type, record) for record in reading.records]
    for slot in (*reading.slots, *whole):
        if 0 <= pair.size < (end := slot.offset + layout.size(slot.type)):
            yield slot.access, f"reads {end} bytes of an env of {pair.size}"
    writes = reading.strays or any(
        user.opcode != "load" for one in reading.fields for user in real_uses(code, one.result)
    )
    for slot in reading.slots:
        if fault := _field_fault(code, layout, slot, pair._replace(private=pair.private and not writes), maker):
            yield slot.access, fault


def _check_pairing(analysis: Analysis, entry: Entry, pairing: Pairing) -> Iterator[Finding]:
    pair, definition = pairing.pair, analysis.program.place(entry.symbol)
    layout, maker = analysis.indexes[entry.symbol.module].layout, analysis.indexes[pairing.site.function.module].layout
    name, allocation = llgo.without_import_paths(entry.symbol.name), Site(pairing.site.function, pair.env)
    filled = max((field.offset + maker.size(field.type) for field in pair.fields), default=0)
    if 0 <= pair.size < filled:
        message = f"{filled} bytes are stored in this env of {pair.size}, which overwrites what follows it"
        yield ENV_LAYOUT.at(analysis.place(allocation), message, Related(definition, f"it is the env of `{name}`"))
    elif definition.item.kind == "define" and entry.takes_env:
        for statement, fault in _body_faults(definition.item.code, layout, pair, maker):
            made = Related(analysis.place(allocation), "the env is made here")
            yield ENV_LAYOUT.at(Place.of(definition.module, definition.item, statement), f"`{name}` {fault}", made)
            return
    elif not entry.takes_env and entry.physical.env_index < entry.physical.fixed and pair.fields:
        taken = entry.physical.parameters[entry.physical.env_index].type
        called = any(
            entry.symbol in one.found and one.kind == "funcval" and not one.call.signature.hidden
            for one in analysis.calls.records
        )
        if (
            layout.resolve(taken).kind == "struct"
            and layout.size(taken) == filled
            and (called or llgo.is_literal(entry.symbol.name))
        ):
            message = f"`{name}` takes its env by value, as `{taken}`, but is given the env's address"
            yield ENV_LAYOUT.at(definition, message, Related(analysis.place(pairing.site), "paired with its env here"))


def check(analysis: Analysis) -> Iterator[Finding]:
    for entry in analysis.entries.values():
        for pairing in entry.pairings:
            if pairing.pair.holds in ("heap", "stack"):
                yield from _check_pairing(analysis, entry, pairing)
