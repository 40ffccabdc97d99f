"""Diagnostics and call-graph edges at the boundary with libffi."""

from itertools import count

import pytest

from boundaries.toolchain import AARCH64, X86_64, edges, findings, write

PACKAGE = "github.com/goplus/llgo/runtime/internal/ffi"
CALL = "call void @ffi_call(ptr %cif, ptr %code, ptr null, ptr null)"
CALL_GO = "call void @ffi_call_go(ptr %cif, ptr %code, ptr null, ptr null, ptr %env)"
BRIDGED = "call void @irlens_call_with_env(ptr %cif, ptr %code, ptr %env, ptr null, ptr null)"
DECLARATIONS = f"""
declare void @ffi_call(ptr, ptr, ptr, ptr)
declare void @ffi_call_go(ptr, ptr, ptr, ptr, ptr)
declare void @irlens_call_with_env(ptr, ptr, ptr, ptr, ptr)
declare ptr @ffi_closure_alloc(i64, ptr)
declare i32 @ffi_prep_cif(ptr, i32, i32, ptr, ptr)
declare i32 @ffi_prep_closure_loc(ptr, ptr, ptr, ptr, ptr)
declare ptr @"{PACKAGE}.NewClosure"()
declare void @"{PACKAGE}.(*Closure).Bind"(ptr, ptr, ptr, ptr)
"""


def sending(body, transport="nest", triple=X86_64):
    return f"""target triple = "{triple}"{DECLARATIONS}
@captured = global i64 1
define internal i64 @entry(ptr {transport} %env) {{
  %value = load i64, ptr %env
  ret i64 %value
}}
define internal void @plainly(ptr %cif, ptr %code) {{
  {CALL} ; in a helper
  ret void
}}
define internal void @send(ptr %cif, {{ ptr, ptr }} %fn) {{
  %code = extractvalue {{ ptr, ptr }} %fn, 0
  %env = extractvalue {{ ptr, ptr }} %fn, 1
  {body}
  ret void
}}
define void @main(ptr %cif) {{
  call void @send(ptr %cif, {{ ptr, ptr }} {{ ptr @entry, ptr @captured }})
  ret void
}}
"""


def guarded(test, call):
    return f"{test}\n br i1 %go, label %yes, label %no\nyes:\n {call}\n br label %no\nno:"


STATUS = "%status = call i32 @ffi_prep_cif(ptr %cif, i32 2, i32 0, ptr null, ptr null)\n %go = icmp eq i32 %status, 0"
KEPT_STATUS = STATUS.replace(
    "%go = icmp eq i32 %status",
    "%cell = alloca i32\n store i32 %status, ptr %cell\n %kept = load i32, ptr %cell\n %go = icmp eq i32 %kept",
)
NO_ENV = "%go = icmp eq ptr %env, null"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (sending(CALL), [("ffi-env-lost", CALL)]),
        (sending(CALL, "swiftself", AARCH64), [("ffi-env-lost", CALL)]),
        (sending(guarded(STATUS, CALL)), [("ffi-env-lost", CALL)]),
        (sending(guarded(KEPT_STATUS, CALL)), [("ffi-env-lost", CALL)]),
        (sending("call void @plainly(ptr %cif, ptr %code)"), [("ffi-env-lost", f"{CALL} ; in a helper")]),
        (sending(CALL_GO, "swiftself"), [("ffi-wrong-register", CALL_GO)]),
        (sending(CALL_GO, "swiftself", "armv7-linux-gnueabihf"), [("ffi-wrong-register", CALL_GO)]),
        (sending(CALL_GO, "", "arm64-apple-macosx"), [("ffi-wrong-register", CALL_GO)]),
        (sending(guarded(NO_ENV, CALL)), []),
        (sending(guarded(NO_ENV, "call void @plainly(ptr %cif, ptr %code)")), []),
        (sending(CALL, ""), []),
        (sending(CALL).replace("load i64, ptr %env", "add i64 1, 2"), []),
        (sending(CALL_GO), []),
        (sending(CALL_GO, "nest", AARCH64), []),
        (sending(BRIDGED, "swiftself"), []),
    ],
    ids=count(),
)
def test_an_env_must_reach_its_register(tmp_path, text, expected):
    assert findings(*write(tmp_path, a=text)) == expected


@pytest.mark.parametrize("call", [CALL, CALL_GO, BRIDGED])
def test_a_call_through_libffi_is_an_edge(tmp_path, call):
    assert ("send", "entry") in edges(*write(tmp_path, a=sending(call)))


IN_C = """%out = alloca ptr
  %closure = call ptr @ffi_closure_alloc(i64 56, ptr %out)
  %code = load ptr, ptr %out
  call i32 @ffi_prep_closure_loc(ptr %closure, ptr %cif, ptr @handler, ptr null, ptr %code)"""
IN_GO = f"""%closure = call ptr @"{PACKAGE}.NewClosure"()
  call void @"{PACKAGE}.(*Closure).Bind"(ptr %closure, ptr %cif, ptr @handler, ptr null)
  %out = getelementptr ptr, ptr %closure, i32 1
  %code = load ptr, ptr %out"""
PAIRING = "%half = insertvalue { ptr, ptr } undef, ptr %code, 0"


def making(making, env, use="call void @use({ ptr, ptr } %fn)"):
    return f"""target triple = "{X86_64}"{DECLARATIONS}
@data = global i64 0
@record = global {{ ptr, ptr }} zeroinitializer
define internal void @handler(ptr %cif, ptr %result, ptr %values, ptr %data) {{
  ret void
}}
define internal void @use({{ ptr, ptr }} %fn) {{
  %env = extractvalue {{ ptr, ptr }} %fn, 1
  %code = extractvalue {{ ptr, ptr }} %fn, 0
  %hidden = call ptr asm "", "=r,0"(ptr %code)
  call void %hidden(ptr nest %env)
  ret void
}}
define void @main(ptr %cif) {{
  {making}
  {PAIRING}
  %fn = insertvalue {{ ptr, ptr }} %half, ptr {env}, 1
  {use}
  ret void
}}
"""


@pytest.mark.parametrize("maker", [IN_C, IN_GO], ids=["c", "go"])
def test_a_libffi_closure_leads_to_its_handler_and_takes_no_env(tmp_path, maker):
    good, bad = write(tmp_path, good=making(maker, "null"), bad=making(maker, "@data"))
    assert ("use", "handler") in edges(good)
    assert findings(good) == []
    assert findings(bad) == [("ffi-closure-with-env", PAIRING)]


def test_a_record_of_code_and_data_is_not_a_funcval(tmp_path):
    assert findings(*write(tmp_path, a=making(IN_C, "@data", "store { ptr, ptr } %fn, ptr @record"))) == []
