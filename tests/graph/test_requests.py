"""What the server offers editors for the graph view."""

from pathlib import Path

TEXT = "define void @f() {\n  ret void\n}\n"


def message_after(client, command):
    client.request("workspace/executeCommand", {"command": command})
    return client.wait_for("window/showMessage")["message"]


def test_a_click_finds_its_line_after_an_edit(client):
    buffer = client.open(TEXT)
    place = {"path": str(buffer.path), "name": "f", "row": 1}
    buffer.splice(0, 0, "declare void @g()\n\n")
    assert client.request("irlens/graphLocation", place)["range"]["start"]["line"] == 3
    buffer.replace("@f", "@renamed")
    assert client.request("irlens/graphLocation", place) is None


def test_a_client_that_cannot_open_a_browser_is_told_where_the_page_is(client):
    client.open(TEXT)
    file = Path(message_after(client, "irlens.openGraph").partition(" is in ")[2])
    assert file.read_text().startswith("<!doctype html>")


def test_commands_that_lack_a_subject_say_so(client):
    assert "open a module" in message_after(client, "irlens.openGraph")
    assert "code lens" in message_after(client, "irlens.showSites")
