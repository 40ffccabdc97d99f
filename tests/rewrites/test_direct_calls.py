"""Which calls are made direct."""

import re

import pytest

from rewrites.harness import ADDERS, PLAIN, TRANSPORTS, module, rewritten_alike
from support.ir import analyse, rewrite
from support.running import execute

OTHER = "{ ptr @__llgo_stub.main.dec, ptr null }"
CALL = """
  %f = load { ptr, ptr }, ptr @main.hook
  %r = dynamic i64 %f(i64 5)
  show %r
"""


def hooked(main, linkage="internal", more=""):
    return module(f"""
        @main.hook = {linkage} global {{ ptr, ptr }} zeroinitializer
        @main.spare = internal global {{ ptr, ptr }} {OTHER}
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
        define i64 @main.dec(i64 %x) {{
          %r = sub i64 %x, 1
          ret i64 %r
        }}
        stub i64 @main.dec(i64)
        define void @main.main() {{
          {main}
          ret void
        }}
        {more}{ADDERS}""")


def hook(funcval):
    return f"store {{ ptr, ptr }} {funcval}, ptr @main.hook\n"


SETTER = f"define internal void @main.set() {{\n{hook(PLAIN)}ret void\n}}"


def indirect_calls(text):
    return len(analyse(text).records())


@pytest.mark.parametrize("transport", TRANSPORTS)
def test_a_nil_funcval_still_panics(transport):
    [text] = rewrite(hooked(CALL + hook(PLAIN)), passes=["all"], transport=transport)
    assert indirect_calls(text) == 0 and "asm" not in text and "phi" not in text
    assert execute([text], "O2").stdout == "panic\n"


@pytest.mark.parametrize(("closed", "left"), [(False, 1), (True, 0)])
def test_an_exported_global_is_open_unless_the_program_is_closed(closed, left):
    [text] = rewritten_alike(hooked(hook(PLAIN) + CALL, linkage=""), prints="6", passes=["all"], closed=closed)
    assert indirect_calls(text) == left


def test_the_last_store_decides():
    main = hook(OTHER) + "call void @main.set()" + CALL
    [text] = rewritten_alike(hooked(main, more=SETTER), prints="6", passes=["all"])
    assert indirect_calls(text) == 0


@pytest.mark.parametrize(
    "write",
    [
        "call void @llvm.memcpy.p0.p0.i64(ptr @main.hook, ptr @main.spare, i64 16, i1 false)",
        "%code = load ptr, ptr @main.spare\natomicrmw xchg ptr @main.hook, ptr %code seq_cst",
    ],
    ids=["memcpy", "exchange"],
)
def test_a_write_that_is_no_store_counts(write):
    rewritten_alike(hooked("call void @main.set()\n" + write + CALL, more=SETTER), prints="4", passes=["direct-calls"])


def test_another_module_may_call_an_exported_setter_in_between():
    setter = f"declare void @lib.run()\ndefine void @main.Set() {{\n{hook(OTHER)}ret void\n}}"
    [text] = rewrite(hooked(hook(PLAIN) + "call void @lib.run()" + CALL, more=setter), passes=["direct-calls"])
    outside = module("declare void @main.Set()\ndefine void @lib.run() {\ncall void @main.Set()\nret void\n}")
    assert execute([text, outside]).stdout == "4 "


def test_a_stub_that_the_linker_may_share_keeps_its_indirect_call():
    def boxing(user, function, following=""):
        return f"""
        define linkonce i64 @"__llgo_stub._llgo_func$x"(ptr %env, i64 %x) {{
          %code = load ptr, ptr %env
          %r = tail call i64 %code(i64 %x)
          ret i64 %r
        }}
        define void @{user}() {{
          %cell = call ptr @rt.AllocU(i64 8)
          store ptr @{function}, ptr %cell
          %f = insertvalue {{ ptr, ptr }} {{ ptr @"__llgo_stub._llgo_func$x", ptr undef }}, ptr %cell, 1
          %r = dynamic i64 %f(i64 5)
          show %r
          {following}
          ret void
        }}"""

    ours = module(boxing("main.main", "main.inc", "call void @lib.run()") + "\ndeclare void @lib.run()" + ADDERS)
    outside = module(boxing("lib.run", "lib.same") + "\ndefine i64 @lib.same(i64 %x) {\nret i64 %x\n}")
    assert execute([*rewrite(ours, passes=["direct-calls"]), outside]).stdout == "6 5 "


def test_an_explicit_tail_call_stays_one():
    last = f"define i64 @main.last() {{\n%r = tail dynamic i64 {PLAIN}(i64 1)\nret i64 %r\n}}"
    text = hooked("%r = call i64 @main.last()\nshow %r", more=last)
    [result] = rewritten_alike(text, prints="2", passes=["all"], transport="explicit")
    assert "tail call i64 @main.inc(i64 1)\n  ret i64" in result


def test_only_a_nil_funcval_reaches_the_runtime():
    [text] = rewrite(hooked(hook(PLAIN) + CALL), passes=["all"])
    assert re.findall(r"call void \S+AssertNilDeref\W+(i1 \S+)\)", text) == ["i1 true"]
