"""Table maps in diagnostics, in flow and in the stubless rewrite."""

import json

import pytest

from boundaries.toolchain import edges, findings, link_wasm, run_wasm, write
from support.tools import ROOT, irlens

MAP = "@llvm.wasm.indirect_function_table_map"
WASM = 'target triple = "wasm32-unknown-unknown"\n'
FUNCTIONS = """
@data = global i32 0
@other = alias i32 (), ptr @a
declare extern_weak i32 @absent()
define i32 @a() { ret i32 1 }
define i32 @b() { ret i32 2 }
define i32 @wide(i32 %x) { ret i32 %x }
"""
MAPPED = f"{WASM}{MAP} = appending global [4 x ptr] [ptr @a, ptr @b, ptr @a, ptr @wide]{FUNCTIONS}"


def in_main(*lines):
    return MAPPED + "\n".join(["define void @main(i32 %n) {", *lines, "ret void", "}"])


@pytest.mark.parametrize(
    "written",
    [
        "appending global [2 x ptr] [ptr @a, ptr null]",
        "appending global [1 x ptr] [ptr @data]",
        "appending global [1 x ptr] [ptr @other]",
        "appending global [1 x ptr] [ptr @absent]",
        "appending global [1 x ptr] [ptr getelementptr (i8, ptr @a, i32 1)]",
        "appending global [2 x ptr] zeroinitializer",
        "appending global [1 x i32] [i32 1]",
        "internal global [1 x ptr] [ptr @a]",
        "external global [1 x ptr]",
        "global { ptr } { ptr @a }",
    ],
)
def test_a_faulty_map_is_reported(tmp_path, written):
    found = findings(*write(tmp_path, a=f"{WASM}{MAP} = {written}{FUNCTIONS}"))
    assert set(found) == {("invalid-table-map", f"{MAP} = {written}")}


def test_only_wasm_has_a_table(tmp_path):
    [(code, _)] = findings(*write(tmp_path, a=MAPPED.replace("wasm32-unknown-unknown", "x86_64-linux-gnu")))
    assert code == "invalid-table-map"


def test_sound_maps_raise_no_alarm(tmp_path):
    assert findings(*sorted((ROOT / "tests/boundaries/sources").glob("table_*.ll"))) == []
    assert findings(*write(tmp_path, a=f"{WASM}{MAP} = appending global [0 x ptr] zeroinitializer")) == []


def test_offsets_resolve_to_the_function_in_the_slot(tmp_path):
    text = in_main(
        "call i32 getelementptr (i8, ptr @a, i32 -1)()",
        "%cell = alloca ptr",
        "store ptr getelementptr (i8, ptr @b, i32 -1), ptr %cell",
        "%duplicate = load ptr, ptr %cell",
        "call i32 %duplicate()",
        "%onward = getelementptr i8, ptr %duplicate, i32 1",
        "call i32 %onward()",
        "%kept = load ptr, ptr @kept",
        "call i32 %kept(i32 1)",
        "%any = getelementptr i16, ptr @a, i32 %n",
        "call i32 %any()",
    )
    paths = write(tmp_path, a=text + "\n@kept = constant ptr getelementptr (i8, ptr @other, i32 1)")
    calls = json.loads(irlens("explain", *paths, "--format", "json").stdout)["modules"][0]["calls"]
    assert [call["targets"] for call in calls[:4]] == [["b"], ["a"], ["b"], ["wide"]]
    assert [call["complete"] for call in calls] == [True, True, True, True, False]
    assert edges(*paths) == {("main", "a"), ("main", "b"), ("main", "wide")}
    assert findings(*paths) == []


@pytest.mark.parametrize(
    ("lines", "code", "at"),
    [
        (["%p = getelementptr i8, ptr @a, i32 1", "call i32 %p()"], "signature-mismatch", 1),
        (["%p = getelementptr i8, ptr @a, i32 2", "call i32 %p()"], "table-offset-out-of-map", 0),
        (["store ptr getelementptr (i8, ptr @b, i32 -2), ptr @data"], "table-offset-out-of-map", 0),
        (
            [
                "%c = alloca ptr",
                "store ptr @b, ptr %c",
                "%b = load ptr, ptr %c",
                "%p = getelementptr i8, ptr %b, i32 7",
                "call i32 %p()",
            ],
            "table-offset-out-of-map",
            4,
        ),
    ],
)
def test_a_wrong_offset_is_reported(tmp_path, lines, code, at):
    assert findings(*write(tmp_path, a=in_main(*lines))) == [(code, lines[at])]
    assert [found for found, _ in findings(*write(tmp_path, a=in_main("_llgo_0:", *lines)))] == [code]


