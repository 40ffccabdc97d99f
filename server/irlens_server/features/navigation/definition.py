"""Go to definition."""

from lsprotocol import types as lsp

from irlens.syntax.module import Place
from irlens_server.server import Server


def register(server: Server) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_DEFINITION)
    async def definition(params: lsp.DefinitionParams) -> lsp.Location | None:
        module, item, _ = cursor = server.cursor(params.text_document.uri, params.position)
        mention = cursor.mention
        if mention is None:
            return None
        if mention.role in ("local", "label", "definition", "label-definition"):
            span = item.code.definition_span(mention.name)
            return server.positions.location(Place(module, item, *span)) if span else None
        found = module.find(item.text[mention.start], mention.name) if mention.role != "comment" else None
        return server.positions.location(Place.of_name(module, found)) if found else None
