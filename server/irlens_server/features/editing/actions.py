"""Actions on the function at the cursor: renumber it, name its numbered values, declare a missing callee."""

from collections.abc import Callable

from lsprotocol import types as lsp

from irlens.editing import numbering, rename
from irlens.editing.declaration import calls_missing_function, declare_callee
from irlens.rewrites.refusal import Refusal
from irlens.syntax.lexer import spell
from irlens.syntax.module import Edit, Module
from irlens.syntax.outline import Item
from irlens_server.server import Action, Cursor, Server


def _numbering_action(cursor: Cursor, title: str, kind: str, edits: Callable[[Module, Item], list[Edit]]) -> Action:
    module, item, _ = cursor
    try:
        rename.require_unambiguous(module, item)
    except Refusal as refusal:
        return Action(title, kind, dict, disabled=str(refusal))
    return Action(title, kind, lambda: {module: edits(module, item)})


async def _actions(cursor: Cursor, params: lsp.CodeActionParams) -> list[Action]:
    module, item, offset = cursor
    if item.kind != "define" or offset > item.content.end:
        return []
    code, actions = item.code, []
    call = code.instruction_at(offset)
    if call and code.closing and calls_missing_function(module, call):
        title = f"Declare @{spell(call.callee)}"
        actions.append(Action(title, "quickfix", lambda: {module: [declare_callee(module, item, call)]}))
    if not code.is_complete:
        return actions
    if not numbering.is_consecutive(code):
        actions.append(_numbering_action(cursor, "Renumber this function", "quickfix", rename.renumber_function))
    if not all(local.is_entry and local.implicit for local in numbering.numbered_locals(code)):
        title = "Name this function's numbered values"
        actions.append(_numbering_action(cursor, title, "refactor.rewrite", rename.name_numbered_values))
    return actions


def register(server: Server) -> None:
    server.action_sources.append(_actions)
