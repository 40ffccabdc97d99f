import pytest

from support.client import ResponseError, apply_edits
from support.samples import parsed_by_llvm

NUMBERED = """\
@table = global ptr blockaddress(@f, %4)

define i32 @f(i32 %0, i32 %1) {
  %3 = add i32 %0, %1
  br label %4

4:                                                ; preds = %2
  %5 = phi i32 [ %3, %2 ] ; not %5
  ret i32 %5
}
"""


def renamed(buffer, needle, new):
    return buffer.edited(buffer.ask("rename", needle, 1, newName=new))


def test_naming_the_last_parameter_shifts_the_implicit_entry_label(client):
    assert renamed(client.open(NUMBERED), "%1", "step") == (
        "@table = global ptr blockaddress(@f, %3)\n\n"
        "define i32 @f(i32 %0, i32 %step) {\n"
        "  %2 = add i32 %0, %step\n"
        "  br label %3\n\n"
        "3:                                                ; preds = %1\n"
        "  %4 = phi i32 [ %2, %1 ] ; not %5\n"
        "  ret i32 %4\n}\n"
    )


def test_naming_an_implicit_block_writes_its_label(client):
    text = renamed(client.open(NUMBERED), "%2 ]", "%first block")
    assert '{\n"first block":\n  %2 = add' in text
    assert '[ %2, %"first block" ]' in text


def test_a_type_and_a_value_of_one_name_are_kept_apart(client):
    source = "%{0} = type {{}}\ndefine void @f(%{0} %{1}) {{\n  store %{0} %{1}, ptr null\n  ret void\n}}"
    buffer = client.open(source.format("x", "x"))
    assert renamed(buffer, "%x =", "T") == source.format("T", "x")
    assert renamed(buffer, "%x,", "v") == source.format("x", "v")


def test_a_global_is_renamed_with_its_comdat_in_every_module_that_shares_it(client):
    user = "declare void @{0}()\n@use = global ptr @{0} ; @old\n"
    (client.folder / "user.ll").write_text(user.format("old"))
    (client.folder / "private.ll").write_text("@old = private global ptr @key\n@key = external global i8\n")
    source = '${0} = comdat any\n@key = global [4 x i8] c"@old", comdat(${0})\ndefine void @{0}() comdat {{ ret void }}'
    buffer = client.open(source.format("old"))
    edit = buffer.ask("rename", "@old()", newName="new")
    changes = {one["textDocument"]["uri"].rpartition("/")[2]: one["edits"] for one in edit["documentChanges"]}
    assert sorted(changes) == ["main.ll", "user.ll"]
    assert buffer.edited(edit) == source.format("new")
    assert apply_edits(user.format("old"), changes["user.ll"]) == user.format("new")
    with pytest.raises(ResponseError, match=r"user\.ll:2: @use is already defined"):
        buffer.ask("rename", "@key", newName="use")


def test_a_global_that_bitcode_shares_is_refused(client):
    (client.folder / "irlens.toml").write_text('modules = ["*.ll", "*.bc"]')
    (client.folder / "user.bc").write_bytes(parsed_by_llvm("@g = external global i8").as_bitcode())
    (client.folder / "main.ll").touch()
    with pytest.raises(ResponseError, match=r"user\.bc:1: this module is bitcode"):
        renamed(client.open("@g = global i8 0"), "@g", "h")


def test_naming_a_numbered_global_shifts_the_later_ones(client):
    buffer = client.open("@0 = global ptr @1\n@1 = global ptr @0\n")
    assert renamed(buffer, "@0", "first") == "@first = global ptr @0\n@0 = global ptr @first\n"


def test_prepare_gives_the_name_and_always_holds_the_cursor(client):
    buffer = client.open(NUMBERED)
    asked = (("@table", 2), ("@table", 0), ("4:", 0))
    assert [buffer.covered(buffer.ask("prepareRename", *at)) for at in asked] == ["table", "@table", "4"]
    assert buffer.ask("prepareRename", "add") is buffer.ask("prepareRename", "%5\n  ret", 1) is None
    with pytest.raises(ResponseError, match="LLVM gives this name its meaning"):
        client.open("declare void @llvm.trap()").ask("prepareRename", "trap")


def test_what_cannot_be_proved_is_refused(client):
    named = "define void @f(i8 %a, i8 %b) {\nentry:\n  ret void\n}\n"
    for text, needle, new, reason in (
        (named, "%a", "b", "%b is already defined"),
        (named, "%a", "entry", "%entry is already defined"),
        (named, "%a", "7", "a number follows from"),
        (named, "%a", "%", "does not allow that name"),
        (named, "@f", "llvm.f", "reserved"),
        (named.replace("%b", "%a"), "%a", "c", "%a is defined twice"),
        (named.replace("ret", "rot"), "%a", "c", "syntax error"),
        ("%T = type {}\n" + named.replace("ret", "%T"), "%T", "U", "syntax error"),
        (named + 'module asm "\\09jmp f"', "@f", "g", "assembly mentions @f"),
        (NUMBERED.replace("i32 %5", "i32 %9"), "%1", "x", "%9 is not defined"),
        ("@a = global ptr @b", "@b", "c", "@b is not defined"),
        ("!0 = !{}", "!0", "c", "cannot be renamed"),
    ):
        with pytest.raises(ResponseError, match=reason):
            renamed(client.open(text), needle, new)
