"""Where indirect calls can go. In each module, the call of interest is the last indirect one."""

import pytest

from irlens.closures.describe import route_of
from irlens.closures.graph import call_graph
from support.ir import analyse, ir
from support.running import PROGRAMS

FUNCTIONS = """
define internal void @a() { ret void }
define internal void @b() { ret void }
define internal void @other(i32 %x) { ret void }
@spare = internal global [2 x ptr] [ptr @b, ptr @other]
"""


def outcome(*texts, closed=False):
    analysis = analyse(ir(FUNCTIONS + texts[0]), *map(ir, texts[1:]), closed=closed)
    record = analysis.records()[-1]
    names = ["".join(one.name for one in some) for some in (record.targets, analysis.calls.guesses(record))]
    return names[0] if record.complete else f"{names[0]}, {record.unseen}, guessing {names[1]}"


def main(body, rest=""):
    return f"{rest}\ndefine void @main(i1 %c, i64 %i) {{\nentry:\n{body}\ncall void %f()\nret void\n}}"


PROVEN = {
    "select": (main("%f = select i1 %c, ptr @a, ptr @b"), "ab"),
    "phi": (main("br i1 %c, label %x, label %y\nx: br label %y\ny: %f = phi ptr [ @a, %entry ], [ @b, %x ]"), "ab"),
    "result": (main("%f = call ptr @id(ptr @a)", "define internal ptr @id(ptr %p) { ret ptr %p }"), "a"),
    "field": (
        main(
            "%p = getelementptr { ptr, ptr }, ptr @t, i32 0, i32 1\n%f = load ptr, ptr %p",
            "@t = constant { ptr, ptr } { ptr @a, ptr @b }",
        ),
        "b",
    ),
    "element": (
        main(
            "%p = getelementptr { ptr, ptr }, ptr @t, i64 %i, i32 0\n%f = load ptr, ptr %p",
            "@t = constant [2 x { ptr, ptr }] [{ ptr, ptr } { ptr @a, ptr @b }, { ptr, ptr } { ptr @a, ptr @other }]",
        ),
        "a",
    ),
    "integer": (
        main(
            "%s = alloca i64\nstore i64 ptrtoint (ptr @a to i64), ptr %s\n%n = load i64, ptr %s\n%f = inttoptr i64 %n to ptr"
        ),
        "a",
    ),
    "memcpy": (
        main(
            "%s = alloca ptr\ncall ptr @memcpy(ptr %s, ptr @t, i64 8)\n%f = load ptr, ptr %s",
            "@t = constant ptr @a\ndeclare ptr @memcpy(ptr, ptr, i64)",
        ),
        "a",
    ),
    "bytes": (
        main(
            "%s = alloca ptr\n%from = getelementptr i8, ptr @t, i64 %i\n%to = getelementptr i8, ptr %s, i64 %i\n"
            "%byte = load i8, ptr %from\nstore i8 %byte, ptr %to\n%f = load ptr, ptr %s",
            "@t = constant ptr @a",
        ),
        "a",
    ),
    "alias": (main("%f = select i1 %c, ptr @named, ptr @a", "@named = internal alias void (), ptr @b"), "ab"),
    "map": (
        main(
            "%k = alloca ptr\nstore ptr @b, ptr %k\n%m = call ptr @rt.MakeMap(ptr null, i64 0)\n"
            "%w = call ptr @rt.MapAssign(ptr null, ptr %m, ptr %k)\nstore ptr @a, ptr %w\n"
            "%r = call ptr @rt.MapAccess1(ptr null, ptr %m, ptr %k)\n%f = load ptr, ptr %r"
        ),
        "a",
    ),
    "channel": (
        main(
            "%in = alloca ptr\n%out = alloca ptr\nstore ptr @a, ptr %in\n%h = call ptr @rt.NewChan(i64 8, i64 1)\n"
            "call i1 @rt.ChanSend(ptr %h, ptr %in, i64 8)\ncall i1 @rt.ChanRecv(ptr %h, ptr %out, i64 8)\n%f = load ptr, ptr %out"
        ),
        "a",
    ),
    "vtable": (
        main(
            "%o = call ptr @_Znwm(i64 8)\nstore ptr getelementptr inbounds ({ [4 x ptr] }, ptr @vt, i32 0, i32 0, i32 2), ptr %o\n"
            "%v = load ptr, ptr %o\n%p = getelementptr ptr, ptr %v, i64 1\n%f = load ptr, ptr %p",
            "@vt = constant { [4 x ptr] } { [4 x ptr] [ptr null, ptr null, ptr @b, ptr @a] }\ndeclare ptr @_Znwm(i64)",
        ),
        "a",
    ),
    "last store": (
        main(
            "store ptr @b, ptr @g\ncall void @set()\n%f = load ptr, ptr @g",
            "@g = internal global ptr null\ndefine internal void @set() { store ptr @a, ptr @g\nret void }",
        ),
        "a",
    ),
    "store on one path": (
        main(
            "store ptr @b, ptr @g\ncall void @set(i1 %c)\n%f = load ptr, ptr @g",
            "@g = internal global ptr null\n"
            "define internal void @set(i1 %c) { br i1 %c, label %x, label %y\nx: store ptr @a, ptr @g\nbr label %y\ny: ret void }",
        ),
        "ab",
    ),
}


