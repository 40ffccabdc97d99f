"""Shapes of call and of pair that the sample programs lack."""

import subprocess
from itertools import pairwise

import pytest

from rewrites.harness import ADDERS, PLAIN, TRANSPORTS, module, refusal, rewritten_alike, with_both_funcvals
from support.ir import rewrite
from support.tools import require

DEBUG_INFO = """
!llvm.dbg.cu = !{!0}
!llvm.module.flags = !{!2}
!0 = distinct !DICompileUnit(language: DW_LANG_Go, file: !1, emissionKind: FullDebug)
!1 = !DIFile(filename: "main.go", directory: ".")
!2 = !{i32 2, !"Debug Info Version", i32 3}
!3 = distinct !DISubprogram(name: "use", unit: !0, file: !1, type: !5, spFlags: DISPFlagDefinition)
!4 = !DILocation(line: 3, scope: !3)
!5 = !DISubroutineType(types: !{})
"""
CALLS = {
    "self-loop with two calls": (
        """
        define i64 @main.use({ ptr, ptr } %f) {
        entry:
          br label %loop
        loop:
          %sum = phi i64 [ 0, %entry ], [ %b, %loop ]
          %again = phi i1 [ true, %entry ], [ false, %loop ]
          %a = dynamic i64 %f(i64 %sum)
          %b = dynamic i64 %f(i64 %a)
          br i1 %again, label %loop, label %done
        done:
          %r = phi i64 [ %b, %loop ]
          ret i64 %r
        }""",
        "4 40",
    ),
    "switch with two edges to one phi": (
        """
        define i64 @main.use({ ptr, ptr } %f) {
        entry:
          %a = dynamic i64 %f(i64 0)
          switch i64 %a, label %done [ i64 1, label %done ]
        done:
          %r = phi i64 [ %a, %entry ], [ %a, %entry ]
          ret i64 %r
        }""",
        "1 10",
    ),
    "blockaddress": (
        """
        @main.target = global ptr blockaddress(@main.use, %called)
        define i64 @main.use({ ptr, ptr } %f) {
        entry:
          %to = load ptr, ptr @main.target
          indirectbr ptr %to, [label %called, label %done]
        called:
          %a = dynamic i64 %f(i64 0)
          br label %done
        done:
          %r = phi i64 [ -1, %entry ], [ %a, %called ]
          ret i64 %r
        }""",
        "1 10",
    ),
    "invoke": (
        """
        define i32 @main.personality(...) {
          ret i32 0
        }
        define i64 @main.use({ ptr, ptr } %f) personality ptr @main.personality {
        entry:
          %a = dynamic i64 %f(i64 0)
          %b = dynamic i64 %f(i64 %a) to label %done unwind label %failed
        done:
          %r = phi i64 [ %b, %entry ]
          ret i64 %r
        failed:
          %partial = phi i64 [ %a, %entry ]
          %pad = landingpad { ptr, i32 } cleanup
          ret i64 %partial
        }""",
        "2 20",
    ),
    "tail with a location": (
        """
        define i64 @main.use({ ptr, ptr } %f) !dbg !3 {
          %r = tail dynamic i64 %f(i64 0), !dbg !4
          ret i64 %r, !dbg !4
        }"""
        + DEBUG_INFO,
        "1 10",
    ),
    "void tail call before another result": (
        """
        define void @main.nothing() {
          ret void
        }
        stub void @main.nothing()
        define i64 @main.run({ ptr, ptr } %f) {
          tail dynamic void %f()
          ret i64 7
        }
        define i64 @main.use({ ptr, ptr } %f) {
          %r = call i64 @main.run({ ptr, ptr } { ptr @__llgo_stub.main.nothing, ptr null })
          ret i64 %r
        }""",
        "7 7",
    ),
    "implicit numbers": (
        """
        define i64 @main.use({ ptr, ptr }) {
          extractvalue { ptr, ptr } %0, 1
          extractvalue { ptr, ptr } %0, 0
          call i64 %3(ptr %2, i64 0)
          br label %5
          phi i64 [ %4, %1 ]
          call i64 %3(ptr %2, i64 %6)
          ret i64 %7
        }""",
        "2 20",
    ),
    "read through alloca": (
        """
        define i64 @main.use({ ptr, ptr } %f) {
          %slot = alloca { ptr, ptr }
          store { ptr, ptr } %f, ptr %slot
          %second = getelementptr inbounds { ptr, ptr }, ptr %slot, i32 0, i32 1
          %code = load ptr, ptr %slot
          %env = load ptr, ptr %second
          %r = call i64 %code(ptr %env, i64 0)
          ret i64 %r
        }""",
        "1 10",
    ),
    "built through alloca": (
        """
        define i64 @main.use({ ptr, ptr } %f) {
          %slot = alloca { ptr, ptr }
          %first = getelementptr inbounds { ptr, ptr }, ptr %slot, i32 0, i32 0
          store ptr @__llgo_stub.main.inc, ptr %first
          %second = getelementptr inbounds { ptr, ptr }, ptr %slot, i32 0, i32 1
          store ptr null, ptr %second
          %g = load { ptr, ptr }, ptr %slot
          %a = dynamic i64 %g(i64 0)
          %r = dynamic i64 %f(i64 %a)
          ret i64 %r
        }""",
        "2 11",
    ),
    "built a word at a time": (
        """
        define i64 @main.use({ ptr, ptr } %f) {
          %half = insertvalue { ptr, ptr } undef, ptr @__llgo_stub.main.inc, 0
          %g = insertvalue { ptr, ptr } %half, ptr null, 1
          %zeroed = insertvalue { ptr, ptr } zeroinitializer, ptr @__llgo_stub.main.inc, 0
          %a = dynamic i64 %g(i64 0)
          %b = dynamic i64 %zeroed(i64 %a)
          %r = dynamic i64 %f(i64 %b)
          ret i64 %r
        }""",
        "3 12",
    ),
    "phi and select of funcvals": (
        f"""
        define i64 @main.use({{ ptr, ptr }} %f) {{
        entry:
          %g = select i1 true, {{ ptr, ptr }} {PLAIN}, {{ ptr, ptr }} %f
          br label %next
        next:
          %h = phi {{ ptr, ptr }} [ {PLAIN}, %entry ]
          %a = dynamic i64 %g(i64 0)
          %b = dynamic i64 %h(i64 %a)
          %r = dynamic i64 %f(i64 %b)
          ret i64 %r
        }}""",
        "3 12",
    ),
    "variadic": (
        """
        define i64 @"main.use$1"(ptr %env, i64 %x, ...) {
          %all = load { ptr }, ptr %env
          %cell = extractvalue { ptr } %all, 0
          %n = load i64, ptr %cell
          %r = add i64 %n, %x
          ret i64 %r
        }
        define i64 @main.use({ ptr, ptr } %f) {
          %cell = call ptr @rt.AllocZ(i64 8)
          store i64 5, ptr %cell
          %g = closure @"main.use$1"(%cell)
          %r = dynamic i64 (ptr, i64, ...) %g(i64 2, double 1.0)
          ret i64 %r
        }""",
        "7 7",
    ),
    "a callback returned beside its argument": (
        """
        define i64 @main.read(ptr %from) {
          %r = load i64, ptr %from
          ret i64 %r
        }
        define { ptr, ptr } @main.both() {
          %box = call ptr @rt.AllocZ(i64 8)
          store i64 6, ptr %box
          %r = insertvalue { ptr, ptr } { ptr @main.read, ptr undef }, ptr %box, 1
          ret { ptr, ptr } %r
        }
        define i64 @main.use({ ptr, ptr } %f) {
          %both = call { ptr, ptr } @main.both()
          %code = extractvalue { ptr, ptr } %both, 0
          %argument = extractvalue { ptr, ptr } %both, 1
          %a = call i64 %code(ptr %argument)
          %b = call i64 @main.read(ptr %argument)
          %c = add i64 %a, %b
          %r = dynamic i64 %f(i64 %c)
          ret i64 %r
        }""",
        "13 22",
    ),
}
MUSTTAIL = """
define i64 @main.forward(ptr %at, i64 %x) {
  %f = load { ptr, ptr }, ptr %at
  %r = musttail dynamic i64 %f(i64 %x)
  ret i64 %r
}
define i64 @main.use({ ptr, ptr } %f) {
  %at = call ptr @rt.AllocZ(i64 16)
  store { ptr, ptr } %f, ptr %at
  %r = call i64 @main.forward(ptr %at, i64 0)
  ret i64 %r
}
"""


