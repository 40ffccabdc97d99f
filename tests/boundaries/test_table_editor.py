"""Table maps in the editor."""

import pytest

from boundaries.toolchain import link_wasm, run_wasm, write
from support.client import CAPABILITIES, apply_edits

TEXT = """\
target triple = "wasm32-unknown-unknown"
@llvm.wasm.indirect_function_table_map = appending global [3 x ptr] [ptr @a, ptr @"*b*", ptr @a]
define i32 @a() {
  ret i32 1
}
define i32 @"*b*"() {
  ret i32 2
}
define i32 @run() {
  %before = getelementptr i8, ptr @a, i32 -1
  %result = call i32 %before()
  %far = getelementptr i8, ptr @a, i32 5
  ret i32 %result
}
"""
CREATING = {**CAPABILITIES, "workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}}}


def table_action(buffer):
    [action] = [one for one in buffer.actions("@llvm.wasm") if "wasm-table.ll" in one["title"]]
    return action


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_hovers_give_slots(client, newline):
    buffer = client.open(TEXT.replace("\n", newline))
    assert "3 slots, from 1 to 3" in buffer.hover("@llvm.wasm", 3)
    assert "slot 1, a duplicate. The function's own address is [slot 3]" in buffer.hover("[ptr @a", 6)
    assert "own address is [slot 3]" in buffer.hover("ptr @a]", 5)
    assert "It is also in [slot 1]" in buffer.hover("@a()", 1)
    assert "`a - 1` is `*b*`, in [slot 2]" in buffer.hover("%before =", 1)
    assert "`a - 1` is `*b*`, in [slot 2]" in buffer.hover("%before()", 1)
    assert "`a + 5` is outside its map" in buffer.hover("%far", 1)
    assert "Wasm table" not in buffer.hover("@run", 1)


def test_hints_give_slots_and_follow_other_modules(client):
    def labels():
        return [hint["label"] for hint in buffer.ask_whole("inlayHint") if hint["label"].startswith("slot")]

    buffer = client.open(TEXT)
    assert labels() == ["slot 1, duplicate of 3", "slot 2", "slot 3, own address", "slot 3", "slot 2", "slot 2: *b*"]
    earlier = TEXT.partition("[3")[0] + "[1 x ptr] [ptr @run]\ndeclare i32 @run()\n"
    client.open(earlier, write(client.folder, earlier=earlier)[0].name)
    assert labels()[:3] == ["slot 2, duplicate of 4", "slot 3", "slot 4, own address"]


def test_the_action_makes_modules_that_link_and_run(start_client):
    client = start_client(capabilities=CREATING)
    buffer = client.open(TEXT)
    edit = client.request("codeAction/resolve", table_action(buffer))["edit"]
    created, filled, changed = edit["documentChanges"]
    assert created == {"kind": "create", "uri": (client.folder / "wasm-table.ll").as_uri()}
    texts = {"wasm-table": apply_edits("", filled["edits"]), "main": apply_edits(TEXT, changed["edits"])}
    assert run_wasm(link_wasm(write(client.folder, **texts), ["-O2"], "--export=run"), "wasm.run()") == 2
    assert "exists already" in table_action(buffer)["disabled"]["reason"]


def test_the_action_says_why_it_cannot_run(client):
    buffer = client.open(TEXT)
    assert "Run `irlens table" in table_action(buffer)["disabled"]["reason"]
    buffer.replace("ptr @a]", "ptr null]")
    assert "cannot hold a null" in table_action(buffer)["disabled"]["reason"]
    assert "invalid-table-map" in [one["code"] for one in buffer.diagnostics()]
