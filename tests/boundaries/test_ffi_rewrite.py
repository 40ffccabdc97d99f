"""The stubless rewrite of code that calls funcvals through libffi."""

import pytest

from boundaries.toolchain import AARCH64, X86_64, edges, findings, run_with_libffi, write, write_bridge
from support.tools import ROOT, irlens

CALL = "call void @ffi_call(ptr %cif, ptr %code, ptr %result, ptr %values)"
PACKAGE = "github.com/goplus/llgo/runtime/internal/ffi"
EXTRACTS = "%code = extractvalue { ptr, ptr } %fn, 0\n  %env = extractvalue { ptr, ptr } %fn, 1"
SPILLED = """%spill = alloca { ptr, ptr }
  store { ptr, ptr } %fn, ptr %spill
  %code = load ptr, ptr %spill
  %env.field = getelementptr { ptr, ptr }, ptr %spill, i32 0, i32 1
  %env = load ptr, ptr %env.field"""


def program(*changes, triple=X86_64):
    text = (ROOT / "tests/boundaries/sources/stub_caller.ll").read_text()
    for old, new in (("DEFAULT_ABI", "1" if triple == AARCH64 else "2"), *changes):
        assert old in text
        text = text.replace(old, new)
    return f'target triple = "{triple}"\n{text}'


def rewritten(folder, text, *options):
    [source] = write(folder, main=text)
    done = irlens("rewrite", source, "--in-place", *options)
    assert done.returncode == 0 and "irlens bridge" in done.stdout, done.stderr
    return source


@pytest.mark.parametrize("transport", ["nest", "swiftself", "explicit"])
@pytest.mark.parametrize("triple", [X86_64, AARCH64])
def test_the_call_moves_onto_the_bridge_and_prints_the_same(tmp_path, triple, transport):
    assert run_with_libffi(triple, write(tmp_path, main=program(triple=triple))) == "101 42\n"
    source = rewritten(tmp_path, program(triple=triple), "--transport", transport)
    sources = [source, write_bridge(tmp_path, triple, "--transport", transport)]
    assert [run_with_libffi(triple, sources, level) for level in ("-O0", "-O2")] == ["101 42\n"] * 2
    assert findings(*sources) == []


@pytest.mark.parametrize(
    "changes",
    [
        [(EXTRACTS, SPILLED)],
        [(EXTRACTS, SPILLED), ("store ptr %env.at, ptr %values", "store ptr %env.field, ptr %values")],
        [
            (
                "declare void @ffi_call(ptr, ptr, ptr, ptr)",
                f'declare void @"{PACKAGE}.Call"(ptr, ptr, ptr, {{ ptr, i64, i64 }})',
            ),
            (
                CALL,
                "%slice = insertvalue { ptr, i64, i64 } { ptr undef, i64 2, i64 2 }, ptr %values, 0\n"
                f'call void @"{PACKAGE}.Call"(ptr %cif, ptr %code, ptr %result, {{ ptr, i64, i64 }} %slice)',
            ),
        ],
        [("\n", "\r\n"), (", ptr %result,", ", ; wrapped\r\n\tptr %result,")],
    ],
)
def test_other_plain_spellings_move_too(tmp_path, changes):
    source = rewritten(tmp_path, program(*changes))
    assert run_with_libffi(X86_64, [source, write_bridge(tmp_path, X86_64)]) == "101 42\n"
    assert irlens("rewrite", source, "--diff").stdout == ""


def test_the_code_that_libffi_calls_is_in_the_graph(tmp_path):
    found = edges(*write(tmp_path, main=program()))
    assert {("main.apply", "main.twice"), ("main.apply", "main.main$1")} <= found


CHOSEN = """%has = icmp ne ptr %env, null
  %first = select i1 %has, ptr %env.at, ptr %x.at
  store ptr %first, ptr %values"""
NEW_CLOSURE = f'%made = call ptr @"{PACKAGE}.NewClosure"()'


@pytest.mark.parametrize(
    ("changes", "line"),
    [
        ([("store ptr %env.at, ptr %values", CHOSEN)], CALL),
        ([("getelementptr ptr, ptr %values, i32 1", "getelementptr ptr, ptr %values, i64 %x")], CALL),
        ([("store ptr %env, ptr %env.at", "store ptr %cif, ptr %env.at")], CALL),
        ([("{ ptr @__llgo_stub.main.twice, ptr null }", "{ ptr @printf, ptr @format }")], CALL),
        (
            [
                (CALL, NEW_CLOSURE),
                ("declare void @ffi_call(ptr, ptr, ptr, ptr)", f'declare ptr @"{PACKAGE}.NewClosure"()'),
            ],
            NEW_CLOSURE,
        ),
    ],
)
def test_what_is_decided_at_run_time_is_refused(tmp_path, changes, line):
    refused = irlens("rewrite", *write(tmp_path, main=program(*changes)), "--diff")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert line in refused.stderr and "from a stubless build" in refused.stderr


def test_a_target_with_no_bridge_is_refused(tmp_path):
    refused = irlens("rewrite", *write(tmp_path, main=program(triple="armv7-linux-gnueabihf")), "--diff")
    assert refused.returncode == 1 and "needs the bridge" in refused.stderr


def test_a_call_of_a_plain_function_is_left_alone(tmp_path):
    plain = CALL.replace("%code", "@main.twice").replace("%values", "%second")
    [source] = write(tmp_path, main=program((CALL, plain)))
    assert irlens("rewrite", source, "--in-place").returncode == 0
    assert plain in source.read_text() and run_with_libffi(X86_64, [source]) == "2 42\n"


def test_a_closure_from_a_stubless_module_may_reach_a_call_that_is_rewritten(tmp_path):
    maker = f"""target triple = "{X86_64}"
    @_llgo_int = external global i8
    declare ptr @"{PACKAGE}.NewClosure"()
    define void @reflect.bound(ptr nest %env) {{ ret void }}
    define {{ ptr, ptr }} @reflect.MakeFunc() {{
      %closure = call ptr @"{PACKAGE}.NewClosure"()
      %at = getelementptr ptr, ptr %closure, i32 1
      %code = load ptr, ptr %at
      %fn = insertvalue {{ ptr, ptr }} zeroinitializer, ptr %code, 0
      ret {{ ptr, ptr }} %fn
    }}"""
    user = f"""target triple = "{X86_64}"
    declare {{ ptr, ptr }} @reflect.MakeFunc()
    define void @main.main() {{
    _llgo_0:
      %fn = call {{ ptr, ptr }} @reflect.MakeFunc()
      %env = extractvalue {{ ptr, ptr }} %fn, 1
      %code = extractvalue {{ ptr, ptr }} %fn, 0
      call void %code(ptr %env)
      ret void
    }}"""
    assert "(ptr nest %env)" in irlens("rewrite", *write(tmp_path, main=user, reflect=maker), "--diff").stdout
    refused = irlens("rewrite", *write(tmp_path, main=user, reflect=maker.replace(" nest", "")), "--diff")
    assert refused.returncode == 1 and "from a stubless build" in refused.stderr
