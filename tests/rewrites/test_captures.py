"""The passes that change what an env holds."""

import pytest

from rewrites.harness import allocations, module, rewritten_alike
from support.ir import rewrite

MEMORY = """
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare i32 @setjmp(ptr)
@main.text = private constant [2 x i8] c"hi"
@main.source = global { i64, i64, i64 } { i64 1, i64 2, i64 3 }
define void @main.fill(ptr sret({ i64, i64, i64 }) %to) {
  store { i64, i64, i64 } { i64 4, i64 5, i64 6 }, ptr %to
  ret void
}
define i64 @main.last(ptr byval({ i64, i64, i64 }) %copy) {
  %at = getelementptr i8, ptr %copy, i64 16
  %r = load i64, ptr %at
  store i64 0, ptr %at
  ret i64 %r
}
define void @main.twice({ ptr, ptr } %f) {
  %a = dynamic i64 %f()
  show %a
  %b = dynamic i64 %f()
  show %b
  ret void
}
"""
READ = "%r = load i64, ptr %v"
MAKE = '%f = closure @"main.main$1"(%v)'
CALL = "call void @main.twice({ ptr, ptr } %f)"


def program(main, body=READ, more="", env="ptr"):
    """`body` leaves in `%r` what the closure makes of its one variable, `%v`."""
    return module(f"""
        define i64 @"main.main$1"({env} %env) {{
          %all = load {{ ptr }}, ptr %env
          %v = extractvalue {{ ptr }} %all, 0
          {body}
          ret i64 %r
        }}
        define void @main.main() {{
        entry:
          {main}
          ret void
        }}
        {more}{MEMORY}""")


def declared(size, *stores):
    return "\n".join([f"%v = call ptr @rt.AllocZ(i64 {size})", *stores, MAKE, CALL])


# The size, what is stored, what the closure does, and its result.
CONSTANTS = {
    "zero value": (8, "", READ, 0),
    "i1": (1, "store i1 true, ptr %v", "%b = load i1, ptr %v\n%r = zext i1 %b to i64", 1),
    "float": (4, "store float 2.5e+01, ptr %v", "%x = load float, ptr %v\n%r = fptosi float %x to i64", 25),
    "float read as bits": (8, "store double -0.0, ptr %v", READ, -(2**63)),
    "string": (
        16,
        "store { ptr, i64 } { ptr @main.text, i64 2 }, ptr %v",
        "%s = load { ptr, i64 }, ptr %v\n%p = extractvalue { ptr, i64 } %s, 0\n%c = load i8, ptr %p\n%r = zext i8 %c to i64",
        104,
    ),
    "one field of a padded struct": (
        16,
        "%at = getelementptr { i8, i64 }, ptr %v, i32 0, i32 1\nstore i64 9, ptr %at",
        "%s = load { i8, i64 }, ptr %v\n%r = extractvalue { i8, i64 } %s, 1",
        9,
    ),
    "a byte in padding": (
        16,
        "%at = getelementptr i8, ptr %v, i64 1\nstore i8 1, ptr %at",
        "%s = load { i8, i64 }, ptr %v\n" + READ,
        256,
    ),
    "varying index": (
        12,
        "store [3 x i32] [i32 7, i32 8, i32 9], ptr %v",
        "%i = load i64, ptr @main.source\n%at = getelementptr i32, ptr %v, i64 %i\n%n = load i32, ptr %at\n%r = sext i32 %n to i64",
        8,
    ),
    "vector": (
        16,
        "store <2 x i64> <i64 3, i64 4>, ptr %v",
        "%x = load <2 x i64>, ptr %v\n%r = extractelement <2 x i64> %x, i32 1",
        4,
    ),
    "passed byval": (
        24,
        "store { i64, i64, i64 } { i64 1, i64 2, i64 3 }, ptr %v",
        "%r = call i64 @main.last(ptr byval({ i64, i64, i64 }) %v)",
        3,
    ),
}


@pytest.mark.parametrize(("name", "left"), [("constants", 0), ("by-value", 1)])
@pytest.mark.parametrize("case", CONSTANTS)
def test_a_constant_needs_no_cell(case, name, left):
    size, store, body, result = CONSTANTS[case]
    [text] = rewritten_alike(program(declared(size, store), body), prints=f"{result} {result}", passes=[name])
    assert allocations(text) == left


@pytest.mark.parametrize(
    ("fill", "prints"),
    [
        ("call void @llvm.memcpy.p0.p0.i64(ptr align 8 %v, ptr @main.source, i64 24, i1 false)", "3 3"),
        ("call void @main.fill(ptr sret({ i64, i64, i64 }) %v)", "6 6"),
    ],
    ids=["memcpy", "sret"],
)
def test_a_cell_that_is_filled_in_memory_is_copied(fill, prints):
    text = program(declared(24, fill), CONSTANTS["passed byval"][2])
    assert allocations(rewritten_alike(text, prints=prints, passes=["all"], levels=["O0", "O2"])[0]) == 1


