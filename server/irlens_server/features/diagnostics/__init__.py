"""Diagnostics, pushed or pulled, and their quick fixes."""

from functools import partial
from typing import Any

from lsprotocol import types as lsp

from irlens_server.features.diagnostics.quick_fixes import quick_fixes
from irlens_server.features.diagnostics.stages import Diagnostics
from irlens_server.server import Server


def register(server: Server) -> None:
    diagnostics = Diagnostics(server)
    server.on_change.append(diagnostics.restart)
    server.action_sources.append(partial(quick_fixes, diagnostics))

    options = lsp.DiagnosticOptions(inter_file_dependencies=True, workspace_diagnostics=False)

    @server.feature(lsp.TEXT_DOCUMENT_DIAGNOSTIC, options)
    async def pull(params: lsp.DocumentDiagnosticParams) -> dict[str, Any]:
        can_refresh = server.supports("text_document.diagnostic") and server.supports(
            "workspace.diagnostics.refresh_support"
        )
        state = await diagnostics.settled(params.text_document.uri, first_stage_will_do=bool(can_refresh))
        return {"kind": "full", "items": state.sent[1]}
