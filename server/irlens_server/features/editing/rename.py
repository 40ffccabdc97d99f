"""Rename, and the check that an editor makes before it asks for the new name."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from irlens.editing.rename import crosses_modules, rename, require_renamable
from irlens.program.names import Name, name_at, word_at
from irlens.rewrites.refusal import Refusal
from irlens.syntax.module import Place
from irlens_server.server import Cursor, Server


@contextmanager
def _refusals_as_errors() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise JsonRpcException(f"Cannot rename: {refusal}", lsp.LSPErrorCodes.RequestFailed) from refusal


def _target(cursor: Cursor) -> tuple[Name, Place] | None:
    """The name at the cursor, and its spelling there without the sigil or a label's colon."""
    module, item, offset = cursor
    name, span = name_at(*cursor), word_at(item, offset)
    if not (name and span):
        return None
    if item.text[span.end - 1] == ":":
        return name, Place(module, item, span.start, span.end - 1)
    return (name, Place(module, item, span.start + 1, span.end)) if item.text[span.start] == name.sigil else None


def register(server: Server) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_PREPARE_RENAME)
    def prepare(params: lsp.PrepareRenameParams) -> lsp.Range | None:
        target = _target(server.cursor(params.text_document.uri, params.position))
        if target is None:
            return None
        name, place = target
        with _refusals_as_errors():
            require_renamable(name, place)
        # The range must hold the cursor, which may be on the sigil.
        span = server.positions.range(place)
        return lsp.Range(min(span.start, params.position), span.end)

    @server.feature(lsp.TEXT_DOCUMENT_RENAME, lsp.RenameOptions(prepare_provider=True))
    async def renamed(params: lsp.RenameParams) -> lsp.WorkspaceEdit | None:
        target = _target(server.cursor(params.text_document.uri, params.position))
        if target is None:
            return None
        name, place = target
        linked = (await server.program(place.module)).modules if crosses_modules(place.module, name) else ()
        others = [module for module in linked if module is not place.module]
        with _refusals_as_errors():
            return server.workspace_edit(await asyncio.to_thread(rename, name, place, params.new_name, others))
