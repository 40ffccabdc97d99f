import subprocess

import pytest

from support.tools import require

SOURCE = r"""
define i32 @outer(i32 %x) !dbg !1 {
  %y = mul i32 %x, %x, !dbg !4
  %z = add i32 %y, 1, !dbg !DILocation(line: 3, column: 2, scope: !1)
  ret i32 %z
}
!0 = !DIFile(filename: "src/a.c", directory: "/build/tree")
!1 = distinct !DISubprogram(name: "outer", scope: !0, file: !0, line: 2)
!2 = distinct !DISubprogram(name: "square", scope: !0, ; line: 9
                            file: !0, line: 1)
!3 = distinct !DILexicalBlock(scope: !2, line: 1)
!4 = !DILocation(line: 1, column: 30, scope: !3, inlinedAt: !5)
!5 = distinct !DILocation(line: 3, column: 9, scope: !1)
"""
C = "int square(int é) { return é * é; } // ``` [x](y)\nint outer(int x) {\n\treturn square(x) + 1;\n}\n"


@pytest.fixture
def mapped(start_client, tmp_path):
    (tmp_path / "here/src").mkdir(parents=True)
    (tmp_path / "here/src/a.c").write_text(C, encoding="utf-8")
    prefixes = {"/build": "elsewhere", "/build/tree/": "here", "/build/tree/sr": "elsewhere"}
    return start_client(settings={"sourceMap": prefixes}).open(SOURCE)


def spot(location):
    start = location["range"]["start"]
    return location["uri"].rpartition("/")[2], start["line"], start["character"]


def test_definition_on_dbg_leads_to_the_source_and_on_its_node_to_the_node(mapped):
    assert spot(mapped.ask("definition", "!dbg !4")) == ("a.c", 0, 28)
    assert spot(mapped.ask("definition", "!dbg !1")) == ("a.c", 1, 0)
    assert spot(mapped.ask("definition", "!dbg !DILocation")) == ("a.c", 2, 1)
    assert spot(mapped.ask("definition", '!DISubprogram(name: "square"')) == ("a.c", 0, 0)
    assert spot(mapped.ask("definition", "!dbg !4", 6)) == ("main.ll", 11, 0)


def test_type_definition_lists_the_inlining_chain(mapped):
    assert [spot(one) for one in mapped.ask("typeDefinition", "mul")] == [("a.c", 0, 28), ("a.c", 2, 8)]
    assert mapped.ask("typeDefinition", "ret") is None


def test_hover_shows_the_line_and_the_chain(mapped):
    uri = (mapped.client.folder / "here/src/a.c").as_uri()
    assert mapped.hover("mul").endswith(
        f"[a.c:1:30]({uri}#L1) in `square`\n\n````c\n{C.splitlines()[0]}\n````\n\n"
        f"- inlined at [a.c:3:9]({uri}#L3) in `outer`"
    )


def test_a_missing_source_names_the_setting(client):
    buffer = client.open(SOURCE)
    assert "sourceMap" in buffer.hover("mul")
    assert buffer.ask("typeDefinition", "mul") is None
    assert "/build/tree/src/a.c was not found" in client.wait_for("window/showMessage")["message"]


def test_a_bad_source_map_is_reported(start_client):
    client = start_client(settings={"sourceMap": {"/build": 3}})
    assert "irlens.sourceMap must map strings to strings" in client.wait_for("window/showMessage")["message"]


def test_cycles_in_metadata_end(mapped):
    mapped.replace("inlinedAt: !5", "inlinedAt: !4")
    assert "more" in mapped.hover("mul")
    mapped.replace("DILexicalBlock(scope: !2", "DILexicalBlock(scope: !3")
    assert mapped.ask("typeDefinition", "mul") is None


def test_clang_output_leads_back_to_its_source(client):
    require("clang-19")
    (client.folder / "a.c").write_text(C, encoding="utf-8")
    command = ["clang-19", "-g", "-O2", "-S", "-emit-llvm", "a.c", "-o", "-"]
    text = subprocess.run(command, cwd=client.folder, check=True, capture_output=True, encoding="utf-8").stdout
    buffer = client.open(text)
    inlined = buffer.ask("typeDefinition", "@outer", text.rindex(" = mul") - text.index("@outer"))
    assert [spot(one)[:2] for one in inlined] == [("a.c", 0), ("a.c", 2)]


@pytest.mark.parametrize(
    "body",
    [
        "%cell = alloca i64\n #dbg_declare(ptr %cell, !1, !DIExpression(), !3)",
        "%cell = alloca i64\n call void @llvm.dbg.declare(metadata ptr %cell, metadata !1, metadata !DIExpression())",
        "%cell = alloca i64\n #dbg_assign(i1 undef, !1, !DIExpression(), !9, ptr %cell, !DIExpression(), !3)",
        "#dbg_value(i64 %p, !1, !DIExpression(), !3)\n %cell = call ptr @new()\n store i64 %p, ptr %cell, !dbg !3",
        "#dbg_value(i64 0, !2, !DIExpression(), !4)\n %cell = call ptr @new()\n store i64 0, ptr %cell, !dbg !3\n"
        " #dbg_value(i64 0, !1, !DIExpression(), !3)",
        "%cell = call ptr @new()\n store i64 7, ptr %cell\n %copy = alloca i64\n store i64 7, ptr %copy\n"
        " #dbg_value(ptr %copy, !1, !DIExpression(DW_OP_deref), !3)",
    ],
    ids=["declare", "intrinsic", "assign", "parameter", "after the store", "through a copy"],
)
def test_a_pointer_is_named_after_the_variable_that_lives_there(client, body):
    buffer = client.open(
        f"define void @f(i64 %p) {{\n {body}\n ret void\n}}\n"
        '!1 = !DILocalVariable(name: "total")\n!2 = !DILocalVariable(name: "other")\n'
        "!3 = !DILocation(line: 3)\n!4 = !DILocation(line: 4)\n"
    )
    assert "variable `total`" in buffer.hover("%cell")
