"""Code actions. Listing them is cheap, and an edit is computed as late as the client allows."""

import asyncio
from typing import Any

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException

from irlens.rewrites.refusal import Refusal
from irlens_server.server import Action, Server, answers

APPLY = "irlens.applyAction"
KINDS = ["quickfix", "refactor.rewrite", "source"]
# A client that cannot resolve gets edits at once for a module up to this size, and a command beyond it.
_MOST_EAGER_CHARACTERS = 500_000


def _wanted(kind: str, only: Any) -> bool:
    prefixes = [getattr(one, "value", one) for one in only or [""]]
    return any(not prefix or kind == prefix or kind.startswith(prefix + ".") for prefix in prefixes)


def resolves_edits(server: Server) -> bool:
    properties: Any = server.supports("text_document.code_action.resolve_support.properties")
    return "edit" in (properties or ())


def register(server: Server) -> None:
    async def applicable(params: lsp.CodeActionParams) -> list[Action]:
        cursor = server.cursor(params.text_document.uri, params.range.start)
        return [action for actions in await answers(server.action_sources, cursor, params) for action in actions]

    async def edit_of(action: Action) -> lsp.WorkspaceEdit:
        return server.workspace_edit(await asyncio.to_thread(action.compute))

    async def late_edit(data: dict[str, Any]) -> lsp.WorkspaceEdit:
        span = lsp.Range(lsp.Position(*data["range"][:2]), lsp.Position(*data["range"][2:]))
        context = lsp.CodeActionContext([], only=[data["kind"]])
        params = lsp.CodeActionParams(lsp.TextDocumentIdentifier(data["uri"]), span, context)
        found = [action for action in await applicable(params) if action.title == data["title"]]
        if not found or server.document(data["uri"]).version != data["version"]:
            raise JsonRpcException(
                "The document has changed. Ask for the action again.", lsp.LSPErrorCodes.ContentModified
            )
        if found[0].disabled:
            raise JsonRpcException(f"Refused: {found[0].disabled}", lsp.LSPErrorCodes.RequestFailed)
        try:
            return await edit_of(found[0])
        except Refusal as refusal:
            raise JsonRpcException(f"Refused: {refusal}", lsp.LSPErrorCodes.RequestFailed) from refusal

    async def offer(action: Action, params: lsp.CodeActionParams) -> lsp.CodeAction:
        document, start, end = server.document(params.text_document.uri), params.range.start, params.range.end
        offered = lsp.CodeAction(action.title, action.kind)
        data: dict[str, Any] = {
            "uri": document.uri,
            "version": document.version,
            "title": action.title,
            "kind": action.kind,
        }
        data["range"] = [start.line, start.character, end.line, end.character]
        if action.fixes:
            offered.diagnostics, offered.is_preferred = [action.fixes], True
        large = document.module.starts[-1] > _MOST_EAGER_CHARACTERS
        if action.disabled:
            offered.disabled = lsp.CodeActionDisabled(action.disabled)
        elif resolves_edits(server) and not action.fixes:
            offered.data = data
        elif large and server.supports("workspace.apply_edit") and not action.fixes:
            offered.command = lsp.Command(action.title, APPLY, arguments=[data])
        else:
            try:
                offered.edit = await edit_of(action)
            except Refusal as refusal:
                offered.disabled = lsp.CodeActionDisabled(str(refusal))
        return offered

    @server.feature(lsp.TEXT_DOCUMENT_CODE_ACTION, lsp.CodeActionOptions(KINDS, resolve_provider=True))
    async def code_actions(params: lsp.CodeActionParams) -> list[lsp.CodeAction]:
        actions = [action for action in await applicable(params) if _wanted(action.kind, params.context.only)]
        offered = [await offer(action, params) for action in actions]
        shows_disabled = server.supports("text_document.code_action.disabled_support")
        return [action for action in offered if shows_disabled or not action.disabled]

    @server.feature(lsp.CODE_ACTION_RESOLVE)
    async def resolve(action: lsp.CodeAction) -> lsp.CodeAction:
        if action.data:
            action.edit = await late_edit(action.data)
        return action

    @server.command(APPLY)
    async def apply(*arguments: Any) -> None:
        edit = await late_edit(arguments[0])
        await server.workspace_apply_edit_async(lsp.ApplyWorkspaceEditParams(edit, arguments[0]["title"]))
