"""Document symbols, and the search for a symbol in the workspace."""

import asyncio
from collections.abc import Iterator
from heapq import nsmallest

from lsprotocol import types as lsp

from irlens.program.demangling import brief_name, demangle
from irlens.program.files import modules_in
from irlens.program.regions import block_regions
from irlens.syntax.lexer import is_numbered, spell
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import Item
from irlens_server.features.navigation.pacing import paced
from irlens_server.server import Server

_KINDS = {
    "define": lsp.SymbolKind.Function,
    "declare": lsp.SymbolKind.Interface,
    "global": lsp.SymbolKind.Variable,
    "type": lsp.SymbolKind.Struct,
    "comdat": lsp.SymbolKind.Package,
    "attributes": lsp.SymbolKind.Property,
    "metadata": lsp.SymbolKind.Object,
}
_NAME_WIDTH = 100
_MOST_MATCHES = 200
# Editors ask for the outline after every edit, and blocks outnumber everything else in it.
_MOST_CHARACTERS_WITH_BLOCKS = 1_000_000


def _as_written(item: Item) -> str:
    return item.text[slice(*item.name_span)]


def _title(item: Item) -> str:
    return (item.kind != "comdat" and brief_name(item.name, _NAME_WIDTH)) or _as_written(item)


def _listed(module: Module) -> Iterator[Item]:
    """Numbered metadata is left out, and so is a comdat that only repeats a symbol's name."""
    for item in module.of_kind(*_KINDS):
        numbered = item.kind == "metadata" and is_numbered(item.name)
        if item.name and not numbered and not (item.kind == "comdat" and module.find("@", item.name)):
            yield item


def _rank(item: Item, words: list[str]) -> tuple[int, int] | None:
    """Lower is better. None unless the raw or the demangled name holds every word."""
    names = [name.lower() for name in (item.name, demangle(item.name)) if name]
    matching = [name for name in names if all(word in name for word in words)]
    if not matching:
        return None
    query = " ".join(words)
    return min((0 if name.startswith(query) else 1, len(name)) for name in matching)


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
        return lsp.DocumentSymbol(title, _KINDS[item.kind], whole, name, detail, children=blocks or None)

    def flat_entry(place: Place) -> lsp.SymbolInformation:
        location = server.positions.location(place)
        return lsp.SymbolInformation(location=location, name=_title(place.item), kind=_KINDS[place.item.kind])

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

    def search(opened: list[Module], words: list[str]) -> list[lsp.SymbolInformation]:
        on_disk = (server.files.module_at(path) for folder in server.files.folders for path in modules_in(folder))
        matches = [
            (rank, Place.of_name(module, item))
            for module in {one.path: one for one in (*filter(None, on_disk), *opened)}.values()
            for item in module.of_kind("define", "global", "type")
            if item.name and (item.is_definition or item.kind == "type") and (rank := _rank(item, words))
        ]
        return [flat_entry(place) for _, place in nsmallest(_MOST_MATCHES, matches, key=lambda match: match[0])]

    @server.feature(lsp.WORKSPACE_SYMBOL)
    async def workspace_symbols(params: lsp.WorkspaceSymbolParams) -> list[lsp.SymbolInformation]:
        opened = [document.module for document in server.files.documents.values()]
        return await asyncio.to_thread(search, opened, [word.strip('@%"') for word in params.query.lower().split()])
