"""Programs of several modules."""

import subprocess

import pytest

from rewrites.harness import ADDERS, PLAIN, allocations, module, refusal, rewritten_alike
from support.ir import rewrite
from support.tools import require

LIBRARY = module(ADDERS)
APPLY = """
define i64 @lib.apply({ ptr, ptr } %f) {
  %r = dynamic i64 %f(i64 1)
  ret i64 %r
}
"""


def generic(cell, user):
    """Each module that instantiates a generic function has a copy of it, and of its literal."""
    return f"""
    @"__llgo.moduleZeroSizedAlloc$" = linkonce_odr global i8 0
    define linkonce i64 @"lib.Make$1[int]"(ptr %env, i64 %x) {{
      %all = load {{ ptr }}, ptr %env
      %cell = extractvalue {{ ptr }} %all, 0
      %there = icmp ne ptr %cell, null
      %r = select i1 %there, i64 %x, i64 0
      ret i64 %r
    }}
    define linkonce {{ ptr, ptr }} @"lib.Make[int]"() {{
      {"%cell = call ptr @rt.AllocZ(i64 8)" * (cell == "%cell")}
      %f = closure @"lib.Make$1[int]"({cell})
      ret {{ ptr, ptr }} %f
    }}
    define void @{user}() {{
      %f = call {{ ptr, ptr }} @"lib.Make[int]"()
      %r = dynamic i64 %f(i64 4)
      show %r
      {"call void @lib.other()" * (user == "main.main")}
      ret void
    }}
    {"declare void @lib.other()" * (user == "main.main")}
    """


def generics(cell):
    return [module(generic(cell, user)) for user in ("main.main", "lib.other")]


ZERO_SIZED = '@"__llgo.moduleZeroSizedAlloc$"'


@pytest.mark.parametrize("transport", ["nest", "explicit"])
def test_mergeable_closures_keep_their_envs(transport):
    results = rewritten_alike(*generics("%cell"), prints="4 4", passes=["all"], transport=transport)
    assert list(map(allocations, results)) == [2, 2]


def test_every_copy_of_a_zero_sized_closure_becomes_plain():
    results = rewritten_alike(*generics(ZERO_SIZED), prints="4 4")
    assert list(map(allocations, results)) == [0, 0]


@pytest.mark.parametrize("done", [0, 1])
@pytest.mark.parametrize("cell", ["%cell", ZERO_SIZED], ids=["cell", "zero-sized"])
def test_a_copy_that_is_already_stubless_is_matched(cell, done):
    texts = generics(cell)
    whole = rewrite(*texts, transport="swiftself")
    texts[done] = whole[done]
    assert [text.split() for text in rewrite(*texts)] == [text.split() for text in whole]


@pytest.mark.parametrize("transport", ["nest", "explicit"])
def test_a_descriptors_function_is_marked_in_every_module_that_names_it(transport):
    runtime = """
    define i64 @rt.typehash(ptr %type, ptr %value, i64 %seed) {
      %size = load i64, ptr %type
      %r = add i64 %size, %seed
      ret i64 %r
    }"""
    main = """
    @main.type = constant i64 30
    @main.map = global { ptr, ptr } { ptr @rt.typehash, ptr @main.type }
    declare i64 @rt.typehash(ptr, ptr, i64)
    declare i64 @lib.hash(ptr)
    define void @main.main() {
      %f = load { ptr, ptr }, ptr @main.map
      %a = dynamic i64 %f(ptr null, i64 1)
      show %a
      %b = call i64 @lib.hash(ptr @main.type)
      show %b
      ret void
    }"""
    direct = """
    declare i64 @rt.typehash(ptr, ptr, i64)
    define i64 @lib.hash(ptr %type) {
      %r = call i64 @rt.typehash(ptr %type, ptr null, i64 2)
      ret i64 %r
    }"""
    results = rewritten_alike(*map(module, (main, runtime, direct)), prints="31 32", transport=transport)
    assert all(("ptr nest" in text) == (transport == "nest") for text in results)


def test_a_module_that_names_no_runtime_is_rewritten_with_the_rest():
    main = f"""
    declare i64 @lib.apply({{ ptr, ptr }})
    define void @main.main() {{
      %r = call i64 @lib.apply({{ ptr, ptr }} {PLAIN})
      show %r
      ret void
    }}"""
    rewritten_alike(module(main + ADDERS), module(APPLY.replace("{\n", "{\n_llgo_0:\n")), prints="2")


def test_a_call_is_made_direct_across_modules_of_a_closed_program():
    main = """
    declare { ptr, ptr } @main.adder(i64)
    define void @main.main() {
      %f = call { ptr, ptr } @main.adder(i64 5)
      %r = dynamic i64 %f(i64 1)
      show %r
      ret void
    }"""
    text, _ = rewritten_alike(module(main), LIBRARY, prints="6", passes=["all"])
    assert 'call i64 @"main.adder$1"(ptr nest' in text


def test_private_namesakes_get_a_stub_each():
    def maker(name, value):
        return f"""
        define internal i64 @"literal$1"(ptr %env, i64 %x) {{
          %all = load {{ ptr }}, ptr %env
          %cell = extractvalue {{ ptr }} %all, 0
          %n = load i64, ptr %cell
          ret i64 %n
        }}
        define {{ ptr, ptr }} @{name}() {{
          %cell = call ptr @rt.AllocZ(i64 8)
          store i64 {value}, ptr %cell
          %f = closure @"literal$1"(%cell)
          ret {{ ptr, ptr }} %f
        }}"""

    main = """
    declare { ptr, ptr } @lib.make()
    define void @main.main() {
      %f = call { ptr, ptr } @main.make()
      %a = call i64 @lib.apply({ ptr, ptr } %f)
      show %a
      %g = call { ptr, ptr } @lib.make()
      %b = call i64 @lib.apply({ ptr, ptr } %g)
      show %b
      ret void
    }"""
    texts = module(maker("main.make", 3) + main + APPLY), module(maker("lib.make", 4))
    assert list(map(allocations, rewritten_alike(*texts, prints="3 4", passes=["constants"]))) == [0, 0]


def from_c(source):
    require("clang-19")
    command = ["clang-19", "--target=x86_64-unknown-linux-gnu", "-S", "-emit-llvm", "-x", "c", "-", "-o", "-"]
    return subprocess.run(command, input=source, text=True, capture_output=True, check=True).stdout


def test_a_c_module_with_a_callback_and_its_argument_is_left_alone():
    c = from_c("struct job { long (*run)(void *); void *data; }; long start(struct job j) { return j.run(j.data); }")
    main = """
    @main.data = global i64 8
    declare i64 @start(ptr, ptr)
    define i64 @main.read(ptr %data) {
      %r = load i64, ptr %data
      ret i64 %r
    }
    define void @main.main() {
      %r = call i64 @start(ptr @main.read, ptr @main.data)
      show %r
      ret void
    }"""
    assert rewritten_alike(module(main + ADDERS), c, prints="8")[1] == c


def test_a_c_module_that_calls_a_funcval_is_refused():
    c = from_c(
        "struct fn { long (*code)(void *, long); void *env; }; long start(struct fn f) { return f.code(f.env, 1); }"
    )
    main = """
    declare i64 @start({ ptr, ptr })
    define void @main.main() {
      %f = call { ptr, ptr } @main.adder(i64 5)
      %r = call i64 @start({ ptr, ptr } %f)
      ret void
    }"""
    assert "main.adder$1" in refusal(module(main + ADDERS), c)[0]
