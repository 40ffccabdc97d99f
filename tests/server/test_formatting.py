from support.client import apply_edits

OPTIONS = {"tabSize": 4, "insertSpaces": True}
UNTIDY = """\
  @s=global {i8,[ 3 x i8 ]} {i8 1 ,[3 x i8] c"a ,"}   ;  kept ,  as is
define  i32 @f ( i32%a ){ switch i32 %a,label %b [i32 1,label %b]\t

   b: ; preds = %0, %0
 ; about the phi
\t%c=phi i32 [1,%0],
       [1,%0] ret i32 %c } !0 = !{ i8 1,!"x" }"""
TIDY = """\
@s = global { i8, [3 x i8] } { i8 1, [3 x i8] c"a ," }   ;  kept ,  as is
define i32 @f(i32 %a) {
  switch i32 %a, label %b [
    i32 1, label %b
  ]

b:                                                ; preds = %0, %0
 ; about the phi
  %c = phi i32 [ 1, %0 ],
       [ 1, %0 ]
  ret i32 %c
}
!0 = !{i8 1, !"x"}
"""


def formatted(client, text):
    buffer = client.open(text)
    return apply_edits(text, client.request("textDocument/formatting", {**buffer.identifier, "options": OPTIONS}))


def test_a_document_is_laid_out_as_llvm_would_and_keeps_its_line_endings(client):
    assert formatted(client, UNTIDY) == TIDY
    assert formatted(client, UNTIDY.replace("\n", "\r\n")) == TIDY.replace("\n", "\r\n")


def test_a_range_changes_only_its_lines(client):
    text = "define void @f() {\nadd i8 1,1\nadd i8 2,2\nret  void\n}\n"
    buffer = client.open(text)
    span = {"start": buffer.position("add i8 2"), "end": buffer.position("ret")}
    edits = buffer.ask_whole("rangeFormatting", range=span, options=OPTIONS)
    assert apply_edits(text, edits) == text.replace("add i8 2,2", "  add i8 2, 2")


def test_what_is_not_understood_is_left_alone(client):
    broken = "define void @f() {\nadd  i8\n}\n"
    assert formatted(client, broken + "@g=global i8 0\n") == broken + "@g = global i8 0\n"
    string_of_two_lines = '!0 = !{!"a\n@g=global i8 0 ;"\n}\n'
    assert formatted(client, string_of_two_lines) == string_of_two_lines
