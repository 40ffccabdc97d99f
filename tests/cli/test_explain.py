import json

import pytest

from support.running import PROGRAMS
from support.tools import ROOT, irlens

EXAMPLE = ROOT / "examples/captures.ll"


def test_json_has_the_documented_fields():
    [module] = json.loads(irlens("explain", EXAMPLE, "--format", "json").stdout)["modules"]
    assert (module["abi"], module["transport"], module["triple"]) == ("stub", None, "x86_64-unknown-linux")
    entry = next(one for one in module["entries"] if one["name"] == "main.adder$1")
    assert (entry["env"], entry["kind"], entry["semantic"], entry["physical"]) == (
        True,
        "closure",
        "i64 (i64)",
        "i64 (ptr, i64)",
    )
    assert (module["calls"][0]["kind"], module["calls"][0]["targets"], module["calls"][0]["complete"]) == (
        "funcval",
        ["main.counter$1"],
        True,
    )
    assert {one["name"]: one["class"] for one in module["variables"]} == {
        **dict.fromkeys(["base", "i", "a", "b"], "by-value"),
        **dict.fromkeys(["n", "fib", "total"], "by-reference"),
    }


def test_one_function_gets_the_path_of_each_target():
    shown = irlens("explain", PROGRAMS / "stored/stub/x86_64.ll", "--function", '@"main.compose$1"').stdout
    assert "-> main.main$1\n         named in main.main at line" in shown
    assert "main.upTo" not in shown


@pytest.mark.parametrize("command", ["explain", "check", "graph"])
@pytest.mark.parametrize(
    ("content", "message"),
    [(None, "No such file"), (b"\x7fELF\0\0\1", "not LLVM IR"), ("define".encode("utf-16"), "not LLVM IR")],
    ids=["missing", "binary", "utf-16"],
)
def test_unreadable_input_is_named(tmp_path, command, content, message):
    path = tmp_path / "a b.ll"
    if content:
        path.write_bytes(content)
    result = irlens(command, path)
    assert (result.returncode, result.stdout) == (2, "")
    assert f"{path}: " in result.stderr
    assert message in result.stderr


def test_a_misspelt_function_gets_a_suggestion():
    result = irlens("explain", EXAMPLE, "--function", "main.addr")
    assert result.returncode == 2
    assert "did you mean main.adder?" in result.stderr


def test_a_truncated_module_is_explained_as_far_as_it_goes_and_fails_the_check(tmp_path):
    text = EXAMPLE.read_text()
    (tmp_path / "cut.ll").write_text(text[: text.index('define i64 @"main.counter$1"') + 60])
    assert "main.adder$1  closure" in irlens("explain", tmp_path / "cut.ll").stdout
    assert irlens("check", tmp_path / "cut.ll").returncode == 1


def test_nesting_past_the_limit_is_refused(tmp_path):
    chain = "".join(f"%t{n} = type {{ %t{n + 1} }}\n" for n in range(400)) + "%t400 = type { ptr }\n"
    (tmp_path / "deep.ll").write_text(chain + "define void @f(%t0 %x) { ret void }\n")
    result = irlens("explain", tmp_path / "deep.ll")
    assert result.returncode == 2
    assert "deeper than the limit" in result.stderr
