"""Inlay hints: those of each source, for the items in view."""

from lsprotocol import types as lsp

from irlens_server.server import Server, answers


def register(server: Server) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_INLAY_HINT)
    async def inlay_hints(params: lsp.InlayHintParams) -> list[lsp.InlayHint]:
        module = server.document(params.text_document.uri).module
        start, end = (server.positions.offset(module, one) for one in (params.range.start, params.range.end))
        found = []
        for index in range(module.index_at(start), module.index_at(end) + 1):
            for hints in await answers(server.hint_sources, module, module.items[index]):
                for within, label, tooltip in hints:
                    if start <= (offset := module.starts[index] + within) <= end:
                        position = server.positions.position(module, offset)
                        found.append(lsp.InlayHint(position, label, tooltip=tooltip or None, padding_left=True))
        return found
