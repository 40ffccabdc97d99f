"""Findings as SARIF 2.1.0."""

import re
from inspect import cleandoc
from pathlib import Path
from typing import Any
from urllib.parse import quote

from irlens.checks.finding import Finding, Fix
from irlens.checks.registry import RULES
from irlens.syntax.module import Place
from irlens_server.cli.terminal import region

_LEVELS = {"error": "error", "warning": "warning", "information": "note", "hint": "note"}


def _message(text: str) -> dict[str, str]:
    """In a SARIF message, brackets can make a link and braces a placeholder."""
    return {"text": re.sub(r"[\[\]\\]", r"\\\g<0>", text).replace("{", "{{").replace("}", "}}")}


def _artifact(place: Place) -> dict[str, str]:
    path = Path(place.module.path)
    return {"uri": path.as_uri() if path.is_absolute() else quote(path.as_posix(), errors="surrogateescape")}


def _region(place: Place) -> dict[str, int]:
    return dict(zip(("startLine", "startColumn", "endLine", "endColumn"), region(place)))


def _location(place: Place) -> dict[str, Any]:
    return {"physicalLocation": {"artifactLocation": _artifact(place), "region": _region(place)}}


def _fix(fix: Fix) -> dict[str, Any]:
    replacements = [{"deletedRegion": _region(place), "insertedContent": {"text": text}} for place, text in fix.changes]
    change = {"artifactLocation": _artifact(fix.changes[0][0]), "replacements": replacements}
    return {"description": _message(fix.title), "artifactChanges": [change]}


def _result(finding: Finding) -> dict[str, Any]:
    related = [
        {"id": number, **_location(one.place), "message": _message(one.message)}
        for number, one in enumerate(finding.related)
    ]
    return {
        "ruleId": finding.code,
        "level": _LEVELS[finding.severity],
        "message": _message(finding.message),
        "locations": [_location(finding.place)],
        "relatedLocations": related,
        "fixes": [_fix(finding.fix)] if finding.fix else [],
    }


def sarif_log(findings: list[Finding]) -> dict[str, Any]:
    """Hints are left out: a code-scanning service would open an alert for every stub."""
    rules = [
        {
            "id": rule.code,
            "shortDescription": {"text": rule.doc.splitlines()[0]},
            "fullDescription": {"text": cleandoc(rule.doc)},
            "defaultConfiguration": {"level": _LEVELS[rule.severity]},
        }
        for rule in RULES.values()
    ]
    run = {
        "tool": {"driver": {"name": "irlens", "rules": rules}},
        "columnKind": "unicodeCodePoints",
        "results": [_result(finding) for finding in findings if finding.severity != "hint"],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}
