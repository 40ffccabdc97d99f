"""Inlay hints with the slot of each element of a table map, of each function in it, and of offsets from them."""

from collections import Counter
from collections.abc import Iterator

from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens.tables.slots import MAP_NAME, element_in
from irlens_server.features.boundaries.tables import Tables, View
from irlens_server.server import Hint, Server


def _on_elements(view: View) -> Iterator[Hint]:
    listings = Counter(slot.function for slot in view.table.slots)
    for slot in view.listed():
        label = f"slot {slot.number}"
        if slot.function and listings[slot.function] > 1:
            own = view.table.own[slot.function]
            label += ", own address" if own == slot else f", duplicate of {own.number}"
        yield Hint(element_in(view.program, slot).place.end, label)


def _on_item(view: View, item: Item) -> Iterator[Hint]:
    if item.is_function and (own := view.table.own.get(view.symbol(item.name))):
        yield Hint(item.name_span[1], f"slot {own.number}")
    for offset, slot in view.steps_in(item):
        if slot and slot.function:
            yield Hint(offset.place.end, f"slot {slot.number}: {slot.function.name}")


def register(server: Server, tables: Tables) -> None:
    async def slot_hints(module: Module, item: Item) -> list[Hint]:
        view = await tables.seen_from(module) if item.is_function or item.kind == "global" else None
        if view is None:
            return []
        return list(_on_elements(view) if item.name == MAP_NAME else _on_item(view, item))

    server.hint_sources.append(slot_hints)
