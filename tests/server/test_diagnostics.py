"""ABI diagnostics in the editor: pushed, pulled, and fixed."""

from support.ir import ir

CORRECT = ir("""
    define i64 @twice(i64 %x) { ret i64 %x }
    define void @run() {
      call i64 @twice(i64 1)
      ret void
    }
""")


def test_a_mismatch_is_pushed_as_it_is_typed_and_its_quick_fix_takes_it_away(client):
    buffer = client.open(CORRECT)
    assert buffer.published() == []
    buffer.replace("@twice(i64 1)", "@twice(i32 1)")
    [found] = buffer.published(bool)
    assert (found["code"], buffer.covered(found["range"])) == ("signature-mismatch", "i32 1")
    assert buffer.covered(found["relatedInformation"][0]["location"]["range"]) == "@twice"
    [fix] = buffer.actions("i32 1", only=["quickfix"])
    fixed = buffer.edited((fix if "edit" in fix else client.request("codeAction/resolve", fix))["edit"])
    assert fixed == CORRECT
    buffer.splice(0, len(buffer.text), fixed)
    assert buffer.published() == []


def test_a_client_that_pulls_gets_no_pushes(start_client):
    client = start_client(capabilities={"textDocument": {"diagnostic": {}}})
    buffer = client.open(CORRECT.replace("@twice(i64 1)", "@twice()"))
    assert [one["code"] for one in buffer.diagnostics()] == ["signature-mismatch"]
    assert not any(message.get("method") == "textDocument/publishDiagnostics" for message in client.received)


def test_an_edit_to_a_definition_is_reported_in_the_module_that_calls_it(client):
    library = client.open(ir("define void @log(i64 %x) { ret void }"), "library.ll")
    caller = client.open(ir("declare void @log(i64)\ndefine void @run() {\n  call void @log(i64 1)\n  ret void\n}"))
    assert caller.diagnostics() == []
    library.replace("i64 %x", "double %x")
    [found] = caller.published(bool)
    assert (found["code"], found["relatedInformation"][0]["location"]["uri"]) == ("signature-mismatch", library.uri)
