"""Every kind of fault is reported on its line, once, and its corrected twin is not."""

import json
import re
import weakref

import pytest

from checks.harness import alarms, assert_fixes_work, cases, located, marked, require_valid
from irlens.checks.registry import RULES, all_findings
from support.ir import analyse, ir
from support.running import PROGRAMS
from support.tools import ROOT

CASES = list(cases())


@pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)
def test_twins(case):
    require_valid(*case.bad, *case.good)
    assert located(alarms(*case.good)) == []
    found = alarms(*case.bad)
    assert located(found) == marked(case.bad)
    assert bool(found) == (case.bad != case.good)
    assert_fixes_work(case.bad, found)


def test_every_abi_rule_has_a_case_and_every_fix_is_offered():
    elsewhere = re.compile("invalid-ir|not-verified|stub$|.*-name|ffi-|.*table-").match
    rules = [rule for code, rule in RULES.items() if not elsewhere(code)]
    found = [finding for case in CASES for finding in alarms(*case.bad)]
    assert {one.code for one in found} == {rule.code for rule in rules}
    assert {one.code for one in found if one.fix} == {
        rule.code for rule in rules if "quick fix" in " ".join(rule.doc.split())
    }


@pytest.mark.parametrize("folder", sorted((ROOT / "tests/faults").iterdir()), ids=lambda folder: folder.name)
def test_reported_faults(folder):
    lines = json.loads((folder / "case.json").read_text())["lines"]
    bad, good = (sorted(folder.glob(f"{side}*.ll")) for side in ("bad", "good"))
    wanted = {(f"m{number}.ll", line) for number, file in enumerate(bad) for line in lines.get(file.name, [])}
    texts = [file.read_text() for file in bad]
    found = alarms(*texts)
    assert wanted & {place[:2] for place in located(found)}
    assert len({finding.place for finding in found}) == len(found)
    assert_fixes_work(texts, found)
    assert located(alarms(*[file.read_text() for file in good])) == []


@pytest.mark.parametrize("file", sorted(PROGRAMS.glob("*/*/*.ll")), ids=lambda file: "/".join(file.parts[-3:]))
def test_correct_programs_are_clean(file):
    # LLGo leaves the barrier out of explicit calls, which does break optimised wasm.
    fair = {"bindable-null-edge"} if file.match("stubless/wasm32*") else set()
    assert {finding.code for finding in alarms(file.read_text())} <= fair


@pytest.mark.parametrize(
    ("triple", "call", "callee", "severity", "effect"),
    [
        ("x86_64-linux", "i8 @f()", "i64 @f() { ret i64 256 }", "error", "keeps only the low 8 bits"),
        ("x86_64-linux", "i64 @f()", "i8 @f() { ret i8 1 }", "error", "upper bits that the callee did not set"),
        ("x86_64-linux", "double @f()", "i64 @f() { ret i64 1 }", "error", "not where the caller looks for it"),
        ("x86_64-linux", "i8 @f(i8 1)", "i8 @f(i8 %a, i8 %b) { ret i8 %a }", "warning", "never reads the rest"),
        ("x86_64-linux", "i8 @f(i8 1)", "i8 @f(i8 %a, i8 %b) { ret i8 %b }", "error", "shifted or never set"),
        ("wasm32-wasi", "i8 @f(i8 1)", "i8 @f(i8 %a, i8 %b) { ret i8 %a }", "error", "the call traps"),
    ],
)
def test_a_mismatch_names_its_true_effect(triple, call, callee, severity, effect):
    declared = re.sub(r" 1\)", ")", call)
    caller = f"declare {declared}\ndefine void @run() {{\n  call {call}\n  ret void\n}}"
    [finding] = alarms(ir(caller, triple), ir(f"define {callee}", triple))
    assert finding.severity == severity
    assert effect in finding.message


def test_a_null_edge_is_known_although_the_other_was_inlined():
    text = """
    define void @body(ptr %env) { ret void }
    define void @run() {
      %env = call ptr @rt.AllocU(i64 4)
      %none = icmp eq ptr %env, null
      br i1 %none, label %edge, label %inlined
    edge:
      call void @body()
      br label %inlined
    inlined:
      ret void
    }"""
    [finding] = alarms(ir(text, "wasm32-unknown-emscripten"))
    assert "never taken" in finding.message
    assert alarms(ir(text)) == []


@pytest.mark.parametrize(
    ("triple", "callee", "body"),
    [
        ("x86_64-linux", "declare void @f(i0)", "call void @f(i64 1)"),
        ("wasm32-wasi", "define void @f() {\nentry:\n}", "%g = select i1 %c, ptr @f, ptr null\ncall void %g(i32 1)"),
        (
            "aarch64-linux",
            "define void @f(i32 %a) { ret void }",
            "%t = alloca i64\ncall void @llvm.memcpy.p0.p0.i64(ptr %t)\n%v = load i64, ptr %t\ncall void @f(i64 %v)",
        ),
        ("x86_64-linux", "declare void @f(i8)", "call void @f({ ptr, ptr } { ptr @f, {} null })"),
    ],
)
def test_a_mismatch_is_found_beside_half_typed_code(triple, callee, body):
    found = alarms(ir(f"{callee}\ndefine void @run(i1 %c) {{\n{body}\nret void\n}}", triple))
    assert [one.code for one in found] == ["signature-mismatch"]


def test_an_analysis_is_freed_without_the_collector():
    analysis = analyse((PROGRAMS / "methods/stub/x86_64.ll").read_text())
    all_findings(analysis)
    flow = weakref.ref(analysis.flow)
    del analysis
    assert flow() is None
