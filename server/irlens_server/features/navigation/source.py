"""From IR to the source that it came from: the jump, and the line in the hover."""

from pathlib import Path, PureWindowsPath

from lsprotocol import types as lsp

from irlens.program.debuginfo import SourceLocation, debug_node, inlining_chain
from irlens.program.demangling import abridged
from irlens.program.metadata import node_of
from irlens.program.names import word_at
from irlens.program.regions import statement_at
from irlens.program.sources import find_source, source_line
from irlens.syntax.module import Module
from irlens_server import markdown
from irlens_server.features.navigation.excerpts import clipped
from irlens_server.server import Cursor, Server

_LANGUAGES = {".rs": "rust", ".h": "cpp", ".hpp": "cpp", ".cc": "cpp", ".tcc": "cpp", ".cxx": "cpp"}
_LANGUAGES |= {f".{name}": name for name in ("c", "cpp", "go", "zig", "swift", "d")}
_MOST_FRAMES = 8


def file_and_line(location: SourceLocation) -> str:
    # Debug info from any system may be read on any other, and Windows paths take both kinds of slash.
    return PureWindowsPath(location.path).name + (f":{location.line}" if location.line else "")


def _chain_at(cursor: Cursor) -> list[SourceLocation]:
    module, item, offset = cursor
    if item.kind == "metadata":
        return inlining_chain(module, node_of(item))
    statement = statement_at(item, offset)
    return inlining_chain(module, debug_node(module, item.code, statement)) if statement else []


def _file(server: Server, module: Module, location: SourceLocation) -> Path | None:
    bases = [*server.files.folders, Path(module.path).parent]
    return find_source(location.path, server.settings.source_map, bases)


def _target(server: Server, module: Module, location: SourceLocation) -> lsp.Location | None:
    path = _file(server, module, location)
    if path is None:
        return None
    before = source_line(path, location.line)[: max(location.column - 1, 0)].decode("utf-8-sig", "replace")
    position = lsp.Position(min(max(location.line - 1, 0), 2**31 - 1), server.positions.units(before))
    return lsp.Location(path.as_uri(), lsp.Range(position, position))


def _targets(server: Server, cursor: Cursor) -> list[lsp.Location]:
    """The frames whose files are here, innermost first."""
    return [target for location in _chain_at(cursor) if (target := _target(server, cursor.module, location))]


def source_behind_keyword(server: Server, cursor: Cursor) -> lsp.Location | None:
    """What `!dbg`, `#dbg_value` or a node's kind, such as `!DILocation`, leads to."""
    word = word_at(cursor.item, cursor.offset)
    if word and cursor.item.text.startswith(("!dbg", "#dbg_", "!DI"), word.start):
        return next(iter(_targets(server, cursor)), None)
    return None


def _missing(location: SourceLocation) -> str:
    return f"{location.path} was not found. Map its folder with the sourceMap setting."


def _frame(location: SourceLocation, path: Path | None) -> str:
    where = markdown.plain(file_and_line(location) + (f":{location.column}" if location.column else ""))
    if path:
        where = f"[{where}]({path.as_uri()}#L{max(location.line, 1)})"
    return where + (f" in {markdown.code(clipped(abridged(location.function, 40), 80))}" if location.function else "")


def register(server: Server) -> None:
    async def hover(cursor: Cursor) -> str:
        chain = _chain_at(cursor) if word_at(cursor.item, cursor.offset) else []
        if not chain:
            return ""
        own, *callers = chain
        path = _file(server, cursor.module, own)
        parts = [_frame(own, path)]
        if path is None:
            parts.append(markdown.plain(_missing(own)))
        elif line := source_line(path, own.line).decode("utf-8-sig", "replace").strip():
            parts.append(markdown.block(clipped(line), _LANGUAGES.get(path.suffix, "text")))
        frames = [f"- inlined at {_frame(one, _file(server, cursor.module, one))}" for one in callers]
        if len(frames) > _MOST_FRAMES:
            # The outermost call is in the function at hand, so it always shows.
            frames[_MOST_FRAMES - 2 : -1] = [f"- … {len(frames) - _MOST_FRAMES + 1} more"]
        return "\n\n".join(filter(None, [*parts, "\n".join(frames)]))

    server.hover_sources.append(hover)

    @server.feature(lsp.TEXT_DOCUMENT_TYPE_DEFINITION)
    def go_to_source(params: lsp.TypeDefinitionParams) -> list[lsp.Location] | None:
        cursor = server.cursor(params.text_document.uri, params.position)
        targets = _targets(server, cursor)
        if not targets and (chain := _chain_at(cursor)):
            server.warn(_missing(chain[0]))
        return targets or None