@pytest.mark.parametrize("transport", ["nest", "explicit"])
@pytest.mark.parametrize("case", CALLS)
def test_a_call_is_converted_and_then_improved(case, transport):
    text, prints = CALLS[case]
    [stubless] = rewritten_alike(with_both_funcvals(text), prints=prints, transport=transport)
    assert "__llgo_stub" not in stubless
    rewritten_alike(stubless, prints=prints, passes=["all"], transport=transport, closed=True, levels=["O2"])


@pytest.mark.parametrize("passes", [["stubless"], ["all"]])
def test_numbers_stay_consecutive_for_older_llvm(passes):
    require("llvm-as-14")
    main = f"define i64 @main.main() {{\n call i64 @main.use({{ ptr, ptr }} {PLAIN})\n ret i64 %1\n}}"
    text = module(CALLS["implicit numbers"][0] + ADDERS + main)
    [result] = rewrite(text, passes=passes, transport="explicit", closed=True)
    assembled = subprocess.run(["llvm-as-14", "-opaque-pointers", "-disable-output"], input=result, text=True)
    assert result != text and assembled.returncode == 0


def test_both_edges_of_a_tail_call_stay_in_tail_position():
    [text] = rewrite(with_both_funcvals(CALLS["tail with a location"][0]), transport="explicit")
    lines = text.splitlines()
    edges = [(line, following) for line, following in pairwise(lines) if "tail call i64 %" in line]
    assert [("!dbg !4" in line, following.split()[0]) for line, following in edges] == [(True, "ret")] * 2


