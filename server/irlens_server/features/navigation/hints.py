"""Inlay hints for any front end's IR. Each kind has a setting of its own name."""

from collections.abc import Iterator

from irlens.program.debuginfo import debug_node, described_variables, location_of
from irlens.program.demangling import brief_name
from irlens.program.layout import layout_of
from irlens.program.members import selected_member
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens_server.features.navigation.excerpts import clipped
from irlens_server.features.navigation.source import file_and_line
from irlens_server.server import Hint, Server

_WIDTH = 60


def _implicit_names(module: Module, item: Item) -> Iterator[Hint]:
    code, why = item.code, "The number that LLVM gives it"
    for name, value in zip(code.parameters, code.header.shape.operands):
        if value.hole < 0:
            yield Hint(code.span(code.header, value).end, f"%{name}", why)
    for block in code.blocks:
        if not block.label:
            before = code.instructions[block.first - 1] if block.first else code.header
            yield Hint(code.span(before).end, f"{block.name}:", why)
    for statement in code.instructions:
        if statement.result and statement.shape.result < 0:
            yield Hint(code.span(statement).start, f"%{statement.result} = ", why)


def _field_offsets(module: Module, item: Item) -> Iterator[Hint]:
    code, layout = item.code, layout_of(module)
    for statement in code.instructions:
        shape = statement.shape
        goes_inside = shape.opcode == "getelementptr" and len(shape.operands) > 2
        if goes_inside and (member := selected_member(layout, shape.source, shape.operands[1:])):
            label = f"{clipped(member.type.text, _WIDTH)} at {member.distance}"
            yield Hint(code.offset(statement, shape.metadata_at), label, "The member selected, and its offset in bytes")


def _variable_names(module: Module, item: Item) -> Iterator[Hint]:
    code = item.code
    for local, variable in described_variables(module, item).items():
        # Clang's `%x.addr` says it already.
        if local.partition(".")[0] != variable and (span := code.definition_span(local)):
            yield Hint(span.end, clipped(variable, _WIDTH), "The variable's name in the source")


def _demangled_names(module: Module, item: Item) -> Iterator[Hint]:
    code = item.code
    if name := brief_name(item.name, _WIDTH):
        yield Hint(item.name_span[1], clipped(name, 2 * _WIDTH))
    for statement in code.instructions:
        if statement.shape.callee and (name := brief_name(statement.callee, _WIDTH)):
            yield Hint(code.span(statement, statement.shape.callee).end, clipped(name, 2 * _WIDTH))


def _source_lines(module: Module, item: Item) -> Iterator[Hint]:
    code, previous = item.code, None
    for statement in code.instructions:
        location = location_of(module, debug_node(module, code, statement))
        if location and location.line and (location.path, location.line) != previous:
            previous = location.path, location.line
            yield Hint(code.span(statement).end, file_and_line(location))


def register(server: Server) -> None:
    async def hints(module: Module, item: Item) -> list[Hint]:
        if not item.is_function and item.kind != "global":
            return []
        wanted, has_body = server.settings.inlay_hints, item.kind == "define"
        kinds = (
            (wanted.implicit_names and has_body, _implicit_names),
            (wanted.field_offsets and has_body, _field_offsets),
            (wanted.variable_names and has_body, _variable_names),
            (wanted.demangled_names, _demangled_names),
            (wanted.source_lines and has_body, _source_lines),
        )
        return sorted(hint for is_on, find in kinds if is_on for hint in find(module, item))

    server.hint_sources.append(hints)
