"""The source names of a struct's fields. Nothing links a type to its debug info, so they meet by name and size."""

import re
from collections.abc import Iterator
from itertools import islice

from irlens.program.layout import layout_of
from irlens.program.metadata import Node, follow, named_nodes, node_of
from irlens.syntax.module import Module
from irlens.syntax.types import Type

# Clang writes `struct.ns::Name.12` for `ns::Name<…>`.
_CLANG_NAME = re.compile(r"(?:struct|class)\.(?:.*::)?([^.<]+)").match
_MOST_CANDIDATES = 20


def _composites(module: Module, name: str) -> Iterator[Node]:
    plain, templated = f'"{name}"', f'"{name}<'
    for item in [item for item in module.items if name in item.text]:
        if item.kind == "metadata" and (plain in item.text or templated in item.text):
            node = node_of(item)
            if node.text("name").partition("<")[0] == name:
                is_typedef = node.fields.get("tag") == "DW_TAG_typedef"
                yield follow(module, node, "baseType") if is_typedef else node


def field_names(module: Module, type: Type) -> dict[int, str]:
    """By offset in bytes. An offset is left out unless every candidate gives it the same name."""
    if type.kind != "named":
        return {}
    clang_name, bits = _CLANG_NAME(type.name), 8 * layout_of(module).size(type)
    candidates = _composites(module, clang_name[1] if clang_name else type.name)
    fitting = (node for node in candidates if node.kind == "DICompositeType" and node.number("size") == bits)
    names: dict[int, set[str]] = {}
    for composite in islice(fitting, _MOST_CANDIDATES):
        elements = module.find("!", composite.fields.get("elements", "")[1:])
        for member in map(node_of, named_nodes(module, elements) if elements else ()):
            is_field = member.fields.get("tag") == "DW_TAG_member" and member.number("size")
            if is_field and "DIFlagBitField" not in member.fields.get("flags", ""):
                names.setdefault(member.number("offset") // 8, set()).add(member.text("name"))
    return {offset: found.pop() for offset, found in names.items() if len(found) == 1}
