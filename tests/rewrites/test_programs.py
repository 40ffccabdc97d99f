"""LLGo's real output, rewritten and executed."""

import re

import pytest

from irlens.checks.registry import all_findings
from support.ir import analyse, rewrite
from support.running import PROGRAMS, run_ir

MODULES = [path for path in sorted(PROGRAMS.glob("*/stub/*.ll")) if "O2" not in path.name]
NAMES = sorted(path.parent.name for path in PROGRAMS.glob("*/main.go"))


def label(path):
    return f"{path.parents[1].name}-{path.stem}"


def expected(path):
    return (path.parents[1] / "expected.txt").read_text()


@pytest.mark.parametrize("path", MODULES, ids=label)
def test_stubless_output_runs_and_is_final(path):
    [text] = rewrite(path.read_text())
    assert "__llgo_stub" not in text
    assert analyse(text).abi(0).abi == "stubless"
    for level in ("O0", "O2"):
        assert run_ir([text], level) == expected(path)
    assert rewrite(text) == [text]


@pytest.mark.parametrize("path", MODULES, ids=label)
def test_every_pass_together_runs_and_checks_clean(path):
    [text] = rewrite(path.read_text(), passes=["all"], closed=True)
    assert run_ir([text], "lto") == expected(path)
    assert not all_findings(analyse(text))


@pytest.mark.parametrize("name", NAMES)
def test_env_attributes_are_where_llgo_puts_them(name):
    def marks(text):
        functions = re.findall(r'(?ms)^de(?:fine|clare) [^@]*(@"[^"]*"|@[\w.]+)(\([^\n]*\{\n.*?^\}|\([^\n]*)', text)
        return {function: body.count("ptr nest") for function, body in functions if "ptr nest" in body}

    [ours] = rewrite((PROGRAMS / name / "stub/x86_64.ll").read_text())
    assert marks(ours) == marks((PROGRAMS / name / "stubless/x86_64.ll").read_text())


@pytest.mark.parametrize("transport", ["swiftself", "explicit"])
@pytest.mark.parametrize("name", ["deferred", "methods", "zerosize"])
def test_another_transport_can_be_chosen(name, transport):
    path = PROGRAMS / name / "stub/x86_64.ll"
    [text] = rewrite(path.read_text(), transport=transport)
    assert analyse(text).abi(0) == ("stubless", transport)
    assert run_ir([text], "O2") == expected(path)


@pytest.mark.parametrize(
    "passes",
    [
        ("constants", "stubless", "direct-calls", "by-value"),
        ("direct-calls", "by-value", "constants", "stubless"),
        ("direct-calls", "constants"),
        ("by-value",),
    ],
    ids="-".join,
)
@pytest.mark.parametrize("name", ["constants", "captures"])
def test_passes_compose_in_any_order(name, passes):
    path = PROGRAMS / name / "stub/x86_64.ll"
    [text] = rewrite(path.read_text(), passes=passes, closed=True)
    assert text != path.read_text()
    assert run_ir([text]) == expected(path)


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n"),
        lambda text: "\ufeff" + text,
        lambda text: text.replace("\n  ", "\n\t"),
        lambda text: re.sub(r", (ptr|i64|align)", r",\n      \1", text),
        lambda text: re.sub(r"(?m)^(  .*)$", r"\1 ; CHECK: @__llgo_stub.main.bye é", text),
        lambda text: re.sub(r" *; preds.*", "", text).replace("\n  ", " "),
    ],
    ids=["crlf", "bom", "tabs", "wrapped", "comments", "joined"],
)
@pytest.mark.parametrize("variant", ["x86_64", "wasm32"])
def test_a_file_as_people_save_it_is_rewritten_alike(variant, saved):
    def tokens(text):
        return re.sub(r";.*|\ufeff", "", text).split()

    clean = (PROGRAMS / f"deferred/stub/{variant}.ll").read_text()
    [text] = rewrite(saved(clean), passes=["all"])
    assert tokens(text) == tokens(rewrite(clean, passes=["all"])[0])
    assert ("\r\n" in text) == ("\r\n" in saved(clean)) == (text.count("\r\n") == text.count("\n"))


def test_lines_that_need_no_change_keep_their_bytes():
    before = (
        (PROGRAMS / "plain/stub/x86_64.ll")
        .read_text()
        .replace("define void @main.main", "; CHECK: @__llgo_stub.x\ndefine void @main.main")
    )
    [after] = rewrite(before)
    new = set(after.splitlines()) - set(before.splitlines())
    assert "; CHECK: @__llgo_stub.x" in after
    assert all("__llgo_funcval_code" in line or "ptr null }" in line for line in new)


def test_a_mismatch_at_an_interface_call_is_left_as_it_was():
    narrowed = "%low = call i8 %8(ptr %7)\n  %9 = zext i8 %low to i64"
    text = (PROGRAMS / "methods/stub/x86_64.ll").read_text().replace("%9 = call i64 %8(ptr %7)", narrowed)
    [result] = rewrite(text, closed=True)
    assert "__llgo_stub" not in result
    assert {one.code for one in all_findings(analyse(result, closed=True))} == {"signature-mismatch"}
