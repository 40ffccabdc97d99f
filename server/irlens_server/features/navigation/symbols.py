"""Document symbols."""

from collections.abc import Iterator

from lsprotocol import types as lsp

from irlens.program.demangling import brief_name
from irlens.program.regions import block_regions
from irlens.syntax.lexer import is_numbered, spell
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import Item
from irlens_server.features.navigation.pacing import paced
from irlens_server.server import Server

KINDS = {
    "define": lsp.SymbolKind.Function,
    "declare": lsp.SymbolKind.Interface,
    "global": lsp.SymbolKind.Variable,
    "type": lsp.SymbolKind.Struct,
    "comdat": lsp.SymbolKind.Package,
    "attributes": lsp.SymbolKind.Property,
    "metadata": lsp.SymbolKind.Object,
}
NAME_WIDTH = 100
# Editors ask for the outline after every edit, and blocks outnumber everything else in it.
_MOST_CHARACTERS_WITH_BLOCKS = 1_000_000


def _as_written(item: Item) -> str:
    return item.text[slice(*item.name_span)]


def _title(item: Item) -> str:
    return (item.kind != "comdat" and brief_name(item.name, NAME_WIDTH)) or _as_written(item)


def _listed(module: Module) -> Iterator[Item]:
    """Numbered metadata is left out, and so is a comdat that only repeats a symbol's name."""
    for item in module.of_kind(*KINDS):
        numbered = item.kind == "metadata" and is_numbered(item.name)
        if item.name and not numbered and not (item.kind == "comdat" and module.find("@", item.name)):
            yield item


def register(server: Server) -> None:
    def outline_entry(module: Module, item: Item, with_blocks: bool) -> lsp.DocumentSymbol:
        def range_of(span: tuple[int, int]) -> lsp.Range:
            return server.positions.range(Place(module, item, *span))

        blocks = [
            lsp.DocumentSymbol(spell(one.name) + ":", lsp.SymbolKind.Key, range_of(one.whole), range_of(one.label))
            for one in (block_regions(item) if with_blocks and item.kind == "define" else ())
        ]
        title = _title(item)
        detail = None if title == _as_written(item) else _as_written(item)
        whole, name = range_of(item.content), range_of(item.name_span)
        return lsp.DocumentSymbol(title, KINDS[item.kind], whole, name, detail, children=blocks or None)

    def flat_entry(place: Place) -> lsp.SymbolInformation:
        location = server.positions.location(place)
        return lsp.SymbolInformation(location=location, name=_title(place.item), kind=KINDS[place.item.kind])

    @server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_SYMBOL)
    async def document_symbols(
        params: lsp.DocumentSymbolParams,
    ) -> list[lsp.DocumentSymbol] | list[lsp.SymbolInformation]:
        module = server.document(params.text_document.uri).module
        items = paced(_listed(module))
        if not server.supports("text_document.document_symbol.hierarchical_document_symbol_support"):
            return [flat_entry(Place(module, item, *item.content)) async for item in items]
        with_blocks = module.starts[-1] <= _MOST_CHARACTERS_WITH_BLOCKS
        return [outline_entry(module, item, with_blocks) async for item in items]
