"""The search for a symbol in the workspace, from an index that is kept up in the background.

The index holds names and positions but no text, so a workspace of any size costs little memory.
"""

import asyncio
from contextlib import suppress
from heapq import nsmallest
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types as lsp

from irlens.limits import InputError
from irlens.program.demangling import demangle
from irlens.program.files import modules_in, read_module
from irlens.syntax.module import Module
from irlens_server.features.navigation.symbols import KINDS, title_of
from irlens_server.positions import Positions
from irlens_server.progress import Progress
from irlens_server.server import Server
from irlens_server.workspace import Stamp, stamp_of

_MOST_MATCHES = 200
# Indexing waits this long after a change, so that it never competes with opening a file or with typing.
_IDLE_SECONDS = 1.0


class _Entry(NamedTuple):
    # The raw and the demangled name, in lower case.
    names: tuple[str, ...]
    title: str
    kind: lsp.SymbolKind
    start: tuple[int, int]
    end: tuple[int, int]


def _entries(positions: Positions, module: Module) -> list[_Entry]:
    if _Entry not in module.memo:
        module.memo[_Entry] = [
            _Entry(
                tuple(name.lower() for name in (item.name, demangle(item.name)) if name),
                title_of(item),
                KINDS[item.kind],
                *(positions.line_and_character(module, base + offset) for offset in item.name_span),
            )
            for item, base in zip(module.items, module.starts)
            if item.name and (item.is_definition or item.kind == "type")
        ]
    found: list[_Entry] = module.memo[_Entry]
    return found


def _rank(entry: _Entry, words: list[str]) -> tuple[int, int] | None:
    """Lower is better. None unless the raw or the demangled name holds every word."""
    matching = (name for name in entry.names if all(word in name for word in words))
    return min(((0 if name.startswith(" ".join(words)) else 1, len(name)) for name in matching), default=None)


class _Index:
    def __init__(self, server: Server) -> None:
        self._server = server
        self._files: dict[Path, tuple[Stamp, list[_Entry]]] = {}
        self._background: asyncio.Task[None] | None = None
        self._is_current, self._updating = False, asyncio.Lock()

    def _outdated(self) -> list[Path]:
        """Forgets the files that have gone, and lists those that are new or changed."""
        stamps = {path: stamp_of(path) for folder in self._server.files.folders for path in modules_in(folder)}
        self._files = {path: known for path, known in self._files.copy().items() if known[0] == stamps.get(path)}
        return [path for path in stamps if path not in self._files and not self._server.files.document_at(str(path))]

    def _read(self, path: Path) -> None:
        stamp, entries = stamp_of(path), []
        with suppress(InputError):
            entries = _entries(self._server.positions, read_module(path))
        self._files[path] = stamp, entries

    async def _read_outdated(self, progress: Progress, is_awaited: bool) -> None:
        paths = await asyncio.to_thread(self._outdated)
        for done, path in enumerate(paths):
            progress.step = path.name, 100 * done // len(paths)
            if not is_awaited:
                await self._server.scheduler.idle()
            await asyncio.to_thread(self._read, path)
        self._is_current = True

    async def _update(self, is_awaited: bool) -> None:
        progress = Progress(self._server, "Indexing the workspace")
        async with self._updating:
            progress.follow(work := asyncio.ensure_future(self._read_outdated(progress, is_awaited)))
            await work

    async def _update_when_idle(self) -> None:
        await asyncio.sleep(_IDLE_SECONDS)
        await self._update(is_awaited=False)

    def changed(self, uri: str) -> None:
        """An edit only puts off what remains to be done."""
        self._is_current = self._is_current and uri in self._server.files.documents
        if self._background:
            self._background.cancel()
        if not self._is_current:
            self._background = asyncio.ensure_future(self._update_when_idle())

    def _best(self, opened: list[Module], words: list[str]) -> list[lsp.SymbolInformation]:
        positions = self._server.positions
        files = {str(path): entries for path, (_, entries) in self._files.copy().items()}
        files |= {module.path: _entries(positions, module) for module in opened}
        matches = ((rank, path, one) for path, own in files.items() for one in own if (rank := _rank(one, words)))
        return [
            lsp.SymbolInformation(
                location=lsp.Location(
                    positions.uri_of(path), lsp.Range(lsp.Position(*one.start), lsp.Position(*one.end))
                ),
                name=one.title,
                kind=one.kind,
            )
            for _, path, one in nsmallest(_MOST_MATCHES, matches, key=lambda match: match[:2])
        ]

    async def search(self, words: list[str]) -> list[lsp.SymbolInformation]:
        """It looks at the disk first, since not every editor reports changes there."""
        if self._background:
            self._background.cancel()
        await self._update(is_awaited=True)
        opened = [document.module for document in self._server.files.documents.values()]
        return await asyncio.to_thread(self._best, opened, words)


def register(server: Server) -> None:
    index = _Index(server)
    server.on_change.append(index.changed)

    @server.feature(lsp.WORKSPACE_SYMBOL)
    async def workspace_symbols(params: lsp.WorkspaceSymbolParams) -> list[lsp.SymbolInformation]:
        return await index.search([word.strip('@%"') for word in params.query.lower().split()])
