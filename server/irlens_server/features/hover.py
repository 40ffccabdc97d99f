"""Hover: what each source has to say about the cursor."""

from lsprotocol import types as lsp

from irlens.syntax.module import Place
from irlens_server.server import Server, answers


def register(server: Server) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_HOVER)
    async def hover(params: lsp.HoverParams) -> lsp.Hover | None:
        cursor = server.cursor(params.text_document.uri, params.position)
        mention = cursor.mention
        if mention and mention.role == "comment":
            return None
        sections = list(filter(None, await answers(server.hover_sources, cursor)))
        if not sections:
            return None
        place = Place(cursor.module, cursor.item, mention.start, mention.end) if mention else None
        content = lsp.MarkupContent(lsp.MarkupKind.Markdown, "\n\n---\n\n".join(sections))
        return lsp.Hover(content, server.positions.range(place) if place else None)
