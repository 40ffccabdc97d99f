"""Proves that irlens sees both ends of a closure's env, so that its layout may change."""

from functools import lru_cache

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.captures import Captures, Variable, captures_of
from irlens.closures.cells import Capture
from irlens.closures.envs import Creation, allocated_size, env_half_uses, read_env, real_uses
from irlens.closures.flow import Site
from irlens.program.layout import Layout
from irlens.program.program import Symbol
from irlens.syntax.code import Code, Statement
from irlens.syntax.keywords import LOCAL_LINKAGES, MERGEABLE_LINKAGES
from irlens.syntax.outline import Item
from irlens.syntax.types import HIDDEN_ATTRIBUTES, Type

_HARMLESS_ATTRIBUTES = {*HIDDEN_ATTRIBUTES, "noundef", "nonnull"}


def field_of(address: Statement) -> int | None:
    path = [index.number for index in address.shape.operands[1:]]
    return path[1] if len(path) == 2 and path[0] == 0 else None


def _env_type(creation: Creation, layout: Layout) -> Type | None:
    """The struct whose fields the creator stores, each once."""
    named = {slot.address.shape.source if slot.address else None for slot in creation.slots}
    type = named.pop() if len(named) == 1 else None
    if type is None or type.kind != "struct" or type.count:
        return None
    stored = [(slot.offset, slot.type) for slot in creation.slots]
    is_whole = stored == list(zip(layout.measure(type).offsets, type.elements))
    return type if is_whole and allocated_size(creation.allocation, layout) == layout.size(type) else None


def _is_made_in_one_go(code: Code, creation: Creation) -> bool:
    """Whether the env is allocated, filled and paired in that order, and the pair's env only ever passed on."""
    allocation, pairing = creation.allocation, creation.pairing
    if allocation.opcode != "call" or creation.strays or code.block_of(allocation) is not code.block_of(pairing):
        return False
    is_inspected = any(
        user.opcode in ("load", "getelementptr", "insertvalue") for user in env_half_uses(code, creation)
    )
    return not is_inspected and all(allocation.index < slot.access.index < pairing.index for slot in creation.slots)


def _is_read_by_field(captures: Captures, entry: Item, capture: Capture) -> bool:
    type, reading = _env_type(capture.creation, captures.layout), read_env(captures.code(entry), captures.layout)
    changed = capture.creation.slots.index(capture.slot)
    extracts = [slot.access for slot in reading.slots if not slot.address]
    return (
        type is not None
        and not reading.strays
        and all(record.shape.type is type for record in reading.records)
        and all(field.shape.source is type and field_of(field) not in (None, changed) for field in reading.fields)
        and all(one.opcode == "extractvalue" and len(one.shape.indices) == 1 for one in extracts)
    )


def _describes_its_env(code: Code) -> bool:
    """Attributes such as `dereferenceable` and `readonly` would be untrue of another layout."""
    shape = code.header.shape
    return not _HARMLESS_ATTRIBUTES.issuperset(shape.operands[shape.signature.env_index].attributes)


@lru_cache(maxsize=4)
def symbol_users(code: Code) -> dict[str, list[Statement]]:
    users: dict[str, list[Statement]] = {}
    for one in code.instructions:
        for name in {one.names[value.hole] for value in one.shape.values() if value.kind == "global"}:
            users.setdefault(name, []).append(one)
    return users


def _is_paired_once(code: Code, creation: Creation) -> bool:
    pairing = creation.pairing
    named = [one for one in symbol_users(code).get(creation.entry, ()) if one.callee != creation.entry]
    if len(named) != 1 or pairing.opcode != "insertvalue":
        return False
    return named[0] is pairing or real_uses(code, named[0].result) == [pairing]


def _direct_envs(analysis: Analysis) -> dict[Symbol, list[Site]]:
    """What each env-bearing entry is given by the calls that name it."""
    if _direct_envs not in analysis.calls.memo:
        names = {entry.symbol.name for entry in analysis.entries.values() if entry.takes_env}
        given: dict[Symbol, list[Site]] = {}
        for function, (_, facts) in analysis.flow.instances.items():
            for call in facts.calls:
                if call.callee in names:
                    callee = analysis.program.resolve(function.module, call.callee)
                    given.setdefault(callee, []).append(Site(function, call.env))
        analysis.calls.memo[_direct_envs] = given
    found: dict[Symbol, list[Site]] = analysis.calls.memo[_direct_envs]
    return found


def _is_given_another_env(analysis: Analysis, entry: Symbol) -> bool:
    """Inlining a creator leaves an env that is passed straight to the entry, and never paired with it."""
    paired = {Site(site.function, pair.env) for site, pair in analysis.entries[entry].pairings}
    held = (one.object for site in _direct_envs(analysis).get(entry, ()) for one in analysis.flow.held_at(site))
    return any(one.key not in paired for one in held)


def objection(analysis: Analysis, number: int, capture: Capture, alike_everywhere: bool = False) -> str:
    """Why this slot cannot change, or ''. `alike_everywhere` says that every copy of the closure will change so."""
    module, name = analysis.program.modules[number], capture.creation.entry
    captures, entry, item = captures_of(module), analysis.entry(number, name), module.find("@", name)
    if entry is None or item is None or item.kind != "define":
        return f"the body of `{name}` is not in this module"
    # The copy that the linker would choose may have been changed already.
    takes_env = entry.takes_env or (alike_everywhere and llgo.is_literal(name))
    if not takes_env or not captures.code(item).header.shape.signature.could_take_env:
        return f"`{name}` takes no env"
    if not alike_everywhere and {item.linkage, capture.item.linkage} & MERGEABLE_LINKAGES:
        return f"the linker may merge `{name}` with another module's copy"
    if not (llgo.is_literal(name) or item.linkage in LOCAL_LINKAGES or analysis.program.closed):
        return f"other modules can make closures of `{name}`"
    mentions, creator = analysis.flow.mentions(entry.symbol), captures.code(capture.item)
    makers = {site.function.name for site in mentions} if alike_everywhere else mentions
    if len(makers) != 1 or not _is_paired_once(creator, capture.creation):
        return f"`{name}` is shared by several creation sites"
    if _is_given_another_env(analysis, entry.symbol):
        return f"`{name}` is also called directly, with an env that may be made elsewhere"
    if not (_is_made_in_one_go(creator, capture.creation) and _is_read_by_field(captures, item, capture)):
        return f"the env of `{name}` is not made and read field by field, as the front end does it"
    if _describes_its_env(captures.code(item)):
        return f"the attributes of `{name}` describe the env that it has now"
    return ""


def first_objection(analysis: Analysis, number: int, variable: Variable) -> str:
    if any(cell.opcode not in ("call", "phi") for cell in variable.cells):
        return "its cell is not allocated on the heap by a plain call"
    return next(filter(None, (objection(analysis, number, capture) for capture in variable.usage.captures)), "")
