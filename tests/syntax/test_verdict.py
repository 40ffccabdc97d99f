"""LLVM's verdict, and the undefined and duplicate names that are listed with it."""

import pytest
from llvmlite import binding

from irlens.checks import llvm_verdict, names
from irlens.llvm.process import Worker
from irlens.llvm.verification import verify
from irlens.llvm.versions import LLVM_VERSION
from irlens.syntax.module import Module
from support.samples import BUILDS, LINUX, RARE, compiled


@pytest.fixture(scope="module")
def worker():
    started = Worker()
    yield started
    started.close()


@pytest.fixture
def judge(worker):
    """Each finding's code, line and text."""

    def judged(text):
        module = Module.parse(text)
        found = llvm_verdict.findings(verify(module, worker))
        return [(one.code, one.place.line, module.slice(*one.place.span)) for one in found]

    return judged


def function(*lines, head="define void @f(i32 %a, ptr %p)"):
    return "\n".join([head + " {", *lines, "ret void", "}\n"])


def test_the_stated_version_is_llvmlites():
    assert binding.llvm_version_info[0] == LLVM_VERSION


@pytest.mark.parametrize("build", BUILDS, ids=" ".join)
def test_front_end_output_raises_no_alarm(judge, build):
    text = compiled(*build)
    assert names.findings(Module.parse(text)) == []
    allowed = [[], ["not-verified"]] if build[0] == "clang-14" else [[]]
    assert [code for code, _, _ in judge(text)] in allowed


def test_rare_syntax_raises_no_alarm(judge):
    lenient = RARE + function("call void @llvm.trap() #9") + '!named\\20list = !{}\nattributes #0 = { "again" }\n'
    assert judge(lenient) == names.findings(Module.parse(lenient)) == []


@pytest.mark.parametrize(
    ("text", "code", "line", "name"),
    [
        (function("add i32 %b, %b", "add i32 %b, 1"), "undefined-name", 2, "%b"),
        (function("br label %nowhere"), "undefined-name", 2, "%nowhere"),
        (function('call void @"g h"()'), "undefined-name", 2, '@"g h"'),
        (function("getelementptr %T, ptr %p, i32 1"), "undefined-name", 2, "%T"),
        (function("load i8, ptr %p, !note !4"), "undefined-name", 2, "!4"),
        ('!0 = !{!"!2", !1}', "undefined-name", 1, "!1"),
        ("@g = global i8 0, comdat($c)", "undefined-name", 1, "$c"),
        ("@g = global i8 0, comdat", "undefined-name", 1, "comdat"),
        (function("%a = add i32 1, 1"), "duplicate-name", 2, "%a"),
        (function("%1 = add i32 1, 1", "%1 = add i32 1, 1"), "duplicate-name", 3, "%1"),
        (function("br label %b", "b: ret void", "b:"), "duplicate-name", 4, "b"),
        (function("br label %b", "b: %b = add i32 1, 1"), "duplicate-name", 3, "%b"),
        ("@f = global i8 0\ndeclare void @f()", "duplicate-name", 2, "@f"),
        ("%T = type opaque\n%T = type {}", "duplicate-name", 2, "%T"),
        ("$c = comdat any\n$c = comdat any", "duplicate-name", 2, "$c"),
        ("!0 = !{}\n!0 = !{}\n\n!1 = !{}", "duplicate-name", 2, "!0"),
        (function("add i64 %a, 1"), "invalid-ir", 2, "%a"),
        (function("%b = ad i32 %a, 1", "add i32 %b, 1"), "invalid-ir", 2, "ad"),
    ],
)
def test_one_fault_is_reported_once(judge, text, code, line, name):
    assert judge(text) == [(code, line, name)]


def test_all_faulty_names_are_reported_with_a_syntax_error(judge):
    text = function("oops") + function("store i32 %b, ptr @x", "%a = alloca %T", head="define void @g(i8 %a)")
    assert [name for _, _, name in judge(text)] == ["oops", "%b", "@x", "%a", "%T"]


