"""The server's state, and what every feature needs from it."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, ParamSpec, TypeVar

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcInvalidParams
from pygls.lsp.server import LanguageServer

from irlens.limits import InputError
from irlens.program.program import Program
from irlens.syntax.code import Mention
from irlens.syntax.module import Edit, Module
from irlens.syntax.outline import Item
from irlens_server.positions import Positions
from irlens_server.protocol import Protocol
from irlens_server.scheduler import Scheduler
from irlens_server.settings import Settings
from irlens_server.workspace import Document, Workspace, path_of

P = ParamSpec("P")
T = TypeVar("T")


class Cursor(NamedTuple):
    """A position in a document. `offset` is within `item`."""

    module: Module
    item: Item
    offset: int

    @property
    def mention(self) -> Mention | None:
        return self.item.code.mention_at(self.offset)


Edits = Mapping[Module, Sequence[Edit]]


class NewFile(Module):
    """An empty module that stands, among edits, for a file that is yet to be made."""


class Action(NamedTuple):
    """A code action. `compute` runs on a thread once the edit is wanted, and may raise Refusal."""

    title: str
    kind: str
    compute: Callable[[], Edits]
    # Why it does not apply here, if it does not.
    disabled: str = ""
    fixes: lsp.Diagnostic | None = None


class Hint(NamedTuple):
    """An inlay hint, at an offset within its item."""

    offset: int
    label: str
    tooltip: str = ""


async def answers(sources: Sequence[Callable[P, Awaitable[T]]], *args: P.args, **kwargs: P.kwargs) -> list[T]:
    """What each source says. A module that is beyond the limits of one still gets the others."""
    found = []
    for source in sources:
        with suppress(InputError):
            found.append(await source(*args, **kwargs))
    return found


class Server(LanguageServer):
    def __init__(self) -> None:
        super().__init__("irlens", version("irlens"), protocol_cls=Protocol)
        self.files = Workspace()
        self.positions = Positions()
        self.settings = Settings()
        self._warned: set[str] = set()
        # Called with a document's URI after it opens, changes or closes, or with '' after any other change.
        self.on_change: list[Callable[[str], None]] = []
        self.scheduler = Scheduler(self, self.files)
        self.on_change.append(self.scheduler.supersede)
        # Several features answer one request. Each adds its source here, and the answers are joined in order.
        self.hover_sources: list[Callable[[Cursor], Awaitable[str]]] = []
        self.action_sources: list[Callable[[Cursor, lsp.CodeActionParams], Awaitable[list[Action]]]] = []
        self.hint_sources: list[Callable[[Module, Item], Awaitable[list[Hint]]]] = []

    def changed(self, uri: str = "") -> None:
        for listener in self.on_change:
            listener(uri)

    def buffer(self, uri: str) -> Document:
        if uri not in self.files.documents:
            raise JsonRpcInvalidParams(f"{uri} is not open")
        return self.files.documents[uri]

    def document(self, uri: str) -> Document:
        """The open buffer, or else the file."""
        if uri not in self.files.documents and (module := self.files.module_at(Path(path_of(uri)))):
            return Document(uri, None, module)
        return self.buffer(uri)

    def cursor(self, uri: str, position: lsp.Position) -> Cursor:
        module = self.document(uri).module
        return Cursor(module, *module.item_at(self.positions.offset(module, position)))

    async def program(self, module: Module) -> Program:
        return await asyncio.to_thread(self.files.program, module)

    def supports(self, path: str) -> object:
        """The client capability at a dotted path such as `workspace.apply_edit`, or None."""
        found: object = self.client_capabilities
        for name in path.split("."):
            found = getattr(found, name, None)
        return found

    def can_create_files(self) -> bool:
        operations = self.supports("workspace.workspace_edit.resource_operations")
        can_list = self.supports("workspace.workspace_edit.document_changes")
        return bool(can_list) and isinstance(operations, list | tuple) and "create" in operations

    def warn(self, message: str) -> None:
        self.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Warning, f"irlens: {message}"))

    def warn_once(self, message: str) -> None:
        if message not in self._warned:
            self._warned.add(message)
            self.warn(message)

    def notify_plainly(self, method: str, params: object) -> None:
        """Sends params that are JSON data already."""
        self.protocol._send_data({"jsonrpc": "2.0", "method": method, "params": params})

    def workspace_edit(self, edits: Edits) -> lsp.WorkspaceEdit:
        """One edit of several modules, tied to the versions that it was computed from where the client can."""
        changes = []
        for module, own in edits.items():
            document = self.files.document_at(module.path)
            if document and document.module is not module:
                raise JsonRpcInvalidParams(f"{module.path} changed while the edit was computed; try again")
            identifier = lsp.OptionalVersionedTextDocumentIdentifier(
                self.positions.uri(module), document.version if document else None
            )
            changes.append((identifier, [self.positions.text_edit(module, edit) for edit in own]))
        if self.supports("workspace.workspace_edit.document_changes"):
            created = [lsp.CreateFile(self.positions.uri(module)) for module in edits if isinstance(module, NewFile)]
            return lsp.WorkspaceEdit(document_changes=[*created, *(lsp.TextDocumentEdit(*one) for one in changes)])
        return lsp.WorkspaceEdit(changes={identifier.uri: own for identifier, own in changes})
