"""`irlens check`."""

import json
from argparse import Namespace
from collections import Counter
from collections.abc import Iterator
from typing import Any

from irlens.checks.cached import check_programs
from irlens.checks.finding import Finding
from irlens.checks.registry import as_configured, validate
from irlens.closures.describe import counted
from irlens.config import SEVERITIES
from irlens.syntax.module import Place
from irlens_server.cli.inputs import read, summarise
from irlens_server.cli.terminal import excerpt, printable, region, where


def _located(place: Place) -> dict[str, Any]:
    return {"path": place.module.path, **dict(zip(("line", "column", "end_line", "end_column"), region(place)))}


def _as_json(finding: Finding) -> dict[str, Any]:
    fix = finding.fix
    return {
        **_located(finding.place),
        "code": finding.code,
        "severity": finding.severity,
        "message": finding.message,
        "related": [{**_located(one.place), "message": one.message} for one in finding.related],
        "fix": fix
        and {"title": fix.title, "edits": [{**_located(place), "text": text} for place, text in fix.changes]},
    }


def _as_text(findings: list[Finding], modules: int) -> Iterator[str]:
    for finding in findings:
        if finding.severity != "hint":
            yield f"{where(finding.place)}: {finding.severity}[{finding.code}]: {finding.message}"
            yield excerpt(finding.place)
            for related in finding.related:
                yield f"  {where(related.place)}: note: {related.message}"
            yield f"  quick fix in the editor: {finding.fix.title}\n" if finding.fix else ""
    counts = Counter(finding.severity for finding in findings)
    totals = [counted(counts[one], "note" if one == "information" else one) for one in SEVERITIES if counts[one]]
    yield f"{counted(modules, 'module')} checked: {', '.join(totals) or 'nothing found'}"


def run(arguments: Namespace) -> int:
    programs, config = read(arguments)
    validate(config)
    modules = [module for program in programs for module in program.modules]
    found = check_programs(programs, summarise)
    findings = sorted(as_configured(found, config), key=lambda one: (one.place.module.path, one.place.span))
    if arguments.format == "json":
        print(json.dumps({"diagnostics": list(map(_as_json, findings))}))
    elif arguments.format == "sarif":
        from irlens_server.cli.sarif import sarif_log

        print(json.dumps(sarif_log(findings)))
    else:
        print(printable("\n".join(_as_text(findings, len(modules)))))
    return int(any(finding.severity in ("error", "warning") for finding in findings))
