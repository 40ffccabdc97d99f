"""Formatting of a document or of some lines."""

import asyncio

from lsprotocol import types as lsp

from irlens.editing.formatting import format_edits
from irlens.syntax.module import Module
from irlens_server.server import Server


def register(server: Server) -> None:
    def text_edits(module: Module, start: int, end: int) -> list[lsp.TextEdit]:
        return [server.positions.text_edit(module, edit) for edit in format_edits(module, start, end)]

    @server.feature(lsp.TEXT_DOCUMENT_FORMATTING)
    async def whole(params: lsp.DocumentFormattingParams) -> list[lsp.TextEdit]:
        module = server.document(params.text_document.uri).module
        return await asyncio.to_thread(text_edits, module, 0, module.starts[-1])

    @server.feature(lsp.TEXT_DOCUMENT_RANGE_FORMATTING)
    async def lines(params: lsp.DocumentRangeFormattingParams) -> list[lsp.TextEdit]:
        module = server.document(params.text_document.uri).module
        first, end = params.range.start, params.range.end
        # A selection of whole lines ends at the start of the next, which it leaves out.
        last = end.line - (end.character == 0 and end.line > first.line)
        stop = module.line_start(last) + len(module.line_text(last))
        return await asyncio.to_thread(text_edits, module, module.line_start(first.line), stop)