def test_musttail_is_kept_with_nest():
    [text] = rewritten_alike(with_both_funcvals(MUSTTAIL), prints="1 10", levels=["O0", "O2"])
    assert "musttail call" in text


@pytest.mark.parametrize("transport", TRANSPORTS[1:])
def test_musttail_is_refused_where_it_cannot_be_kept(transport):
    reason, line = refusal(with_both_funcvals(MUSTTAIL), transport=transport)
    assert "`musttail`" in reason and "musttail call" in line


@pytest.mark.parametrize(
    ("text", "reason", "line"),
    [
        ("@main.bare = global ptr @__llgo_stub.main.inc", "outside a funcval", "@main.bare"),
        (
            "define ptr @main.bare() {\n ret ptr @__llgo_stub.main.inc\n}",
            "outside a funcval",
            "ret ptr",
        ),
        (
            "define i64 @__llgo_stub.main.other(ptr %env) {\n ret i64 1\n}",
            "does more than pass its arguments on",
            "define i64 @__llgo_stub.main.other",
        ),
        (
            """
            define i64 @main.ignores(ptr %env, i64 %x) {
              ret i64 %x
            }
            define i64 @main.call() {
              %r = dynamic i64 { ptr @main.ignores, ptr null }(i64 1)
              ret i64 %r
            }""",
            "main.ignores",
            "%",
        ),
    ],
    ids=["global", "returned", "busy stub", "null env"],
)
def test_what_cannot_be_proved_is_refused_at_its_line(text, reason, line):
    found = refusal(module(text + ADDERS))
    assert reason in found[0] and found[1].startswith(line)
