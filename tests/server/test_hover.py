import pytest

from irlens.program.glossary import explain
from irlens.syntax.keywords import LINKAGES, OPCODES

SOURCE = r"""
%S = type { i8, double, [4 x i16] }
%Loop = type { i8, %Loop }
%Partial = type { i8, %Unknown }
@text = private constant [9 x i8] c"\C3\A9\22`\FF\0A\5Cx\00"
@field = global ptr getelementptr (%S, ptr null, i32 1, i32 1)

define internal fastcc i1 @f(ptr noundef %s, ; the struct
                             i64 %i) #0 {
  %p = getelementptr %S, ptr %s, i32 0, i32 2, i64 %i, !note !0
  %old = cmpxchg weak ptr %p, i16 0, i16 1 seq_cst seq_cst
  %ok = extractvalue { i16, i1 } %old, 1
  br i1 %ok, label %left, label %done
left:
  %less = fcmp ult double 1.0, 2.0
  br label %done
done:
  ret i1 %ok
}
attributes #0 = { nounwind "frame-pointer"="all" }
!0 = !{!1, !"!2"}
!1 = !{i32 7}
!2 = !{}
"""


def test_a_value_shows_its_type_and_definition(client):
    buffer = client.open(SOURCE)
    assert buffer.hover("ret i1 %ok", 8) == "`%ok: i1`\n\n```llvm\n%ok = extractvalue { i16, i1 } %old, 1\n```"
    assert buffer.hover("%s, i32") == "`%s: ptr` · parameter 1 of 2\n\n```llvm\nptr noundef %s\n```"


def test_a_struct_shows_its_layout(client):
    buffer = client.open(SOURCE)
    assert buffer.hover("%S, ptr %s").splitlines() == [
        "`%S` · 24 bytes, aligned to 8, 7 of padding",
        "",
        "```text",
        "field  offset  size  type",
        "    0       0     1  i8",
        "    1       8     8  double",
        "    2      16     8  [4 x i16]",
        "```",
    ]
    assert buffer.hover("%Loop") == "```llvm\n%Loop = type { i8, %Loop }\n```"
    assert "bytes" not in buffer.hover("%Partial")


def test_a_getelementptr_shows_what_it_selects(client):
    buffer = client.open(SOURCE)
    selects = "Selects `%S.2[n]`: `i16` at +16 + n×2 bytes"
    assert buffer.hover("i32 2", 4) == selects
    assert buffer.hover("%p, i16").endswith(selects)
    assert buffer.hover("getelementptr (").startswith("Selects `%S[1].1`: `double` at +32 bytes")


def test_a_type_that_contains_itself_selects_nothing(client):
    buffer = client.open(SOURCE.replace("getelementptr %S,", "getelementptr %Loop,"))
    assert buffer.hover("%p, i16").endswith("i64 %i\n```")


def test_fields_take_their_names_from_debug_info_of_the_same_size(client):
    buffer = client.open("""
        %"struct.geo::Point.1" = type { i32, i32 }
        @y = global ptr getelementptr (%"struct.geo::Point.1", ptr null, i32 0, i32 1)
        !0 = !DICompositeType(name: "Point<char>", size: 64, elements: !1)
        !1 = !{!2, !3}
        !2 = !DIDerivedType(tag: DW_TAG_member, name: "x", size: 32)
        !3 = !DIDerivedType(tag: DW_TAG_member, name: "y", size: 32, offset: 32)
        !4 = !DICompositeType(name: "Point<long>", size: 128, elements: !5)
        !5 = !{!6}
        !6 = !DIDerivedType(tag: DW_TAG_member, name: "other", size: 32, offset: 32)
    """)
    assert "i32  x\n    1       4     4  i32  y\n" in buffer.hover("struct.geo")
    assert "(field `y`)" in buffer.hover("i32 1", 4)
    buffer.replace("size: 128", "size: 64")
    assert "field" not in buffer.hover("i32 1", 4)


def test_a_block_shows_its_edges(client):
    buffer = client.open(SOURCE)
    assert f"Predecessors: [`%0`]({buffer.uri}#L10), [`%left`]({buffer.uri}#L14)" in buffer.hover("done:")
    assert "Successors: [`%done`]" in buffer.hover("%left")


def test_groups_nodes_and_functions_are_expanded(client):
    buffer = client.open(SOURCE)
    assert buffer.hover("#0 {") == '```llvm\nattributes #0 = { nounwind "frame-pointer"="all" }\n```'
    assert buffer.hover("!note !0", 7) == '```llvm\n!0 = !{!1, !"!2"}\n!1 = !{i32 7}\n```'
    assert "```llvm\ndefine internal fastcc i1 @f(ptr noundef %s, i64 %i) #0\n```" in buffer.hover("@f(")


def test_strings_are_decoded(client):
    buffer = client.open(SOURCE)
    decoded = '```c\n"é\\"`\\xff\\n\\\\x\\0"\n```\n\n9 bytes'
    assert buffer.hover(r"\A9") == decoded
    assert buffer.hover("@text").endswith(decoded)


def test_names_are_demangled(client):
    names = {
        "_ZNSt6vectorIiSaIiEE9push_backERKi": "std::vector<int, std::allocator<int>>::push_back(int const&)",
        "_ZTV5Shape": "vtable for Shape",
        "?area@Shape@@QEAAHXZ": "public: int __cdecl Shape::area(void)",
        "_ZN4core3ptr23drop_in_place$LT$u8$GT$17h0123456789abcdefE": "core::ptr::drop_in_place<u8>",
        "_RNvCs1234_5crate4main": "crate::main",
    }
    buffer = client.open("".join(f'declare void @"{name}"()\n' for name in [*names, "_Zbad", "_Rbad", "i"]))
    for mangled, source in names.items():
        assert buffer.hover(mangled).startswith(f"```cpp\n{source}\n```")
    for plain in ("_Zbad", "_Rbad", '"i"'):
        assert buffer.hover(plain).startswith("```llvm")


def test_keywords_are_explained_in_their_context(client):
    buffer = client.open(SOURCE)
    for needle, kind, anchor in [
        ("extractvalue", "instruction", "extractvalue-instruction"),
        ("internal", "linkage", "linkage-types"),
        ("fastcc", "calling convention", "calling-conventions"),
        ("noundef", "attribute", "parameter-attributes"),
        ('"frame-pointer"', "attribute", "function-attributes"),
        ("weak", "flag", "cmpxchg-instruction"),
        ("ult", "predicate", "fcmp-instruction"),
    ]:
        assert buffer.hover(needle).startswith(
            f"`{needle}` · {kind} · [LangRef](https://llvm.org/docs/LangRef.html#{anchor})\n\n"
        )
    assert buffer.hover("the struct") is None


@pytest.mark.parametrize(
    ("words", "kind"), [(OPCODES, "instruction"), (LINKAGES, "linkage")], ids=["opcodes", "linkages"]
)
def test_the_glossary_knows_what_the_parser_knows(words, kind):
    assert {word for word in words if getattr(explain(word, ""), "kind", None) != kind} == set()