@pytest.mark.parametrize("name", PROVEN)
def test_a_complete_set(name):
    text, targets = PROVEN[name]
    assert outcome(text) == targets


# Each puts `b`, which is in `@t`, over the `a` in `%s`.
OVERWRITES = {
    "an integer at a time": "%v = load i32, ptr @t\nstore i32 %v, ptr %s",
    "as a double": "%v = load double, ptr @t\n%w = select i1 %c, double %v, double 0.0\nstore double %w, ptr %s",
    "as a vector": "%v = load <16 x i8>, ptr @before\nstore <16 x i8> %v, ptr %box",
    "taken apart": "%n = load i64, ptr @t\n%v = trunc i64 %n to i8\nstore i8 %v, ptr %s",
    "put together": "%v = load i8, ptr @t\n%n = zext i8 %v to i64\nstore i64 %n, ptr %s",
    "by a short copy": "call ptr @memcpy(ptr %s, ptr @t, i64 4)",
    "by a copy that starts within a word": "%to = getelementptr i8, ptr %box, i64 4\n"
    "call ptr @memcpy(ptr %to, ptr getelementptr (i8, ptr @before, i64 4), i64 12)",
    "by a wide exchange": "%v = load i128, ptr @before\ncmpxchg ptr %box, i128 0, i128 %v seq_cst seq_cst",
    "through a narrow address": "%n = ptrtoint ptr %s to i32\n%p = inttoptr i32 %n to ptr\nstore ptr @b, ptr %p",
    "through an offset from null": "%n = ptrtoint ptr %s to i64\n%p = getelementptr i8, ptr null, i64 %n\n"
    "store ptr @b, ptr %p",
    "through an atomic step": "%k = alloca ptr\nstore ptr %box, ptr %k\natomicrmw add ptr %k, i64 8 seq_cst\n"
    "%p = load ptr, ptr %k\nstore ptr @b, ptr %p",
    "by a byte that is passed": "%v = load i8, ptr @t\ncall void @put(i8 %v, ptr %s)",
    "by a double that is returned": "%v = call double @get()\nstore double %v, ptr %s",
    "by a member of a result": "%p = call { i64, double } @both()\n%v = extractvalue { i64, double } %p, 1\n"
    "store double %v, ptr %s",
    "by a result that is stored whole": "%p = call { i64, double } @both()\nstore { i64, double } %p, ptr %box",
    "by a shifted piece": "%n = load i32, ptr @t\n%h = lshr i32 %n, 8\n%v = trunc i32 %h to i8\nstore i8 %v, ptr %s",
    "by a callee that takes a byte first": "%v = load i8, ptr @spare\ncall void @set(i8 %v, ptr %s)",
}


@pytest.mark.parametrize("name", OVERWRITES)
def test_a_set_is_not_complete_without_what_was_written_over_it(name):
    rest = """
    @t = constant ptr @b
    @before = constant [2 x ptr] [ptr null, ptr @b]
    declare ptr @memcpy(ptr, ptr, i64)
    define internal void @put(i8 %n, ptr %p) { store i8 %n, ptr %p
      ret void }
    define internal { i64, double } @both() { %v = load { i64, double }, ptr @before
      ret { i64, double } %v }
    define internal double @get() { %v = load double, ptr @t
      ret double %v }
    define internal void @set(i8 %n, ptr %p) { store ptr @b, ptr %p
      ret void }
    """
    start = "%box = alloca [2 x ptr]\n%s = getelementptr ptr, ptr %box, i64 1\nstore ptr @a, ptr %s"
    assert outcome(main(f"{start}\n{OVERWRITES[name]}\n%f = load ptr, ptr %s", rest)) != "a"


@pytest.mark.parametrize(
    ("between", "targets"),
    [
        ("store ptr @b, ptr %s", "b"),
        ("store ptr @b, ptr %box", "a"),
        ("store [2 x ptr] [ptr null, ptr @b], ptr %box", "b"),
        ("%p = select i1 %c, ptr %s, ptr %box\nstore ptr @b, ptr %p", "ab"),
        ("%p = getelementptr ptr, ptr %box, i64 %i\nstore ptr @b, ptr %p", "ab"),
        ("call void @set(ptr %s)", "ab"),
        ("atomicrmw xchg ptr %s, ptr @b seq_cst", "ab"),
        ("br i1 %c, label %x, label %y\nx: store ptr @b, ptr %s\nbr label %y\ny:", "ab"),
    ],
)
def test_go_code_reads_back_what_it_has_just_stored(between, targets):
    start = "%box = alloca [2 x ptr]\n%s = getelementptr ptr, ptr %box, i64 1\nstore ptr @a, ptr %s"
    rest = "define internal void @set(ptr %p) { store ptr @b, ptr %p\nret void }"
    text = main(f"{start}\n{between}\n%f = load ptr, ptr %s", rest)
    assert outcome(text.replace("entry:", "_llgo_0:")) == targets