def test_an_offset_may_not_reach_into_the_next_map(tmp_path):
    line = "@next = constant ptr getelementptr (i8, ptr @wide, i32 2)"
    second = f"{WASM}{MAP} = appending global [2 x ptr] [ptr @c, ptr @c]\ndeclare void @c()"
    assert findings(*write(tmp_path, a=MAPPED + line, b=second)) == [("table-offset-out-of-map", line)]


@pytest.mark.parametrize(
    "lines",
    [
        ["%far = getelementptr i8, ptr @a, i32 9", "%back = getelementptr i8, ptr %far, i32 -10", "call i32 %back()"],
        ["%end = getelementptr i8, ptr @wide, i32 1", "%done = icmp eq ptr %end, @a"],
        ["%any = getelementptr i8, ptr @wide, i32 %n", "call i32 %any()"],
        [
            *("%c = alloca ptr", "store ptr @wide, ptr %c", "%f = load ptr, ptr %c", "%is = icmp eq ptr %f, @b"),
            *("br i1 %is, label %step, label %out", "step:", "%p = getelementptr i8, ptr %f, i32 1", "call i32 %p()"),
            *("br label %out", "out:"),
        ],
    ],
)
def test_an_offset_that_may_be_right_is_left_alone(tmp_path, lines):
    assert findings(*write(tmp_path, a=in_main(*lines))) == []


def stub_program(elements):
    listed = ", ".join(f"ptr @{name}" for name in elements.split())
    return f"""{WASM}{MAP} = appending global [{len(elements.split())} x ptr] [{listed}]
define i32 @main.f(i32 %x) {{
_llgo_0:
  ret i32 %x
}}
define i32 @main.g() {{
  ret i32 30
}}
define linkonce i32 @__llgo_stub.main.f(ptr %env, i32 %x) {{
  %r = tail call i32 @main.f(i32 %x)
  ret i32 %r
}}
define i32 @main.use({{ ptr, ptr }} %fn) {{
  %env = extractvalue {{ ptr, ptr }} %fn, 1
  %code = extractvalue {{ ptr, ptr }} %fn, 0
  %x = call i32 %code(ptr %env, i32 4)
  %next = getelementptr i8, ptr %code, i32 1
  %y = call i32 %next()
  %sum = add i32 %x, %y
  ret i32 %sum
}}
define i32 @run() {{
  %r = call i32 @main.use({{ ptr, ptr }} {{ ptr @__llgo_stub.main.f, ptr null }})
  ret i32 %r
}}
"""


@pytest.mark.parametrize("elements", ["__llgo_stub.main.f main.g", "main.f __llgo_stub.main.f main.g"])
def test_a_function_takes_over_the_slot_of_its_stub(tmp_path, elements):
    [source] = write(tmp_path, a=stub_program(elements))
    for step in ("before", "after"):
        assert irlens("table", source, "-o", tmp_path / step).returncode == 0
        module = link_wasm([tmp_path / step / name for name in ("wasm-table.ll", "a.ll")], ["-O2"], "--export=run")
        assert run_wasm(module, "wasm.run()") == 34
        done = irlens("rewrite", source, "--in-place")
        assert done.returncode == 0, done.stderr
    assert "__llgo_stub" not in source.read_text()


def test_an_address_that_is_stepped_from_may_not_move(tmp_path):
    refused = irlens("rewrite", *write(tmp_path, a=stub_program("__llgo_stub.main.f main.g main.f")), "--diff")
    assert refused.returncode == 1
    assert "a.ll:2:" in refused.stderr and "would move from slot 1 to slot 3" in refused.stderr


def test_a_module_that_only_declares_a_stub_gets_its_function_declared(tmp_path):
    listing = f"{WASM}{MAP} = appending global [1 x ptr] [ptr @__llgo_stub.main.f]\ndeclare i32 @__llgo_stub.main.f(ptr, i32)\n"
    paths = write(tmp_path, a=listing, b=stub_program("__llgo_stub.main.f main.g"))
    done = irlens("rewrite", *paths, "--in-place")
    assert done.returncode == 0, done.stderr
    assert "[ptr @main.f]" in paths[0].read_text() and "declare i32 @main.f(i32)" in paths[0].read_text()
