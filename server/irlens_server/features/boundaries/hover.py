"""Hovers on a table map, its elements, the functions in it, and offsets from them."""

from irlens.closures.describe import counted
from irlens.tables.arithmetic import spelled
from irlens.tables.slots import MAP_NAME, Slot, element_in
from irlens_server import markdown
from irlens_server.features.boundaries.tables import Tables, View
from irlens_server.server import Cursor, Server


def _linked(server: Server, view: View, slot: Slot) -> str:
    return markdown.link(f"slot {slot.number}", server.positions, element_in(view.program, slot).place)


def _of_function(server: Server, view: View, own: Slot) -> str:
    earlier = [slot for slot in view.table.slots if slot.function == own.function and slot != own]
    text = f"**Wasm table:** this function's own address is {_linked(server, view, own)}."
    return text + (f" It is also in {', '.join(_linked(server, view, slot) for slot in earlier)}." if earlier else "")


def _of_map(server: Server, view: View, cursor: Cursor) -> str:
    listed = view.listed()
    for slot in listed:
        place = element_in(view.program, slot).place
        if place.start <= cursor.offset <= place.end and slot.function:
            own = view.table.own[slot.function]
            if own == slot:
                return _of_function(server, view, own)
            address = _linked(server, view, own)
            return f"**Wasm table:** slot {slot.number}, a duplicate. The function's own address is {address}."
    if listed and cursor.offset <= cursor.item.name_span[1]:
        return f"**Wasm table map:** {counted(len(listed), 'slot')}, from {listed[0].number} to {listed[-1].number}."
    return ""


def _of_step(server: Server, view: View, cursor: Cursor) -> str:
    """An offset is shown where it is spelled out, and on each use of its result."""
    mention = cursor.mention
    used = mention.name if mention and mention.role == "local" else None
    for offset, slot in view.steps_in(cursor.item):
        is_whole = offset.place[2:] == cursor.item.code.span(offset.statement)
        if (is_whole and offset.statement.result == used) or (
            used is None and offset.place.start <= cursor.offset <= offset.place.end
        ):
            step = markdown.code(spelled(offset.name, offset.distance))
            if slot is None:
                return f"**Wasm table:** {step} is outside its map."
            function = markdown.code(slot.function.name) if slot.function else "no function"
            return f"**Wasm table:** {step} is {function}, in {_linked(server, view, slot)}."
    return ""


def register(server: Server, tables: Tables) -> None:
    async def table_hover(cursor: Cursor) -> str:
        view, mention = await tables.seen_from(cursor.module), cursor.mention
        if view is None:
            return ""
        if cursor.item.name == MAP_NAME:
            return _of_map(server, view, cursor)
        names_symbol = mention and mention.role in ("global", "global-definition")
        own = view.table.own.get(view.symbol(mention.name)) if mention and names_symbol else None
        sections = [_of_function(server, view, own) if own else "", _of_step(server, view, cursor)]
        return "\n\n".join(filter(None, sections))

    server.hover_sources.append(table_hover)
