"""A lens's command, in a client with no extension."""

LIBRARY = """\
define void @entry(ptr nest %env) {
  ret void
}
"""


def test_sites_in_another_module_name_it_and_a_long_list_says_that_it_is_cut(client, tmp_path):
    calls = "  call void @entry(ptr nest %env)\n" * 20
    user = f"declare void @entry(ptr nest)\ndefine void @user(ptr %env) {{\n{calls}  ret void\n}}\n"
    (tmp_path / "user.ll").write_text(user)
    [lens] = [one["command"] for one in client.open(LIBRARY).ask_whole("codeLens")]
    assert lens["title"].endswith("called from 20")
    client.request("workspace/executeCommand", {"command": lens["command"], "arguments": lens["arguments"]})
    message = client.wait_for("window/showMessage")["message"]
    assert message.startswith("called at line 3 of user.ll, ")
    assert message.endswith("(12 of 20 sites)")
