"""Keeps open documents in step with the editor."""

from lsprotocol import types as lsp

from irlens.limits import MAX_MODULE_BYTES
from irlens.syntax.module import Edit, Module
from irlens_server.server import Server
from irlens_server.workspace import Document, path_of


def _well_formed(text: str) -> str:
    """An editor's buffer can hold half of a surrogate pair, which no encoding can."""
    return text if text.isascii() else text.encode(errors="replace").decode()


def register(server: Server) -> None:
    def store(uri: str, version: int, module: Module) -> None:
        server.files.documents[uri] = Document(uri, version, module)
        server.changed(uri)

    @server.feature(lsp.TEXT_DOCUMENT_DID_OPEN)
    def opened(params: lsp.DidOpenTextDocumentParams) -> None:
        given = params.text_document
        if len(given.text) > MAX_MODULE_BYTES:
            server.warn(f"{given.uri} is larger than the limit of {MAX_MODULE_BYTES >> 20} MB")
            return
        path = path_of(given.uri)
        server.positions.uris[path] = given.uri
        store(given.uri, given.version, Module.parse(_well_formed(given.text), path))

    @server.feature(lsp.TEXT_DOCUMENT_DID_CHANGE)
    def changed(params: lsp.DidChangeTextDocumentParams) -> None:
        module = server.buffer(params.text_document.uri).module
        for change in params.content_changes:
            ends = [0, module.starts[-1]]
            if isinstance(change, lsp.TextDocumentContentChangePartial):
                ends = [server.positions.offset(module, end) for end in (change.range.start, change.range.end)]
            module = module.edited(Edit(min(ends), max(ends), _well_formed(change.text)))
        store(params.text_document.uri, params.text_document.version, module)

    @server.feature(lsp.TEXT_DOCUMENT_DID_CLOSE)
    def closed(params: lsp.DidCloseTextDocumentParams) -> None:
        server.files.close(params.text_document.uri)
        server.changed(params.text_document.uri)
