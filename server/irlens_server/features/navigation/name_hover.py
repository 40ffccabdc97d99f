"""Hover for values, blocks, globals, types, attribute groups, comdats, metadata, strings and field addresses."""

from irlens.closures.describe import counted
from irlens.limits import InputError
from irlens.program.cfg import predecessors, successors
from irlens.program.debuginfo import described_variables, variable_name
from irlens.program.demangling import brief_name
from irlens.program.field_names import field_names
from irlens.program.layout import layout_of
from irlens.program.members import has_size, selected_member
from irlens.program.metadata import named_nodes
from irlens.program.names import Name, definition_in, name_at, word_at
from irlens.program.regions import holds, statement_at
from irlens.syntax.code import Span, Statement
from irlens.syntax.lexer import spell, unescape
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import Item
from irlens.syntax.shapes import Value
from irlens.syntax.types import UNKNOWN, Type, named
from irlens_server import markdown
from irlens_server.features.navigation.excerpts import clipped, excerpt, first_of
from irlens_server.positions import Positions
from irlens_server.server import Cursor, Server

_MOST_FIELDS = 24
_MOST_BLOCKS = 12
_MOST_NODES = 6
_WIDE = 600
_ESCAPES = {"\n": "\\n", "\t": "\\t", "\r": "\\r", "\0": "\\0", "\\": "\\\\", '"': '\\"'}


def _local(name: str) -> str:
    return "%" + spell(name)


def _size(module: Module, type: Type) -> str:
    layout = layout_of(module)
    if not has_size(layout, type):
        return ""
    size, align, _ = layout.measure(type)
    return f"{counted(size, 'byte')}, aligned to {align}"


def _member(module: Module, source: Type, operands: tuple[Value, ...]) -> str:
    member = selected_member(layout_of(module), source, operands[1:])
    if member is None:
        return ""
    path, type = (markdown.code(clipped(text, 120)) for text in (member.path, member.type.text))
    field = field_names(module, member.owner).get(member.field_offset)
    called = f" (field {markdown.code(field)})" if field else ""
    return f"Selects {path}{called}: {type} at {member.distance} bytes"


def _value_type(module: Module, item: Item, name: str) -> Type:
    code = item.code
    if name in code.parameters:
        return code.header.shape.operands[code.parameters.index(name)].type
    try:
        return layout_of(module).type_of(code.definitions[name].shape)
    except InputError:
        return UNKNOWN


def _value(place: Place, name: str) -> list[str]:
    module, item, code = place.module, place.item, place.item.code
    facts = [markdown.code(f"{_local(name)}: {clipped(_value_type(module, item, name).text)}")]
    if name in code.parameters:
        position = code.parameters.index(name)
        facts.append(f"parameter {position + 1} of {len(code.parameters)}")
        written, member = code.span(code.header, code.header.shape.operands[position], typed=True), ""
    else:
        statement = code.definitions[name]
        shape = statement.shape
        written = Span(code.span(statement).start, code.offset(statement, shape.metadata_at))
        member = _member(module, shape.source, shape.operands) if shape.opcode == "getelementptr" else ""
    if variable := variable_name(module, item, name) or described_variables(module, item).get(name):
        facts.append(f"variable {markdown.code(variable)}")
    return [" · ".join(facts), markdown.block(excerpt(item, written)), member]


def _block(positions: Positions, place: Place, name: str) -> list[str]:
    code = place.item.code

    def links(names: list[str]) -> str:
        shown = []
        for one in first_of(list(dict.fromkeys(names)), _MOST_BLOCKS):
            target = definition_in(place.module, Name("%", one, place.item))
            shown.append(
                markdown.link(markdown.code(_local(one)), positions, target) if target else markdown.plain(one)
            )
        return ", ".join(shown) or "none"

    block = code.block_named[name]
    kind = "entry block" if block is code.blocks[0] else "block"
    return [
        f"{markdown.code(_local(name))} · {kind} of {counted(block.end - block.first, 'instruction')}",
        f"Predecessors: {links(predecessors(code)[name])}",
        f"Successors: {links(successors(code, block))}",
    ]


