"""The rewrites as code actions, through a real server."""

import sys

import pytest

from irlens.closures.analysis import Analysis
from irlens.rewrites.pipeline import Rewriter
from rewrites.harness import ADDERS, TRANSPORTS, allocations, module
from support.client import ResponseError, apply_edits
from support.ir import analyse, program, rewrite
from support.running import PROGRAMS, run_ir

STUBLESS = "Rewrite to the stubless ABI"
CONSTANTS = (PROGRAMS / "constants/stub/x86_64.ll").read_text()
USER = """
declare { ptr, ptr } @main.adder(i64)
define i64 @main.twice({ ptr, ptr } %unknown) {
_llgo_0:
  %f = call { ptr, ptr } @main.adder(i64 5)
  %first = dynamic i64 %f(i64 1)
  %second = dynamic i64 %f(i64 %first)
  %third = dynamic i64 %unknown(i64 %second)
  ret i64 %third
}
"""
WHOLE = module(USER.replace("declare { ptr, ptr } @main.adder(i64)", ADDERS))


def titled(actions, title):
    [action] = [one for one in actions if one["title"] == title]
    return action


def resolved(buffer, action):
    return buffer.client.request("codeAction/resolve", action)["edit"]


def test_the_edit_comes_on_resolve_for_the_version_that_asked(client):
    buffer = client.open(WHOLE)
    buffer.replace("i64 5", "i64 6")
    action = titled(buffer.actions("%first = call", 10), STUBLESS)
    edit = resolved(buffer, action)
    assert "edit" not in action
    assert [change["textDocument"]["version"] for change in edit["documentChanges"]] == [2]
    assert [buffer.edited(edit)] == rewrite(buffer.text)
    buffer.replace("i64 6", "i64 7")
    with pytest.raises(ResponseError, match="has changed"):
        resolved(buffer, action)


def test_a_client_that_cannot_resolve_gets_the_edit_at_once(start_client):
    buffer = start_client(capabilities={}).open(WHOLE)
    action = titled(buffer.actions("@__llgo_stub.main.inc", 3), STUBLESS)
    assert [buffer.edited(action["edit"])] == rewrite(WHOLE)


def test_one_edit_covers_every_module_of_the_program(client, tmp_path):
    texts = {"lib.ll": module(ADDERS), "main.ll": module(USER)}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    buffer = client.open(texts["main.ll"])
    edit = resolved(buffer, titled(buffer.actions(only=["source"]), STUBLESS))
    edits = {change["textDocument"]["uri"].rpartition("/")[2]: change["edits"] for change in edit["documentChanges"]}
    assert [apply_edits(text, edits[name]) for name, text in texts.items()] == rewrite(*texts.values())


def test_with_no_triple_there_is_one_action_for_each_transport(client):
    buffer = client.open(WHOLE.partition("\n")[2])
    actions = buffer.actions("%first = call", 10)
    assert STUBLESS not in [action["title"] for action in actions]
    for transport in TRANSPORTS:
        edit = resolved(buffer, titled(actions, f"{STUBLESS} ({transport})"))
        assert [buffer.edited(edit)] == rewrite(buffer.text, transport=transport)


def test_a_refusal_is_the_answer_to_resolve(client):
    buffer = client.open(WHOLE + "@main.bare = global ptr @__llgo_stub.main.inc\n")
    with pytest.raises(ResponseError, match="outside a funcval"):
        resolved(buffer, titled(buffer.actions(only=["source"]), STUBLESS))


def test_one_call_is_made_direct_and_another_says_why_not(client):
    buffer, title = client.open(WHOLE), "Call the only target directly"
    text = buffer.edited(resolved(buffer, titled(buffer.actions("%first = call", 10), title)))
    assert '%first = call i64 @"main.adder$1"' in text and "%second = call i64 %" in text
    assert "declared closed" in titled(buffer.actions("%third = call", 10), title)["disabled"]["reason"]


def test_one_closure_is_changed_and_another_says_why_not(client):
    buffer, title = client.open(CONSTANTS), "Recreate constant captures inside the closure"
    text = buffer.edited(resolved(buffer, titled(buffer.actions('define i64 @"main.only$1"', 14), title)))
    assert allocations(text) == allocations(CONSTANTS) - 2
    assert run_ir([text]) == (PROGRAMS / "constants/expected.txt").read_text()
    assert "not constant" in titled(buffer.actions('define i64 @"main.either$1"', 14), title)["disabled"]["reason"]


def test_each_pass_can_be_run_on_the_whole_file(client):
    buffer = client.open(CONSTANTS)
    actions = {action["kind"].removeprefix("source.irlens."): action for action in buffer.actions(only=["source"])}
    for name in ("stubless", "constants", "by-value", "direct-calls", "cell-as-env", "all"):
        assert [buffer.edited(resolved(buffer, actions[name]))] == rewrite(CONSTANTS, passes=[name]), name


def test_a_stale_analysis_is_never_rewritten():
    stale = Analysis(program(WHOLE + "@main.new = global i8 0"), analyse(WHOLE), hurry=True)
    with pytest.raises(ValueError, match="stale"):
        Rewriter(stale)


# As on a large program: flow counts as slow, and the exact analysis waits for a pause in typing that never comes.
TYPING_SERVER = f"""#!{sys.executable}
from irlens_server import scheduler, serve
from irlens_server.features.closures import diagnostics
scheduler._SLOW_SECONDS, diagnostics._LARGE_CHARACTERS, diagnostics._PAUSE_SECONDS = -1, 0, 600
serve.serve()
"""


def test_actions_listed_while_typing_are_proved_when_resolved(start_client, tmp_path, monkeypatch):
    (server := tmp_path / "server").write_text(TYPING_SERVER)
    server.chmod(0o755)
    monkeypatch.setattr("support.client.IRLENS", server)
    buffer, title = start_client().open(WHOLE), "Call the only target directly"
    assert "disabled" not in titled(buffer.actions("%first = call", 10), title)
    buffer.replace("%f, 0", "%unknown, 0")
    buffer.replace("%f, 1", "%unknown, 1")
    unproved, proved = (buffer.actions(f"%{name} = call", 11, triggerKind=2) for name in ("first", "second"))
    assert "disabled" not in titled(unproved, title)
    with pytest.raises(ResponseError, match="declared closed"):
        resolved(buffer, titled(unproved, title))
    assert '%second = call i64 @"main.adder$1"' in buffer.edited(resolved(buffer, titled(proved, title)))
    assert [buffer.edited(resolved(buffer, titled(proved, STUBLESS)))] == rewrite(buffer.text)
