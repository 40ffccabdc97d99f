"""Closure hovers, hints, lenses and call hierarchy."""

import pytest

from support.client import CAPABILITIES
from support.ir import ir
from support.running import PROGRAMS
from support.tools import ROOT


def opened(client, name, variant="stub/x86_64"):
    return client.open((PROGRAMS / name / f"{variant}.ll").read_text())


def line_of(buffer, needle):
    return buffer.position(needle)["line"] + 1


def test_hover_on_a_funcval_call(client):
    buffer = opened(client, "plain", "stubless/x86_64")
    shown = buffer.hover("%__llgo_funcval_code(ptr nest")
    for part in ("funcval call", "`i64 (i64)`", "call %4, %0, 1, %1", "R10", "incomplete"):
        assert part in shown
    assert f"[`main.negate`]({buffer.uri}#L{line_of(buffer, 'define i64 @main.negate')})" in shown


def test_every_part_of_an_explicit_call_stands_for_the_one_record(client):
    buffer = opened(client, "stored", "stubless/wasm32")
    parts = ("icmp ne ptr %7, null", "%8(ptr %7, i32 %1)", "%8(i32 %1)", "phi i32")
    assert len({buffer.hover(part, 1).partition("\n---")[0] for part in parts}) == 1
    assert "explicit" in buffer.hover(parts[0], 1)


@pytest.mark.parametrize(
    ("name", "needle", "parts"),
    [
        ("methods", "%8(ptr %7)", ["interface call", "main.(*box).get"]),
        ("cfuncs", "%0(i32 %1)", ["raw pointer call", "`abs`", "`triple`"]),
        ("plain", "@__llgo_stub.main.hello(", ["stub", "calls [`main.hello`]"]),
        (
            "captures",
            '@"main.counter$1"(',
            ["closure", "`i64 ()`", "`i64 (ptr)`", "by-reference", "assigned inside a closure"],
        ),
        ("captures", 'insertvalue { ptr, ptr } { ptr @"main.adder$1"', ["funcval of a closure", "by-value"]),
        ("methods", '@"main.box.plus$bound"(', ["bound method", "%main.box"]),
    ],
)
def test_hover_on_other_subjects(client, name, needle, parts):
    shown = opened(client, name).hover(needle, 1)
    assert [part for part in parts if part not in shown] == []


def test_a_cell_shows_its_source_name_and_class(client):
    buffer = opened(client, "constants", "stub/x86_64-debug")
    shown = buffer.hover('%0 = call ptr @"github.com/goplus/llgo/runtime/internal/runtime.AllocZ"', 1)
    assert "`n`" in shown
    assert "**constant**" in shown
    assert "n: constant" in [hint["label"] for hint in buffer.ask_whole("inlayHint")]


def test_markup_in_a_name_stays_text(client):
    name = '@"[x](http://e.example) <b>`"'
    buffer = client.open(
        ir(
            f"define void {name}() {{ ret void }}\ndefine void @main() {{ %f = freeze ptr {name}\ncall void %f()\nret void }}"
        )
    )
    assert "`` [x](http://e.example) <b>` ``" in buffer.hover("%f()", 1)


@pytest.mark.parametrize(
    ("setting", "label"),
    [("envParameters", "env"), ("dynamicCalls", "funcval → main.adder$1"), ("captures", "capture: by-value")],
)
def test_each_kind_of_hint_can_be_turned_off(client, setting, label):
    buffer = opened(client, "captures")
    assert label in [hint["label"] for hint in buffer.ask_whole("inlayHint")]
    client.notify("workspace/didChangeConfiguration", {"settings": {"irlens": {"inlayHints": {setting: False}}}})
    assert label not in [hint["label"] for hint in buffer.ask_whole("inlayHint")]


def test_implementation_and_call_hierarchy_look_through_stubs(client):
    buffer = opened(client, "plain")
    targets = buffer.ask("implementation", "%3(ptr %2, i64 %1)", 1)
    assert [buffer.covered(one["range"]) for one in targets] == ["@main.double", "@main.negate"]

    [double] = buffer.ask("prepareCallHierarchy", "@main.double(", 1)
    callers = {one["from"]["name"]: one for one in client.request("callHierarchy/incomingCalls", {"item": double})}
    assert callers.keys() == {"main.apply", "main.main"}
    assert "call i64 %3(" in buffer.covered(callers["main.apply"]["fromRanges"][0])
    callees = client.request("callHierarchy/outgoingCalls", {"item": callers["main.apply"]["from"]})
    assert [one["to"]["name"] for one in callees] == ["main.double", "main.negate"]


