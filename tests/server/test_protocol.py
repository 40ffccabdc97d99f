import pytest

from support.client import ResponseError
from support.tools import irlens

SOURCE = 'define i32 @"é😀"(i32 %x) { %y = add i32 %x, 1\n ret i32 %y }\n'


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 6), ("utf-16", 3), ("utf-32", 2)])
def test_positions_use_the_encoding_that_the_client_prefers(start_client, encoding, width):
    client = start_client(capabilities={"general": {"positionEncodings": [encoding]}})
    buffer = client.open(SOURCE)
    assert client.capabilities["positionEncoding"] == encoding
    use = {"line": 0, "character": SOURCE.index("%x, 1") - 2 + width}
    found = client.request("textDocument/definition", {**buffer.identifier, "position": use})
    assert found["range"]["start"] == {"line": 0, "character": SOURCE.index("%x") - 2 + width}


def test_an_edit_moves_definitions(client):
    buffer = client.open(SOURCE)
    buffer.replace("{ %y", "{\n\n  %y")
    assert buffer.ask("definition", "%y }")["range"]["start"] == {"line": 2, "character": 2}


def test_a_malformed_request_gets_an_error(client):
    with pytest.raises(ResponseError, match="-32602"):
        client.request("textDocument/definition", {"position": "here"})
    assert client.open(SOURCE).ask("definition", "%y }")


MALFORMED = [
    (b'{"jsonrpc": "2.0", "id": 7, "meth', None, -32700),
    (b"\xff\xfe\xfd", None, -32700),
    (b"[]", None, -32600),
    (b'{"id": 7, "method": "shutdown"}', 7, -32600),
    (b'{"jsonrpc": "2.0", "id": 7, "method": 5}', 7, -32600),
    (b'{"jsonrpc": "2.0", "id": 7, "method": "initialized", "params": {}}', 7, -32600),
    (b'{"jsonrpc": "2.0", "id": 7, "method": "no/such"}', 7, -32601),
    (b'{"jsonrpc": "2.0", "id": 7, "method": "textDocument/hover"}', 7, -32602),
]


def test_every_malformed_message_gets_a_reply(client):
    for body, request_id, code in MALFORMED:
        client.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        client.process.stdin.flush()
        reply = client.take(lambda message: "error" in message)
        assert (reply["id"], reply["error"]["code"]) == (request_id, code), body
    assert client.open(SOURCE).ask("definition", "%y }")


def test_a_request_before_initialize_is_refused():
    body = '{"jsonrpc": "2.0", "id": 1, "method": "workspace/symbol", "params": {"query": ""}}'
    assert "-32002" in irlens("serve", input=f"Content-Length: {len(body)}\r\n\r\n{body}").stdout


def test_positions_on_a_long_line_are_right_and_highlights_are_the_nearest(client):
    buffer = client.open('declare void @"😀"()\n@t = global [600 x ptr] [' + ", ".join(['ptr @"😀"'] * 600) + "$0]\n")
    at = {"line": 1, "character": buffer.cursor["character"] - 2}
    params = {**buffer.identifier, "position": at, "context": {"includeDeclaration": False}}
    uses = [one["range"] for one in client.request("textDocument/references", params)]
    assert [buffer.covered(one) for one in uses] == ['@"😀"'] * 600
    assert [one["range"] for one in client.request("textDocument/documentHighlight", params)] == uses[100:]


@pytest.mark.parametrize(("shut_down", "status"), [(True, 0), (False, 1)])
def test_exit_status(client, shut_down, status):
    if shut_down:
        client.request("shutdown")
        with pytest.raises(ResponseError, match="-32600"):
            client.request("workspace/symbol", {"query": ""})
    client.notify("exit")
    assert client.process.wait(10) == status


def test_half_a_surrogate_pair_spoils_nothing(client):
    buffer = client.open('@s = constant [1 x i8] c"\ud83d"\n')
    assert "1 byte" in buffer.hover("@s")
