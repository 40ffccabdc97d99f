import pytest

SOURCE = """\
; one
; two
%T = type { i32, i32 }
@a = global i32 0
@b = external global i32

define i32 @_ZN2ns4stepEi(i32 %x) #0 {
entry:
  %y = call i32 @far(i32 noundef %x, i32 1)
  br label %done

done:
  ret i32 %y
}

; about far
declare i32 @far(i32, i32)
attributes #0 = { nounwind }
!named = !{!0}
!0 = !{}
"""
NESTED = {"textDocument": {"documentSymbol": {"hierarchicalDocumentSymbolSupport": True}}}


def test_document_symbols_nest_blocks_in_functions(start_client):
    buffer = start_client(capabilities=NESTED).open(SOURCE)
    symbols = buffer.ask_whole("documentSymbol")
    assert [one["name"] for one in symbols] == ["%T", "@a", "@b", "ns::step(int)", "@far", "#0", "!named"]
    function = symbols[3]
    assert function["detail"] == buffer.covered(function["selectionRange"]) == "@_ZN2ns4stepEi"
    assert buffer.covered(function["range"]).endswith("%y\n}")
    assert [one["name"] for one in function["children"]] == ["entry:", "done:"]
    assert buffer.covered(function["children"][1]["range"]) == "done:\n  ret i32 %y"


def test_document_symbols_are_flat_for_a_client_that_cannot_nest(client):
    buffer = client.open(SOURCE)
    assert buffer.covered(buffer.ask_whole("documentSymbol")[1]["location"]["range"]) == "@a = global i32 0"


def test_workspace_symbols_cover_disk_and_buffers_by_either_name(client):
    (client.folder / "deep").mkdir()
    (client.folder / "deep/lib.ll").write_text("define void @stepper() {\n  ret void\n}\n")
    (client.folder / "main.ll").write_text("@step.stale = global i8 0\n")
    client.open(SOURCE)

    def search(query):
        return [one["name"] for one in client.request("workspace/symbol", {"query": query})]

    assert search("STEP") == ["@stepper", "ns::step(int)"]
    assert search("ns:: int") == search("@_ZN2ns") == ["ns::step(int)"]
    assert search("far") == []


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_folding(client, newline):
    folds = client.open(SOURCE.replace("\n", newline)).ask_whole("foldingRange")
    assert [(one["startLine"], one["endLine"], one.get("kind")) for one in folds] == [
        (0, 1, "comment"),
        (3, 4, "region"),
        (6, 12, None),
        (7, 9, None),
        (11, 12, None),
        (18, 19, "region"),
    ]


def test_a_limit_on_folds_drops_blocks_before_functions(start_client):
    client = start_client(capabilities={"textDocument": {"foldingRange": {"rangeLimit": 3}}})
    assert [one["startLine"] for one in client.open(SOURCE).ask_whole("foldingRange")] == [3, 6, 18]


def test_selection_grows_from_a_word_to_its_function(client):
    buffer = client.open(SOURCE)
    (selection,) = buffer.ask("selectionRange", positions=[buffer.position("%x, i32 1")])
    texts = []
    while selection:
        texts.append(buffer.covered(selection["range"]))
        selection = selection.get("parent")
    call = "%y = call i32 @far(i32 noundef %x, i32 1)"
    assert texts[:-1] == [
        "%x",
        "i32 noundef %x",
        "(i32 noundef %x, i32 1)",
        call,
        f"entry:\n  {call}\n  br label %done",
    ]
    assert texts[-1].startswith("define") and texts[-1].endswith("}")


def test_a_block_comment_folds(client):
    folds = client.open("/* one\n two */\n@g = global i8 0 /* three */\n").ask_whole("foldingRange")
    assert folds == [{"startLine": 0, "endLine": 1, "kind": "comment"}]