def _decoded(literal: str) -> str:
    """A literal's bytes as UTF-8 text, with C's escapes for what cannot be shown."""
    data = unescape(literal.partition('"')[2].removesuffix('"'))
    shown = "".join(
        _ESCAPES.get(c)
        or (c if c.isprintable() else "".join(f"\\x{b:02x}" for b in c.encode(errors="surrogateescape")))
        for c in data[:_WIDE].decode(errors="surrogateescape")
    )
    return markdown.block(f'"{clipped(shown, _WIDE - 1)}"', "c") + "\n\n" + counted(len(data), "byte")


def _source_name(item: Item) -> str:
    name = brief_name(item.name, 300)
    return markdown.block(clipped(name, _WIDE), "cpp") if name else ""


def _symbol(module: Module, item: Item) -> list[str]:
    code, header = item.code, item.code.header
    written = markdown.block(excerpt(item, code.span(header), _WIDE if item.is_function else 240).removesuffix(" {"))
    if item.is_function:
        return [_source_name(item), written]
    texts = [code.source(header, value) for value in header.shape.operands if value.kind == "string"]
    return [_source_name(item), written, _decoded(texts[0]) if texts else _size(module, header.shape.type)]


def _type(module: Module, item: Item) -> list[str]:
    body = item.code.header.shape.type
    size = _size(module, body)
    if not size or body.kind != "struct" or not body.elements:
        return [markdown.block(excerpt(item)), size]
    layout, names = layout_of(module), field_names(module, named(item.name))
    rows = [
        f"{index:>5}  {offset:>6}  {layout.size(field):>4}  {clipped(field.text, 80)}  {names.get(offset, '')}".rstrip()
        for index, (field, offset) in enumerate(zip(body.elements, layout.measure(body).offsets))
    ]
    padding = layout.size(body) - sum(map(layout.size, body.elements))
    facts = [
        markdown.code(_local(item.name)),
        size + ", packed" * body.count + f", {padding} of padding" * bool(padding),
    ]
    table = "\n".join(["field  offset  size  type", *first_of(rows, _MOST_FIELDS)])
    return [" · ".join(facts), markdown.block(table, "text")]


def _metadata(module: Module, item: Item) -> list[str]:
    """A node, and under it the nodes that it names."""
    children = named_nodes(module, item)
    lines = [excerpt(item, width=_WIDE), *(excerpt(child, width=160) for child in children[:_MOST_NODES])]
    hidden = len(children) - _MOST_NODES
    return [markdown.block("\n".join(lines + [f"… {hidden} more"] * (hidden > 0)))]


def _about_name(positions: Positions, module: Module, name: Name) -> list[str]:
    place = definition_in(module, name)
    if place is None:
        return []
    item = place.item
    if name.function:
        is_value = name.name in item.code.parameters or name.name in item.code.definitions
        return _value(place, name.name) if is_value else _block(positions, place, name.name)
    match name.sigil:
        case "@":
            return _symbol(module, item)
        case "%":
            return _type(module, item)
        case "!":
            return _metadata(module, item)
    return [_source_name(item), markdown.block(excerpt(item, width=2 * _WIDE))]


def _member_at(cursor: Cursor, statement: Statement) -> str:
    """What the innermost `getelementptr` around the cursor selects, be it an instruction or a constant."""
    shape, code = statement.shape, cursor.item.code
    for value in reversed(list(shape.values())):
        if value.word == "getelementptr" and holds(code.span(statement, value), cursor.offset):
            return _member(cursor.module, value.source, value.parts)
    return _member(cursor.module, shape.source, shape.operands) if shape.opcode == "getelementptr" else ""


def register(server: Server) -> None:
    async def hover(cursor: Cursor) -> str:
        module, item, offset = cursor
        if name := name_at(*cursor):
            return "\n\n".join(filter(None, _about_name(server.positions, module, name)))
        span = word_at(item, offset)
        word = item.text[slice(*span)] if span else ""
        if word.startswith('c"') or ("\\" in word and '"' in word):
            return _decoded(word)
        statement = statement_at(item, offset) if word else None
        return _member_at(cursor, statement) if statement else ""

    server.hover_sources.append(hover)
