"""Analysis of LLGo's real output, against its stubless build, the Go compiler and a traced run."""

import json
from collections import Counter

import pytest

from irlens.closures.captures import captures_of
from support.ir import analyse
from support.running import PROGRAMS

CASES = [(path.parent, abi) for path in sorted(PROGRAMS.glob("*/labels.json")) for abi in ("stub", "stubless")]


@pytest.fixture(params=CASES, ids=lambda case: f"{case[0].name}-{case[1]}")
def case(request):
    folder, abi = request.param
    return analyse((folder / abi / "x86_64.ll").read_text()), json.loads((folder / "labels.json").read_text()), abi


def test_entries_and_calls(case):
    analysis, labels, abi = case
    bearing = {entry.symbol.name for entry in analysis.entries.values() if entry.kind not in ("plain", "stub")}
    assert bearing - set(labels["elided_entries"]) == set(labels["env_entries"])
    calls = Counter(one.function.name for one in analysis.records() if one.kind == "funcval")
    # LLGo's stubless build makes the call of a method value with a zero-sized receiver direct.
    calls -= Counter(["main.main"] if abi == "stub" and "main.marker.id$bound" in bearing else [])
    assert calls == labels["funcval_calls"]
    assert analysis.abi(0) == (abi, "nest" if abi == "stubless" else "")


def test_every_target_that_ran_is_found(case):
    analysis, labels, abi = case
    found = {analysis.place(one.site).line: {target.name for target in one.targets} for one in analysis.records()}
    for line, reached in labels["observed_calls"][f"{abi}/x86_64.ll"].items():
        assert found[int(line)] >= set(reached)


def test_captures_are_classed_as_the_go_compiler_does(case):
    analysis, labels, _ = case
    variables = [one for one in captures_of(analysis.program.modules[0]).all() if one.kind != "zero-sized"]
    ours = Counter((one.item.name, one.kind == "by-reference") for one in variables)
    theirs = Counter(
        (name, one["class"] == "by-reference")
        for name, own in labels["captures"].items()
        for one in own
        if one["width"]
    )
    assert not theirs - ours


@pytest.mark.parametrize("variant", ["x86_64-lowered", "wasm32-lowered", "aarch64-lowered", "i386"])
def test_lowering_changes_no_conclusion(variant):
    def conclusions(name):
        analysis = analyse((PROGRAMS / f"aggregates/stub/{name}.ll").read_text())
        calls = sorted((one.function.name, one.kind, one.targets) for one in analysis.records())
        return calls, sorted((one.item.name, one.kind) for one in captures_of(analysis.program.modules[0]).all())

    assert conclusions(variant) == conclusions("x86_64")


def test_each_reason_names_the_instructions_responsible():
    analysis = analyse((PROGRAMS / "classify/stub/x86_64.ll").read_text())
    module = analysis.program.modules[0]
    reasons = {one.item.name.removeprefix("main."): one.reason for one in captures_of(module).all()}
    late = reasons["changedAfter"]
    assert late.text == "assigned at {}, after the capture at {}"
    assert "store i64 666" in module.line_text(late.places[0].line - 1)
    assert "@main.set" in module.line_text(reasons["addressTaken"].places[0].line - 1)
    assert reasons["changedBySibling"].places[0].item.name == "main.changedBySibling$2"
    assert "136 bytes" in str(reasons["size136"])
