"""References across the program, and highlights within one document."""

from heapq import nsmallest
from itertools import chain, zip_longest

from lsprotocol import types as lsp

from irlens.program.names import definition_in, name_at, occurrences
from irlens.syntax.module import Place
from irlens_server.features.navigation.pacing import paced
from irlens_server.features.navigation.scope import modules_sharing
from irlens_server.server import Server

# Editors ask at every move of the cursor, and one metadata node can have tens of thousands of uses.
_MOST_HIGHLIGHTS = 500


def register(server: Server) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_REFERENCES)
    async def references(params: lsp.ReferenceParams) -> list[lsp.Location] | None:
        cursor = server.cursor(params.text_document.uri, params.position)
        name = name_at(*cursor)
        if name is None:
            return None
        found = []
        for module in await modules_sharing(server, cursor.module, name):
            left_out = None if params.context.include_declaration else definition_in(module, name)
            uri = server.positions.uri(module)
            async for place in paced(occurrences(module, name)):
                if place != left_out:
                    found.append(lsp.Location(uri, server.positions.range(place)))
        return found

    @server.feature(lsp.TEXT_DOCUMENT_DOCUMENT_HIGHLIGHT)
    def highlights(params: lsp.DocumentHighlightParams) -> list[lsp.DocumentHighlight] | None:
        module, item, _ = cursor = server.cursor(params.text_document.uri, params.position)
        name = name_at(*cursor)
        if name is None:
            return None
        index, defined = module.index_of(item), definition_in(module, name)
        nearest_first = filter(
            None, chain.from_iterable(zip_longest(module.items[index::-1], module.items[index + 1 :]))
        )
        kinds = lsp.DocumentHighlightKind
        found: list[Place] = []
        for place in occurrences(module, name, nearest_first):
            if len(found) >= _MOST_HIGHLIGHTS and place.item is not item:
                break
            found.append(place)
        if not name.function and len(found) > _MOST_HIGHLIGHTS:
            found = nsmallest(_MOST_HIGHLIGHTS, found, key=lambda place: abs(place.start - cursor.offset))
        return [
            lsp.DocumentHighlight(server.positions.range(place), kinds.Write if place == defined else kinds.Read)
            for place in sorted(found, key=lambda place: place.span)
        ]