OLDER = [
    "@g = global i64 and (i64 ptrtoint (ptr @g to i64), i64 1)",
    "@g = global i1 icmp eq (ptr @g, ptr null)",
    "@g = global ptr getelementptr ({ [1 x i8] }, ptr @g, i32 0, inrange i32 0, i32 0)",
    "declare void @f(x86_mmx)",
    "declare void @f(i32* byval align 4, i32* sret)",
    function(*['call void asm "", "=*m"(i32* %p)'] * 2, head="define void @f(i32* %p)"),
]
NEWER = [
    "@g = global float +inf",
    "@g = global { float, float } { float -nan(0x3), float f0x3F800000 }",
    "@g = global x86_fp80 6.500000e+00",
    "declare b8 @f()",
    "declare void @f(ptr dead_on_return(4))",
    "attributes #0 = { denormal_fpenv(preservesign) }",
]
FUTURE = '!llvm.ident = !{!0}\n!0 = !{!"clang version 99.0.0"}\n'


@pytest.mark.parametrize("text", [*OLDER, *NEWER, FUTURE + "declare void @f(ptr unheard_of(1))"])
def test_another_version_gets_one_note_and_is_still_read(judge, text):
    assert [code for code, _, _ in judge(text)] == ["not-verified"]
    assert all(item.code.is_complete for item in Module.parse(text).items)


def test_mistakes_stay_errors_under_another_version(judge):
    assert [code for code, _, _ in judge(f"{OLDER[0]}\n{function('br label %b')}")] == [
        "not-verified",
        "undefined-name",
    ]
    assert judge(function("add i64 %a, 1") + FUTURE) == [("invalid-ir", 2, "%a")]
    assert judge(function("lod i8, ptr %p") + FUTURE) == [("invalid-ir", 2, "lod")]
    assert judge(function("%b = teleport i32 %a", "add i32 %b, 1") + FUTURE) == [("not-verified", 2, "teleport")]
    assert judge("declare void @f(ptr unheard_of)") == [("invalid-ir", 1, "unheard_of")]


STORE = "store i32 %x, ptr %p"
SOUND = function("%x = add i32 %a, 1", STORE, head="define void @sound(i32 %a, ptr %p)")
# The faulty store has a twin in its own function and in another.
UNSOUND = function(
    "br i1 true, label %b, label %c", "b: %x = add i32 %a, 1", STORE, "ret void", f'"é😀": ret void c: {STORE}'
)


@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("start", ["", "\ufeff", '@s = global [1 x i8] c"\udcff" '])
def test_messages_land_on_their_subject(judge, start, newline):
    assert judge((start + SOUND + UNSOUND).replace("\n", newline)) == [("invalid-ir", 11, STORE)]
    assert judge(start + '@"é😀" = global i8 oops, align 1' + newline) == [("invalid-ir", 1, "oops")]


@pytest.mark.parametrize(
    ("text", "line", "subject"),
    [
        (function("br label %b", "b: phi i8 [0, %b]"), 3, "phi i8 [0, %b]"),
        (function("%x = add i32 %x, 1"), 2, "%x = add i32 %x, 1"),
        (function("invoke void %p()\nto label %b unwind label %b", "b:"), 2, "invoke void %p()\nto"),
        (function("e: ret void", head="define void @g()") + function("e: br label %e"), 6, "br label %e"),
        ("declare void @g()\ndeclare void @f(i32 nonnull)", 2, "@f"),
        ("@h = global i8 0\n@g = common global i8 1", 2, "@g"),
        ("!list = !{!8, !7}\n!8 = !{}\n!7 = !DIBasicType(tag: DW_TAG_member)", 3, "!7"),
    ],
)
def test_verifier_messages_find_their_subject(judge, text, line, subject):
    [(code, found_line, found)] = judge(text)
    assert (code, found_line) == ("invalid-ir", line)
    assert found.startswith(subject)


@pytest.mark.parametrize("clang", ["clang-14", "clang-19"])
def test_a_message_lands_among_debug_info_that_llvm_upgrades(judge, clang):
    text = compiled(clang, "features.c", LINUX, "-O2", "-g")
    at = text.index("\n  ret ", text.index("@choose(")) + 1
    faulty = "%self = add i32 %self, 1"
    errors = [one for one in judge(f"{text[:at]}{faulty}\n{text[at:]}") if one[0] != "not-verified"]
    assert errors == [("invalid-ir", text.count("\n", 0, at) + 1, faulty)]


def test_a_crash_in_llvm_gives_a_note(judge):
    too_deep_for_llvms_stack = "@g = external global " + "{" * 1_000_000
    assert judge(too_deep_for_llvms_stack) == [("not-verified", 1, "")]
    assert judge(SOUND) == []


def test_a_worker_that_died_while_idle_is_replaced(judge, worker):
    judge("")
    worker._process.handle.kill()
    worker._process.handle.wait()
    assert judge(SOUND) == []
