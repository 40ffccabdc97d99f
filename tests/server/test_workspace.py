"""Modules that are on disk and not open."""

from support.client import CAPABILITIES
from support.ir import ir

CALLER = ir("declare void @far(i32)\ndefine void @near() {\n  call void @far(i32 1)\n  ret void\n}\n")
CALLEE = ir("define void @far(i32 %x) {\n  ret void\n}\n")
WATCHING = {
    "workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}, "inlayHint": {"refreshSupport": True}}
}


def symbols(client, query):
    found = client.request("workspace/symbol", {"query": query})
    return [(one["name"], one["location"]["uri"].rpartition("/")[2]) for one in found]


def test_the_workspace_is_indexed_with_progress_while_nothing_is_open(start_client, tmp_path):
    for number in range(12):
        (tmp_path / f"m{number}.ll").write_text("".join(f"@g{number}.{one} = global i8 0\n" for one in range(10_000)))
    client = start_client(capabilities={**CAPABILITIES, "window": {"workDoneProgress": True}})
    assert client.wait_for("$/progress")["value"]["title"] == "Indexing the workspace"
    assert symbols(client, "g11.9999") == [("@g11.9999", "m11.ll")]


def test_symbols_follow_the_disk_and_buffers_override_it(client, tmp_path):
    (file := tmp_path / "sub/a.ll").parent.mkdir()
    file.write_text(CALLEE)
    (tmp_path / "loop.ll").symlink_to("loop.ll")
    assert symbols(client, "far") == [("@far", "a.ll")]
    file.write_text(CALLEE.replace("far", "farther"))
    assert symbols(client, "far") == [("@farther", "a.ll")]
    buffer = client.open(CALLEE.replace("far", "farthest"), "sub/a.ll")
    assert symbols(client, "far") == [("@farthest", "a.ll")]
    client.notify("textDocument/didClose", buffer.identifier)
    assert symbols(client, "far") == [("@farther", "a.ll")]
    file.unlink()
    assert symbols(client, "far") == []


def test_references_need_no_open_file_and_cross_listed_folders(client, tmp_path):
    for name, text in {"app/a.ll": CALLER, "lib/b.ll": CALLEE}.items():
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(text)
    (tmp_path / "app/irlens.toml").write_text('modules = ["**.ll", "../lib/*.ll"]')
    line = CALLER[: CALLER.index("declare")].count("\n")
    params = {"textDocument": {"uri": (tmp_path / "app/a.ll").as_uri()}, "position": {"line": line, "character": 14}}
    found = client.request("textDocument/references", {**params, "context": {"includeDeclaration": True}})
    assert [one["uri"] for one in found] == [
        (tmp_path / name).as_uri() for name in ("app/a.ll", "app/a.ll", "lib/b.ll")
    ]


def test_a_change_on_disk_refreshes_what_open_files_show(start_client, tmp_path):
    def changed():
        client.notify("workspace/didChangeWatchedFiles", {"changes": [{"uri": file.as_uri(), "type": 2}]})

    (file := tmp_path / "b.ll").write_text(CALLEE)
    client = start_client(capabilities=WATCHING)
    assert "**/*.ll" in str(client.wait_for("client/registerCapability"))
    buffer = client.open(CALLER)
    assert buffer.published() == []
    file.write_text(CALLEE.replace("i32", "i64"))
    changed()
    assert buffer.published(bool)
    client.take(lambda message: message.get("method") == "workspace/inlayHint/refresh")
    file.unlink()
    changed()
    assert buffer.published() == []