def test_a_pair_that_is_built_a_word_at_a_time_is_improved():
    text = program(declared(8, "store i64 3, ptr %v")).replace(
        '%f = insertvalue { ptr, ptr } { ptr @"main.main$1", ptr undef }',
        '%half = insertvalue { ptr, ptr } undef, ptr @"main.main$1", 0\n  %f = insertvalue { ptr, ptr } %half',
    )
    [result] = rewritten_alike(text, prints="3 3", passes=["all"])
    assert "%half" in text and allocations(result) == 0


def loop(turn, next_cell="%next"):
    return f"""
      %first = call ptr @rt.AllocZ(i64 8)
      br label %loop
    loop:
      %v = phi ptr [ %first, %entry ], [ {next_cell}, %loop ]
      %again = phi i1 [ true, %entry ], [ false, %loop ]
      %earlier = phi {{ ptr, ptr }} [ zeroinitializer, %entry ], [ %f, %loop ]
      {turn}
      br i1 %again, label %loop, label %done
    done:
      call void @main.twice({{ ptr, ptr }} %earlier)
      {CALL}"""


NEXT = "%next = call ptr @rt.AllocZ(i64 8)"
LOAD, STEP = "%i = load i64, ptr %v", "%j = add i64 %i, 1\nstore i64 %j, ptr {}"


def test_a_loop_variable_is_copied_at_each_turn():
    text = program(loop("\n".join([MAKE, LOAD, NEXT, STEP.format("%next")])))
    assert allocations(rewritten_alike(text, prints="0 0 1 1", passes=["by-value"], levels=["O0", "O2"])[0]) == 1


KEPT = {
    "an earlier turn's cell is read": (
        program(loop("\n".join([MAKE, NEXT, LOAD, STEP.format("%next")]))),
        "0 0 1 1",
    ),
    "a phi brings the same cell again": (
        program(loop("\n".join([LOAD, STEP.format("%v"), MAKE]), next_cell="%first")),
        "2 2 2 2",
    ),
    "a tail call fills it": (
        program(declared(8, "tail call void @llvm.memcpy.p0.p0.i64(ptr %v, ptr @main.source, i64 8, i1 false)")),
        "1 1",
    ),
    "another env is passed directly": (
        program(
            declared(8, "store i64 3, ptr %v")
            + """
            %other = call ptr @rt.AllocU(i64 8)
            store ptr @main.source, ptr %other
            %r = call i64 @"main.main$1"(ptr %other)
            show %r"""
        ),
        "3 3 1",
    ),
    "the creator looks into the env": (
        program(
            declared(8, "store i64 3, ptr %v")
            + """
            %env = extractvalue { ptr, ptr } %f, 1
            %cell = load ptr, ptr %env
            store i64 4, ptr %cell
            """
            + CALL
        ),
        "3 3 4 4",
    ),
    "the env has attributes": (program(declared(1), "%r = add i64 0, 0", env="ptr dereferenceable(8)"), "0 0"),
    "it is assigned after a longjmp": (
        program(f"""
          %v = call ptr @rt.AllocZ(i64 8)
          %again = call i32 @setjmp(ptr null)
          %is_first = icmp eq i32 %again, 0
          br i1 %is_first, label %first, label %second
        second:
          store i64 1, ptr %v
          ret void
        first:
          {MAKE}
          {CALL}"""),
        "0 0",
    ),
}


@pytest.mark.parametrize("case", KEPT)
def test_a_cell_stays_where_copying_it_is_not_proved_right(case):
    text, prints = KEPT[case]
    assert rewrite(text, passes=["constants", "by-value"]) == [text]
    rewritten_alike(text, prints=prints, passes=["all"], levels=["O2"])


COUNT = "%n = load i64, ptr %v\n%r = add i64 %n, 1\nstore i64 %r, ptr %v"


def test_closures_that_share_one_variable_use_its_cell_as_their_env():
    outer = """
    define i64 @"main.main$2"(ptr %env) {
      %all = load { ptr }, ptr %env
      %v = extractvalue { ptr } %all, 0
      %f = closure @"main.main$1"(%v)
      %r = dynamic i64 %f()
      ret i64 %r
    }"""
    main = declared(8).replace("$1", "$2") + "\n%n = load i64, ptr %v\nshow %n"
    [text] = rewritten_alike(program(main, COUNT, outer), prints="1 2 2", passes=["stubless", "cell-as-env"])
    assert allocations(text) == 1


def test_a_cell_whose_address_escapes_does_not_become_an_env():
    text = program(declared(8, "store ptr %v, ptr @main.source"), COUNT)
    assert rewrite(text, passes=["stubless", "cell-as-env"]) == rewrite(text)


def test_no_plain_entry_is_made_while_the_abi_is_unknown():
    text = program("%v = call ptr @rt.AllocZ(i64 8)\n" + MAKE + "\nstore { ptr, ptr } %f, ptr @main.source")
    maker = text.partition("define void @main.twice")[0] + text[text.index("declare ptr @") :]
    maker = maker.replace("x86_64-unknown-linux-gnu", "x86_64-pc-windows-msvc")
    assert [allocations(rewrite(maker, passes=[name])[0]) for name in ("constants", "all")] == [1, 0]
