"""Go to definition, and to declaration."""

from lsprotocol import types as lsp

from irlens.program.names import Name, definition_in, name_at
from irlens.program.program import Program
from irlens.syntax.keywords import REPLACEABLE_LINKAGES
from irlens.syntax.module import Module, Place
from irlens.syntax.types import OPAQUE
from irlens_server.features.navigation.scope import modules_sharing
from irlens_server.features.navigation.source import source_behind_keyword
from irlens_server.server import Server


def _is_final(place: Place, name: Name) -> bool:
    """Whether no other module can hold a better definition."""
    item = place.item
    if name.sigil == "@":
        return item.is_definition and item.linkage not in (*REPLACEABLE_LINKAGES, "available_externally")
    return item.kind != "type" or item.code.header.shape.type is not OPAQUE


def register(server: Server) -> None:
    async def copies(module: Module, name: Name) -> list[Place]:
        return [place for one in await modules_sharing(server, module, name) if (place := definition_in(one, name))]

    async def defined(module: Module, name: Name) -> Place | None:
        own = definition_in(module, name)
        if own and _is_final(own, name):
            return own
        found = await copies(module, name)
        if name.sigil == "@" and found:
            program = Program([place.module for place in found])
            return program.place(program.resolve(0, name.name))
        return next((place for place in found if _is_final(place, name)), own)

    @server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: lsp.DefinitionParams) -> lsp.Location | None:
        cursor = server.cursor(params.text_document.uri, params.position)
        name = name_at(*cursor)
        if name is None:
            return source_behind_keyword(server, cursor)
        place = await defined(cursor.module, name)
        return server.positions.location(place) if place else None

    @server.feature(lsp.TEXT_DOCUMENT_DECLARATION)
    async def declaration(params: lsp.DeclarationParams) -> list[lsp.Location] | None:
        cursor = server.cursor(params.text_document.uri, params.position)
        name = name_at(*cursor)
        own = name and definition_in(cursor.module, name)
        if not name or not own:
            return None
        found = await copies(cursor.module, name) if name.sigil == "@" and own.item.is_definition else []
        declared = [place for place in found if not place.item.is_definition]
        return [server.positions.location(place) for place in declared or [own]]
