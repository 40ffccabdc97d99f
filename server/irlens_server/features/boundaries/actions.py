"""The code action that does what `irlens table -o` does, in place."""

from pathlib import Path

from lsprotocol import types as lsp

from irlens.program.files import is_bitcode
from irlens.program.program import Program
from irlens.rewrites.differences import line_edits
from irlens.rewrites.table_lowering import lower, obstacles
from irlens.syntax.module import Edit, Module
from irlens.tables.anchor import FILE_NAME
from irlens.tables.slots import MAP_NAME
from irlens_server.features.boundaries.tables import Tables
from irlens_server.server import Action, Cursor, Edits, NewFile, Server

TITLE = f"Replace the table maps with {FILE_NAME}"


def _edits(program: Program, path: Path) -> Edits:
    lowered = lower(program)
    edits: dict[Module, list[Edit]] = {NewFile.parse("", str(path)): [Edit(0, 0, lowered.anchor)]}
    return edits | {
        old: line_edits(old, new) for old, new in zip(program.modules, lowered.program.modules) if new is not old
    }


def _hindrance(server: Server, program: Program, path: Path) -> str:
    if obstacle := next(obstacles(program), None):
        return str(obstacle)
    if path.exists() or server.files.document_at(str(path)):
        return f"{path} exists already. Move it away first."
    if not server.can_create_files() or not path.is_absolute() or any(map(is_bitcode, program.modules)):
        return "The editor cannot write these files. Run `irlens table PATH... -o DIR`."
    return ""


def register(server: Server, tables: Tables) -> None:
    async def table_actions(cursor: Cursor, params: lsp.CodeActionParams) -> list[Action]:
        view = await tables.seen_from(cursor.module) if cursor.item.name == MAP_NAME else None
        if view is None:
            return []
        program, path = view.program, Path(cursor.module.path).with_name(FILE_NAME)
        return [Action(TITLE, "refactor.rewrite", lambda: _edits(program, path), _hindrance(server, program, path))]

    server.action_sources.append(table_actions)
