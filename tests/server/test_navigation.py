import os
from textwrap import dedent

import pytest

SOURCE = """
    %pair = type { i32, %"in ner" }
    %"in ner" = type { i8 }
    $shared = comdat any
    @table = global ptr blockaddress(@shared, %done), comdat($shared)
    @text = constant [11 x i8] c"@table #0 ;" ; @table %pair

    define i32 @shared(i32 %"a b", i32) #0 comdat {
      %pair = alloca %pair, !note !1
      add i32 %0, %"a b"
      br label %done
    done:
      %r = phi i32 [ %2, %1 ]
      store ptr @"t\\61ble", ptr %pair
      ret i32 %r
    }

    define void @other() #0 {
    done:
      %r = alloca %pair
      ret void
    }

    attributes #0 = { nounwind }
    !list = !{!1, !10}
    !1 = !{!"!1"}
    !10 = !{!1}
"""
STYLES = {
    "clean": lambda text: text,
    "crlf and bom": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "tabs and comments": lambda text: text.replace("\n  ", " ; %r done: !1\n\t"),
    "wrapped": lambda text: text.replace(", ", ",\n    "),
}


def following(buffer, span, length=12):
    """The text from the start of a range."""
    start = span["start"]
    return buffer.text.split("\n")[start["line"]][start["character"] :][:length]


def references(buffer, needle, skip=0, declaration=True):
    return buffer.ask("references", needle, skip, context={"includeDeclaration": declaration})


@pytest.mark.parametrize("style", STYLES)
def test_every_kind_of_name_has_its_definition_and_references(client, style):
    buffer = client.open(STYLES[style](dedent(SOURCE)))
    for needle, skip, defined, count in [
        ('%"a b"', 1, '%"a b"', 2),
        ("add i32 %0", 9, "i32)", 2),
        ("[ %2", 3, "add i32", 2),
        ("%1 ]", 0, "%pair = alloca", 2),
        ("label %done", 8, "done:", 3),
        ("%done)", 1, "done:", 3),
        ("ptr %pair", 5, "%pair = alloca", 2),
        ("alloca %pair", 8, "%pair = type", 3),
        ('%"in ner" }', 4, '%"in ner" = type', 2),
        ('@"t\\61', 1, "@table =", 2),
        ("#0 comdat", 1, "#0 =", 3),
        ("($shared", 2, "$shared =", 3),
        ("comdat {", 2, "$shared =", 3),
        ("!note !1", 7, "!1 =", 4),
        ("!list", 2, "!list =", 1),
    ]:
        found = buffer.ask("definition", needle, skip)
        assert following(buffer, found["range"], len(defined)) == defined, needle
        assert len(references(buffer, needle, skip)) == count, needle
        assert len(references(buffer, needle, skip, declaration=False)) == count - 1, needle


def test_text_and_keywords_are_not_names(client):
    buffer = client.open(SOURCE)
    for needle, skip in [('c"@table', 4), ("; @table", 4), ("nounwind", 1), ("!note", 1), ('!"!1', 3)]:
        assert buffer.ask("definition", needle, skip) is None
        assert references(buffer, needle, skip) is None


def test_highlights_tell_the_definition_from_uses(client):
    buffer = client.open(SOURCE)
    found = buffer.ask("documentHighlight", "ret i32 %r", 9)
    assert [(following(buffer, one["range"], 4), one["kind"]) for one in found] == [("%r =", 3), ("%r", 2)]


def test_highlights_of_a_much_used_name_stay_near_the_cursor(client):
    buffer = client.open("!0 = !{}\n" + "".join(f"!{number} = !{{!0}}\n" for number in range(1, 2000)))
    lines = [one["range"]["start"]["line"] for one in buffer.ask("documentHighlight", "!1000 = ", 11)]
    assert lines == list(range(751, 1251))


def test_names_cross_modules_unless_they_are_private(client):
    (client.folder / "lib.ll").write_text(
        "%T = type { i8 }\ndefine void @f() {\n  call void @own()\n  ret void\n}\n"
        "define internal void @own() {\n  ret void\n}\n@hook = global i8 1\n"
    )
    buffer = client.open("""
        %T = type opaque
        @hook = weak global i8 0
        declare void @f()
        define void @own(ptr byref(%T) %p) {
          call void @f()
          ret void
        }
    """)

    def places(found):
        return [(one["uri"].rpartition("/")[2], one["range"]["start"]["line"]) for one in found]

    assert places([buffer.ask("definition", "call void @f", 11)]) == [("lib.ll", 1)]
    assert places([buffer.ask("definition", "(%T", 1)]) == [("lib.ll", 0)]
    assert places([buffer.ask("definition", "@hook")]) == [("lib.ll", 8)]
    assert places(buffer.ask("declaration", "call void @f", 11)) == [("main.ll", 3)]
    assert places(references(buffer, "@f")) == [("main.ll", 3), ("main.ll", 5), ("lib.ll", 1)]
    assert places(references(buffer, "@own")) == [("main.ll", 4)]
    library = client.open((client.folder / "lib.ll").read_text(), "lib.ll")
    assert places(library.ask("declaration", "@f")) == [("main.ll", 3)]
    assert places(references(library, "@own")) == [("lib.ll", 2), ("lib.ll", 5)]


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_a_definition_in_the_module_does_not_wait_for_the_program(client):
    # Nothing writes to the pipe, so reading the folder's modules never ends.
    os.mkfifo(client.folder / "slow.ll")
    buffer = client.open(SOURCE)
    assert following(buffer, buffer.ask("definition", "ret i32 %r", 9)["range"], 4) == "%r ="
    assert following(buffer, buffer.ask("definition", "(@shared", 2)["range"], 8) == "@shared("


def test_half_typed_text_still_navigates(client):
    buffer = client.open("%T = type { i8 }\ndefine void @f(i32 %x) {\n  %y = frob %T %x, @missing\n")
    assert following(buffer, buffer.ask("definition", "%x,")["range"], 3) == "%x)"
    assert following(buffer, buffer.ask("definition", "%T %x")["range"], 4) == "%T ="
    assert buffer.ask("definition", "@missing") is None
