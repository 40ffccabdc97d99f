"""LLVM's verdict and the faulty names, in the editor and on the command line."""

import json

from support.samples import parsed_by_llvm
from support.tools import irlens

NAMES = 'define void @"é😀"(i8 %a) { store i8 %b, ptr @g\n  %a = alloca i8\n  ret void\n}\n'
UNSOUND = "define void @f() {\n  %x = add i8 %x, 1\n  ret void\n}\n"
OLDER = "@g = global i1 icmp eq (ptr @g, ptr null)\n"


def shown(buffer):
    return [(one["code"], buffer.covered(one["range"])) for one in buffer.diagnostics()]


def checked(path):
    result = irlens("check", path, "--format", "json")
    return result.returncode, [(one["code"], one["line"]) for one in json.loads(result.stdout)["diagnostics"]]


def test_every_faulty_name_is_shown_until_it_is_corrected(client):
    buffer = client.open(NAMES)
    assert shown(buffer) == [("undefined-name", "%b"), ("undefined-name", "@g"), ("duplicate-name", "%a")]
    buffer.replace("%a =", "%c =")
    buffer.replace("%b, ptr @g", "%a, ptr null")
    assert shown(buffer) == []


def test_a_verifier_message_covers_its_instruction(client):
    assert shown(client.open(UNSOUND)) == [("invalid-ir", "%x = add i8 %x, 1")]


def test_another_version_gets_a_note_and_every_other_feature(client):
    buffer = client.open(OLDER)
    assert shown(buffer) == [("not-verified", "icmp")]
    assert buffer.edited(buffer.ask("rename", "@g,", newName="h")) == OLDER.replace("@g", "@h")


def test_the_server_outlives_a_crash_in_llvm(client):
    assert [code for code, _ in shown(client.open("!0 = " + "!{" * 200_000, "deep.ll"))] == ["not-verified"]
    assert [code for code, _ in shown(client.open(UNSOUND))] == ["invalid-ir"]


def test_check_fails_on_mistakes_but_not_on_another_version(tmp_path):
    path = tmp_path / "a.ll"
    path.write_text(NAMES)
    assert checked(path) == (1, [("undefined-name", 1), ("undefined-name", 1), ("duplicate-name", 2)])
    path.write_text(OLDER)
    assert checked(path) == (0, [("not-verified", 1)])


def test_check_reads_bitcode(tmp_path):
    path = tmp_path / "a.bc"
    path.write_bytes(parsed_by_llvm(UNSOUND.replace("%x, 1", "1, 1")).as_bitcode())
    assert checked(path) == (0, [])
    path.write_bytes(parsed_by_llvm(UNSOUND).as_bitcode())
    status, found = checked(path)
    assert (status, [code for code, _ in found]) == (1, ["invalid-ir"])
