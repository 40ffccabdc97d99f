import pytest

from support.client import ResponseError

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


@pytest.mark.parametrize(("shut_down", "status"), [(True, 0), (False, 1)])
def test_exit_status(client, shut_down, status):
    if shut_down:
        client.request("shutdown")
        with pytest.raises(ResponseError, match="-32600"):
            client.request("workspace/symbol", {"query": ""})
    client.notify("exit")
    assert client.process.wait(10) == status
