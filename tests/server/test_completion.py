import pytest

from support.client import apply_edits

MODULE = """\
%Pair = type { i64, ptr }
$group = comdat any
@count = global i32 0
declare void @log(ptr, i64)
declare i32 @"pkg/a.Length"(ptr)

define i32 @main(i32 %n, ptr %p, i1 %flag) {
entry:
  %pair = load %Pair, ptr %p
  %wide = extractvalue %Pair %pair, 0
  %sum = add i32 %n, 1
  BODY
  %later = add i32 %n, 2
  br label %done
done:
  ret i32 %n
}
TOP
attributes #0 = { cold }
!llvm.ident = !{!7}
!7 = !{!"x"}
"""


def typing(client, body="", top=""):
    return client.open(MODULE.replace("BODY", body).replace("TOP", top))


def labels(buffer):
    return [item["label"] for item in sorted(buffer.ask("completion")["items"], key=lambda item: item["sortText"])]


EXACTLY = {
    "%x = add i32 %$0": ["%sum", "%n"],
    "%x = add i64 1, $0": ["%wide", "zeroinitializer", "poison", "undef"],
    "%x = add i32 ; why\n %n,\n %s$0": ["%sum"],
    "%x = phi i32 [ %$0": ["%x", "%sum", "%n", "%later"],
    "%x = phi i32 [ %n, %$0": ["%entry", "%done"],
    "br label %$0": ["%done"],
    "br i1 %flag, $0": ["label", "label %done"],
    "ret %$0": ["i32 %sum", "i32 %n"],
    "store i32 1, ptr @c$0": ["@count"],
    "store i32 1, ptr @length$0": ['@"pkg/a.Length"'],
    "call void @log(ptr %p, %$0": ["i64 %wide"],
    "call void @log(ptr nonn$0": ["nonnull"],
    "call void %$0": ["%p"],
    "call i32 @$0": ['@"pkg/a.Length"', "@main", "@count", "@log"],
    "%x = alloca %$0": ["%Pair"],
    "%x = zext i32 %n $0": ["to"],
    "%x = icmp s$0": ["sgt", "sge", "slt", "sle"],
    "%x = add nuw n$0": ["nsw", "i32 %n"],
    "%x = getelementptr inb$0": ["inbounds"],
    "%x = st$0": ["addrspacecast", "bitcast", "musttail"],
    "sto$0": ["store"],
    "next: sto$0": ["store"],
    "tail $0": ["call"],
    "call void @log(ptr %p, i64 0) #$0": ["#0"],
    "store i32 1, ptr %p, !db$0": ["!dbg"],
    "store i32 1, ptr %p, !dbg !$0": ["!7"],
    "; add i32 %$0": [],
    'call void asm "%$0"': [],
}


def test_what_is_offered_in_a_body(client):
    assert {body: labels(typing(client, body)) for body in EXACTLY} == EXACTLY


def test_what_is_offered_at_the_top_level(client):
    expected = {
        "de$0": ["define", "declare"],
        "define inter$0": ["internal"],
        "@g = global ptr @$0": ["@count", "@log", '@"pkg/a.Length"', "@main", "@g"],
        "@g = cons$0": ["constant"],
        "@g = global i8 0, comdat($g$0": ["$group"],
        "%New = type { i8, %P$0": ["%Pair"],
    }
    assert {top: labels(typing(client, top=top)) for top in expected} == expected


@pytest.mark.parametrize("typed", ["@Len$0", '@"pkg/a.$0', "@Len$0gthy"])
def test_accepting_replaces_the_word_and_nothing_after_it(client, typed):
    buffer = typing(client, f"call i32 {typed}(ptr %p)")
    [item] = buffer.ask("completion")["items"]
    assert '  call i32 @"pkg/a.Length"(ptr %p)\n' in apply_edits(buffer.text, [item["textEdit"]])
    assert item["detail"] == "declare i32 (ptr)"


def test_a_long_list_is_cut_and_marked_incomplete(client):
    buffer = typing(client, "store ptr @g$0", "".join(f"@g{n} = global i8 0\n" for n in range(300)))
    found = buffer.ask("completion")
    assert (len(found["items"]), found["isIncomplete"]) == (100, True)


def test_a_block_comment_gets_neither_completion_nor_signature_help(client):
    buffer = client.open("define void @f(i32 %x) {\n  call void @f(/* one\n  %$0 */ i32 %x)\n  ret void\n}\n")
    assert (buffer.ask("completion")["items"], buffer.ask("signatureHelp")) == ([], None)
    assert buffer.ask("signatureHelp", "%x)\n")