def test_a_function_that_is_called_by_a_tagged_address_gets_unknown_arguments():
    text = """
    define void @main(i64 %i) {
      call void @apply(ptr @a)
      %g = getelementptr i8, ptr @apply, i64 %i
      call void %g(ptr @b)
      ret void }
    define internal void @apply(ptr %f) { call void %f()
      ret void }
    """
    assert outcome(text) == "a, lost, guessing b"


def test_a_packed_field_is_copied_with_its_struct():
    rest = "@t = constant <{ i32, ptr, i32 }> <{ i32 0, ptr @b, i32 0 }>\ndeclare ptr @memcpy(ptr, ptr, i64)"
    body = "%s = alloca [16 x i8]\ncall ptr @memcpy(ptr %s, ptr @t, i64 16)\n%p = getelementptr i8, ptr %s, i64 4"
    assert outcome(main(body + "\n%f = load ptr, ptr %p", rest)) == "b"


def test_memory_that_unknown_code_has_seen_is_lost():
    text = main(
        "%s = alloca ptr\nstore ptr @a, ptr %s\ncall void @outside(ptr %s)\n%f = load ptr, ptr %s",
        "declare void @outside(ptr)",
    )
    assert outcome(text, closed=True) == "a, lost, guessing b"


def test_an_exported_global_is_open_unless_the_program_is_closed():
    text = main("%f = load ptr, ptr @hook", "@hook = global ptr @a")
    assert outcome(text) == "a, open, guessing "
    assert outcome(text, closed=True) == "a"


def test_flow_crosses_modules_and_keeps_their_private_names_apart():
    caller = "declare void @run(ptr)\ndefine void @main() { call void @run(ptr @a)\nret void }"
    library = "define internal void @a(i8 %x) { ret void }\ndefine void @run(ptr %f) { call void %f()\nret void }"
    analysis = analyse(ir(FUNCTIONS + caller), ir(library), closed=True)
    [record] = analysis.records()
    assert record.complete
    assert record.targets == [(0, "a")]
    assert [str(step) for step in route_of(analysis, record, record.targets[0])] == [
        "named in main at line 7",
        "received in run at line 3",
    ]


def test_a_crowded_pointer_is_given_up_as_lost():
    slots = "".join(f"@s{n} = internal global ptr @a\n" for n in range(40)) + "@last = internal global ptr @b\n"
    table = "@all = internal constant [41 x ptr] [" + "".join(f"ptr @s{n}, " for n in range(40)) + "ptr @last]"
    text = main("%p = getelementptr ptr, ptr @all, i64 %i\n%s = load ptr, ptr %p\n%f = load ptr, ptr %s", slots + table)
    assert outcome(text) == "a, lost, guessing b"


def test_a_closure_whose_pair_the_optimiser_split_still_gets_its_env():
    text = """
    define internal void @"main.f$1"(ptr nest %env) { %f = load ptr, ptr %env
      call void %f()
      ret void }
    define { ptr, ptr } @main.make() {
      %env = call ptr @rt.AllocU(i64 8)
      store ptr @a, ptr %env
      %pair = insertvalue { ptr, ptr } { ptr @"main.f$1", ptr undef }, ptr %env, 1
      ret { ptr, ptr } %pair }
    define void @main.inlined() {
      %env = call ptr @rt.AllocU(i64 8)
      store ptr @b, ptr %env
      %code = call ptr asm "", "=r,0"(ptr @"main.f$1")
      call void %code(ptr nest %env)
      ret void }
    """
    assert [one.name for one in analyse(ir(FUNCTIONS + text)).records()[0].targets] == ["a", "b"]


@pytest.mark.parametrize(
    ("program", "caller", "callee", "kind"),
    [
        ("methods", "main.direct", "main.(*box).get", "interface"),
        ("methods", "main.call", "main.(*box).get$bound", "funcval"),
        ("cfuncs", "main.apply", "abs", "funcval"),
        ("cfuncs", "main.viaRaw", "triple", "pointer"),
        ("cfuncs", "main.main", "main.ascending", "callback"),
        ("deferred", "main.hold", "main.bye", "defer"),
        ("deferred", "main.report", "main.square", "funcval"),
        ("goroutines", "main.startBare", "main._llgo_routine$3", "go"),
        ("goroutines", "main.main", "main.startBare", "static"),
    ],
)
def test_edges_are_typed_and_look_through_stubs(program, caller, callee, kind):
    graph = call_graph(analyse((PROGRAMS / program / "stub/x86_64.ll").read_text()))
    assert {one["edge"].kind for one in graph[0, caller][0, callee].values()} == {kind}
