"""`irlens check`: its three formats, and the user's say over what it reports."""

import json
import os
from pathlib import Path

import jsonschema
import pytest

from irlens.checks.reference import page
from support.tools import ROOT, irlens

SARIF_SCHEMA = Path("/opt/sarif-schema/sarif-2.1.0-rtm.5.json")
FAULTY = """\
define fastcc void @"[a](b) {0} é"() { ret void }
define void @run() {
  call void @"[a](b) {0} é"()
  ret void
}
"""


@pytest.fixture
def module(tmp_path):
    path = tmp_path / "my module.ll"
    path.write_text(FAULTY, encoding="utf-8")
    return path


def reported(*arguments):
    result = irlens("check", *arguments, "--format", "json")
    return result.returncode, [(one["code"], one["severity"]) for one in json.loads(result.stdout)["diagnostics"]]


def test_text_has_an_excerpt_with_carets_and_the_other_side(module):
    result = irlens("check", module)
    head, source, carets, note, *_, total = result.stdout.splitlines()
    assert result.returncode == 1
    assert head.startswith(f"{module}:3:3: error[convention-mismatch]: ")
    assert source[carets.index("^") :] == FAULTY.splitlines()[2].strip()
    assert carets.count("^") == len(FAULTY.splitlines()[2].strip())
    assert note.startswith(f"  {module}:1:20: note: ")
    assert total == "1 module checked: 1 error"


def test_json_has_the_documented_fields(module):
    [found] = json.loads(irlens("check", module, "--format", "json").stdout)["diagnostics"]
    assert [found[name] for name in ("path", "line", "column", "end_line", "end_column")] == [str(module), 3, 3, 3, 30]
    assert [one["line"] for one in found["related"]] == [1]
    assert [edit["text"].split() for edit in found["fix"]["edits"]] == [["call", "fastcc"]]


def test_sarif_passes_its_schema_and_keeps_names_as_text(module):
    if not SARIF_SCHEMA.exists() and not os.environ.get("CI"):
        pytest.skip("needs the SARIF schema, which .ci/install/sarif fetches")
    log = json.loads(irlens("check", module.name, "--format", "sarif", cwd=module.parent).stdout)
    jsonschema.validate(log, json.loads(SARIF_SCHEMA.read_text(encoding="utf-8")))
    [result] = log["runs"][0]["results"]
    assert r"\[a\](b) {{0}} é" in result["message"]["text"]
    assert result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"] == "my%20module.ll"


@pytest.mark.parametrize(
    ("setting", "expected"),
    [
        ("off", (0, [])),
        ("warning", (1, [("convention-mismatch", "warning")])),
        ("information", (0, [("convention-mismatch", "information")])),
    ],
)
def test_a_config_file_sets_a_severity_for_the_command_and_the_server(module, client, setting, expected):
    (module.parent / "irlens.toml").write_text(f'[diagnostics]\nconvention-mismatch = "{setting}"\n')
    assert reported(module) == expected
    severities = [one["severity"] for one in client.open(FAULTY, module.name).diagnostics()]
    assert severities == {"off": [], "warning": [2], "information": [3]}[setting]


def test_an_unknown_code_in_the_config_is_named(module):
    (module.parent / "irlens.toml").write_text('[diagnostics]\nconvention = "off"\n')
    result = irlens("check", module)
    assert (result.returncode, "no diagnostic named convention" in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("old", "new", "is_silenced"),
    [
        ('é"()\n  ret', 'é"() ; irlens: ignore\n  ret', True),
        ('é"()\n  ret', 'é"() ; irlens: ignore[null-env, convention-mismatch]\n  ret', True),
        ("  call", "  ; irlens: ignore[convention-mismatch]\n  call", True),
        ('é"()\n  ret', 'é"() ; irlens: ignore[null-env]\n  ret', False),
        ("@run() {", "@run() { ; irlens: ignore", False),
    ],
)
def test_a_comment_silences_one_line(module, old, new, is_silenced):
    module.write_text(FAULTY.replace(old, new), encoding="utf-8")
    assert reported(module) == ((0, []) if is_silenced else (1, [("convention-mismatch", "error")]))


def test_the_reference_page_is_up_to_date():
    assert (ROOT / "docs/diagnostics.md").read_text(encoding="utf-8") == page()
