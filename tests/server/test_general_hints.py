from support.client import offset_of

SOURCE = """
%S = type { i8, i64 }
define i64 @f(ptr) !dbg !1 {
  %2 = getelementptr %S, ptr %0, i32 0, i32 1, !dbg !2
    #dbg_value(ptr %2, !3, !DIExpression(), !2)
  call i64 @_Z4readPl(ptr %2), !dbg !2
  ret i64 %3
}
!0 = !DIFile(filename: "a.c", directory: "/src")
!1 = distinct !DISubprogram(name: "f", file: !0, line: 1)
!2 = !DILocation(line: 7, scope: !1)
!3 = !DILocalVariable(name: "count")
"""
# For each setting, the text that each hint follows, and its label.
HINTS = {
    "implicitNames": [("(ptr", "%0"), ("!1 {", "1:"), (")\n  ", "%3 = ")],
    "fieldOffsets": [("32 1", "i64 at +8")],
    "variableNames": [("  %2", "count")],
    "demangledNames": [("adPl", "read(long*)")],
    "sourceLines": [("g !2", "a.c:7")],
}


def shown(buffer):
    ends = [(offset_of(buffer.text, one["position"]), one["label"]) for one in buffer.ask_whole("inlayHint")]
    return [(buffer.text[end - 4 : end], label) for end, label in ends]


def test_each_kind_of_hint_has_its_own_setting(client):
    buffer = client.open(SOURCE)
    for wanted, hints in HINTS.items():
        settings = {"irlens": {"inlayHints": {name: name == wanted for name in HINTS}}}
        client.notify("workspace/didChangeConfiguration", {"settings": settings})
        assert shown(buffer) == hints


def test_a_long_name_loses_its_template_arguments(client):
    buffer = client.open("declare void @_ZNSt6vectorISt4pairIllESaIS1_EEltERKS3_()\n")
    assert [label for _, label in shown(buffer)] == ["std::vector<…>::operator<(std::vector<…> const&)"]
