"""Which member of an aggregate a `getelementptr` selects."""

from collections.abc import Sequence
from typing import NamedTuple

from irlens.limits import InputError
from irlens.program.layout import Layout
from irlens.syntax import types
from irlens.syntax.shapes import Value
from irlens.syntax.types import Type


class Member(NamedTuple):
    """`path` reads as in `%T[i].2`. The address is `offset` bytes, plus a multiple of `stride`, from the base."""

    path: str
    type: Type
    offset: int
    stride: int
    # The innermost struct on the path, or UNKNOWN, and the offset in it of the field that the path takes.
    owner: Type
    field_offset: int

    @property
    def distance(self) -> str:
        return f"{self.offset:+}" + (f" + n×{self.stride}" if self.stride else "")


def selected_member(layout: Layout, source: Type, indices: Sequence[Value]) -> Member | None:
    """None where the indices do not fit the type, or the type has no size."""
    path, type = source.text, types.array(0, source)
    owner, field_offset = types.UNKNOWN, 0
    if not indices or not has_size(layout, source):
        return None
    for position, index in enumerate(indices):
        inner, offset = layout.member(type, [index.number or 0])
        if layout.resolve(type).kind == "struct":
            if index.number is None:
                return None
            path, owner, field_offset = f"{path}.{index.number}", type, offset
        elif position or index.number != 0 or len(indices) == 1:
            path += f"[{'n' if index.number is None else index.number}]"
        type = inner
    if type is types.UNKNOWN:
        return None
    return Member(path, type, *layout.displacement(source, indices), owner, field_offset)


def has_size(layout: Layout, type: Type) -> bool:
    """Whether a size is known before run time: nothing in the type is opaque, scalable or recursive."""
    try:
        layout.measure(type)
    except InputError:
        return False
    waiting, seen = [type], set()
    while waiting:
        body = layout.resolve(waiting.pop())
        if body.kind in ("opaque", "other", "void", "function") or body.text.startswith("<vscale"):
            return False
        if body.kind != "ptr" and body not in seen:
            seen.add(body)
            waiting += body.elements
    return True