def test_a_lens_counts_sites_and_its_command_needs_only_lsp(client):
    buffer = opened(client, "captures")
    lenses = {buffer.covered(one["range"]): one["command"] for one in buffer.ask_whole("codeLens")}
    lens = lenses['@"main.counter$1"']
    assert lens["title"] == "closure · 1 capture · made at 1 site · called from 3"
    client.request("workspace/executeCommand", {"command": lens["command"], "arguments": lens["arguments"]})
    assert (
        f"made at line {line_of(buffer, '{ ptr @' + chr(34) + 'main.counter$1')}"
        in client.wait_for("window/showMessage")["message"]
    )


LIBRARY = ir("define void @run(ptr %f) { call void %f()\nret void }")


def caller(target):
    return ir(
        f"declare void @run(ptr)\ndefine void @{target}() {{ ret void }}\ndefine void @main() {{ call void @run(ptr @{target})\nret void }}"
    )


def test_the_program_follows_the_disk_and_open_buffers(client):
    def targets():
        return [one["uri"].rpartition("/")[2] for one in library.ask("implementation", "%f()", 1)], library.hover(
            "%f()", 1
        )

    path = client.folder / "app.ll"
    path.write_text(caller("on_disk"))
    library = client.open(LIBRARY, "lib.ll")
    assert targets()[0] == ["app.ll"]
    assert "on_disk" in targets()[1]

    path.write_text(caller("saved_later"))
    client.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": path.as_uri(), "type": 2}]})
    assert "saved_later" in targets()[1]

    app = client.open(caller("unsaved"), "app.ll")
    assert "unsaved" in targets()[1]
    client.notify("textDocument/didClose", app.identifier)
    assert "saved_later" in targets()[1]


def test_configured_globs_make_a_closed_program_across_folders(client):
    (client.folder / "cmd").mkdir()
    (client.folder / "cmd/app.ll").write_text(caller("only"))
    (client.folder / "lib.ll").write_text(LIBRARY)
    (client.folder / "irlens.toml").write_text('modules = ["**/*.ll"]\nclosed = true\n')
    assert "**1 target found** · complete" in client.open(LIBRARY, "lib.ll").hover("%f()", 1)


def test_a_bad_config_or_setting_is_reported_and_the_default_used(start_client, tmp_path):
    (tmp_path / "irlens.toml").write_text("closed = 3\n")
    client = start_client(capabilities=CAPABILITIES, settings={"verify": "no"})
    assert "irlens.verify must be true or false" in client.wait_for("window/showMessage")["message"]
    assert [one["code"] for one in client.open("define void @f() { ret i8 }").diagnostics()] == ["invalid-ir"]
    assert "`closed` must be true or false" in client.wait_for("window/showMessage")["message"]


def test_a_second_function_of_one_name_is_not_taken_for_the_first(client):
    text = (ROOT / "examples/captures.ll").read_text()
    buffer = client.open(text + 'define void @"main.adder$1"() {\n  call void null()\n  ret void\n}\n')
    copy = buffer.position("call void null")["line"] - 1
    assert buffer.ask_whole("semanticTokens/full")["data"]
    assert max(hint["position"]["line"] for hint in buffer.ask_whole("inlayHint")) <= copy
    assert max(lens["range"]["start"]["line"] for lens in buffer.ask_whole("codeLens")) < copy


def test_a_header_that_is_half_typed_after_its_parameters_keeps_them(client):
    buffer = client.open("define ptr @f(ptr nest %env) # {\n  ret ptr %env\n}\n")
    assert "env" in [hint["label"] for hint in buffer.ask_whole("inlayHint")]
    assert buffer.ask_whole("semanticTokens/full")["data"]
    assert buffer.ask("definition", "%env\n")["range"]["start"] == buffer.position("%env")
