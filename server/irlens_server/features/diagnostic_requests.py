"""The requests that read diagnostics: the pull, and the quick fixes."""

from functools import partial
from typing import Any

from lsprotocol import types as lsp

from irlens.checks.finding import Fix
from irlens.syntax.module import Edit
from irlens_server.features.closures.diagnostics import Diagnostics
from irlens_server.server import Action, Cursor, Edits, Server


def _edits(fix: Fix) -> Edits:
    return {fix.changes[0][0].module: [Edit(*place.span, text) for place, text in fix.changes]}


async def _quick_fixes(diagnostics: Diagnostics, cursor: Cursor, params: lsp.CodeActionParams) -> list[Action]:
    uri, positions = params.text_document.uri, diagnostics.server.positions
    is_automatic = params.context.trigger_kind == lsp.CodeActionTriggerKind.Automatic
    if uri not in diagnostics.states or (is_automatic and not params.context.diagnostics):
        return []
    await diagnostics.settled(uri, first_stage_will_do=True)
    document = diagnostics.server.document(uri)
    lines = range(params.range.start.line + 1, params.range.end.line + 2)
    return [
        Action(
            finding.fix.title,
            "quickfix",
            partial(_edits, finding.fix),
            fixes=lsp.Diagnostic(positions.range(finding.place), finding.message, code=finding.code, source="irlens"),
        )
        for finding in diagnostics.findings(document)
        if finding.fix and document.module is cursor.module and finding.place.line in lines
    ]


def register(server: Server) -> None:
    diagnostics = Diagnostics(server)
    server.on_change.append(diagnostics.restart)
    server.action_sources.append(partial(_quick_fixes, diagnostics))

    options = lsp.DiagnosticOptions(inter_file_dependencies=True, workspace_diagnostics=False)

    @server.feature(lsp.TEXT_DOCUMENT_DIAGNOSTIC, options)
    async def pull(params: lsp.DocumentDiagnosticParams) -> dict[str, Any]:
        can_refresh = server.supports("text_document.diagnostic") and server.supports(
            "workspace.diagnostics.refresh_support"
        )
        state = await diagnostics.settled(params.text_document.uri, first_stage_will_do=bool(can_refresh))
        return {"kind": "full", "items": state.sent[1]}
