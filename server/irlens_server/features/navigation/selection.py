"""Selection ranges: a word, its operand, its brackets, its instruction, its block, its function."""

from lsprotocol import types as lsp

from irlens.program.regions import enclosing_spans
from irlens.syntax.module import Place
from irlens_server.server import Server

# Each range nests inside the next in the reply, and the serialiser recurses.
_MOST_STEPS = 40


def register(server: Server) -> None:
    def around(uri: str, position: lsp.Position) -> lsp.SelectionRange:
        module, item, offset = server.cursor(uri, position)
        selection = None
        for span in reversed(enclosing_spans(item, offset)[:_MOST_STEPS]):
            selection = lsp.SelectionRange(server.positions.range(Place(module, item, *span)), selection)
        return selection or lsp.SelectionRange(lsp.Range(position, position))

    @server.feature(lsp.TEXT_DOCUMENT_SELECTION_RANGE)
    def selection_ranges(params: lsp.SelectionRangeParams) -> list[lsp.SelectionRange]:
        return [around(params.text_document.uri, position) for position in params.positions]
