"""Which variable each field of an entry's env holds."""

from irlens.closures.analysis import Analysis
from irlens.closures.captures import Variable, captures_of
from irlens.closures.entries import Entry
from irlens.closures.summary import Field


def env_fields(analysis: Analysis, entry: Entry) -> list[tuple[Field, Variable | None]]:
    place = analysis.program.place(entry.symbol)
    has_captures = entry.captures and place.item.kind == "define"
    held = {
        capture.slot.offset: variable
        for variable in (captures_of(place.module).seen_from(place.item) if has_captures else [])
        for capture in variable.usage.captures
        if capture.creation.entry == entry.symbol.name
    }
    return [(field, held.get(field.offset)) for field in entry.layout]
