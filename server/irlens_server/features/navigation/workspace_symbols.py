"""The search for a symbol in the workspace, from an index of names and positions that is kept in the background."""

import asyncio
from contextlib import suppress
from heapq import nsmallest
from pathlib import Path
from typing import NamedTuple

from lsprotocol import types as lsp

from irlens.limits import InputError
from irlens.program.demangling import brief_name, demangle
from irlens.program.files import modules_in, read_module
from irlens.syntax.lexer import spell
from irlens.syntax.module import Module
from irlens.syntax.outline import SIGIL_OF
from irlens_server.features.navigation.symbols import KINDS, NAME_WIDTH
from irlens_server.positions import Positions
from irlens_server.progress import Progress
from irlens_server.server import Server
from irlens_server.workspace import Stamp, stamp_of

_MOST_MATCHES = 200
# Indexing waits this long after a change, so that it never competes with opening a file or with typing.
_IDLE_SECONDS = 1.0


class _Entry(NamedTuple):
    name: str
    demangled: str
    kind: str
    line: int
    start: int
    end: int


def _entries(positions: Positions, module: Module) -> list[_Entry]:
    if _Entry not in module.memo:
        entries = []
        for item, base in zip(module.items, module.starts):
            if item.name and (item.is_definition or item.kind == "type"):
                (line, start), (_, end) = (positions.line_and_character(module, base + at) for at in item.name_span)
                entries.append(_Entry(item.name, demangle(item.name), item.kind, line, start, end))
        module.memo[_Entry] = entries
    found: list[_Entry] = module.memo[_Entry]
    return found


def _rank(entry: _Entry, words: list[str]) -> tuple[int, int] | None:
    """Lower is better. None unless the raw or the demangled name holds every word."""
    names = map(str.lower, filter(None, (entry.name, entry.demangled)))
    matching = (name for name in names if all(word in name for word in words))
    return min(((0 if name.startswith(" ".join(words)) else 1, len(name)) for name in matching), default=None)


def _symbol(uri: str, entry: _Entry) -> lsp.SymbolInformation:
    span = lsp.Range(lsp.Position(entry.line, entry.start), lsp.Position(entry.line, entry.end))
    title = brief_name(entry.name, NAME_WIDTH) or SIGIL_OF[entry.kind] + spell(entry.name)
    return lsp.SymbolInformation(location=lsp.Location(uri, span), name=title, kind=KINDS[entry.kind])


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
        best = nsmallest(_MOST_MATCHES, matches, key=lambda match: match[:2])
        return [_symbol(positions.uri_of(path), entry) for _, path, entry in best]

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
