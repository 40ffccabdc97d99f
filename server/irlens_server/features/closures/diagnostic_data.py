"""A finding as an LSP diagnostic."""

from typing import Any

from lsprotocol import types as lsp

from irlens.checks.finding import Finding
from irlens.config import SEVERITIES
from irlens.syntax.module import Place
from irlens_server.positions import Positions


def _range(positions: Positions, place: Place) -> dict[str, Any]:
    ends = (positions.line_and_character(place.module, offset) for offset in place.span)
    return {name: {"line": line, "character": character} for name, (line, character) in zip(("start", "end"), ends)}


def as_diagnostic(positions: Positions, finding: Finding) -> dict[str, Any]:
    """Plain data, since thousands of typed objects would take most of a keystroke's time to convert."""
    severity = SEVERITIES.index(finding.severity) + 1
    made = {
        "range": _range(positions, finding.place),
        "severity": severity,
        "code": finding.code,
        "source": "irlens",
        "message": finding.message,
    }
    if finding.unnecessary:
        made["tags"] = [lsp.DiagnosticTag.Unnecessary.value]
    if finding.related:
        made["relatedInformation"] = [
            {
                "location": {"uri": positions.uri(place.module), "range": _range(positions, place)},
                "message": message,
            }
            for place, message in finding.related
        ]
    return made
