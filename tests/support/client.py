"""An LSP client that drives a real server process. In a test's text, `$0` marks the cursor."""

import json
import queue
import subprocess
import threading
from textwrap import dedent

from support.tools import IRLENS

CAPABILITIES = {
    "workspace": {"applyEdit": True, "workspaceEdit": {"documentChanges": True}},
    "textDocument": {
        "hover": {"contentFormat": ["markdown"]},
        "codeAction": {
            "dataSupport": True,
            "disabledSupport": True,
            "resolveSupport": {"properties": ["edit"]},
        },
    },
}


class ResponseError(Exception):
    pass


def framed(**message):
    body = json.dumps({"jsonrpc": "2.0", **message}).encode()
    return b"Content-Length: %d\r\n\r\n%b" % (len(body), body)


def position_of(text, offset):
    before = text[:offset]
    return {"line": before.count("\n"), "character": len(before.rpartition("\n")[2].encode("utf-16-le")) // 2}


def offset_of(text, position):
    lines = text.split("\n")
    head = lines[position["line"]].encode("utf-16-le")[: 2 * position["character"]].decode("utf-16-le")
    return sum(len(line) + 1 for line in lines[: position["line"]]) + len(head)


def apply_edits(text, edits):
    spans = [(offset_of(text, e["range"]["start"]), offset_of(text, e["range"]["end"]), e["newText"]) for e in edits]
    for start, end, new in sorted(spans, key=lambda span: span[:2])[::-1]:
        text = text[:start] + new + text[end:]
    return text


class Buffer:
    def __init__(self, client, path, text):
        marked = text.find("$0")
        self.client, self.path, self.uri, self.version = client, path, path.as_uri(), 1
        self.text = text.replace("$0", "", 1)
        self.cursor = position_of(self.text, max(marked, 0))
        self.identifier = {"textDocument": {"uri": self.uri}}
        document = {"uri": self.uri, "languageId": "llvm", "version": 1, "text": self.text}
        client.notify("textDocument/didOpen", {"textDocument": document})

    def position(self, needle, skip=0):
        return position_of(self.text, self.text.index(needle) + skip)

    def ask(self, method, needle=None, skip=0, **params):
        """A request at the cursor, or `skip` characters into the first `needle`."""
        position = self.position(needle, skip) if needle else self.cursor
        return self.client.request(f"textDocument/{method}", {**self.identifier, "position": position, **params})

    def ask_whole(self, method, **params):
        whole = {"start": position_of(self.text, 0), "end": position_of(self.text, len(self.text))}
        return self.client.request(f"textDocument/{method}", {**self.identifier, "range": whole, **params})

    def hover(self, needle=None, skip=0):
        shown = self.ask("hover", needle, skip)
        return shown and shown["contents"]["value"]

    def actions(self, needle=None, skip=0, **context):
        at = self.position(needle, skip) if needle else self.cursor
        params = {"range": {"start": at, "end": at}, "context": {"diagnostics": [], **context}}
        return self.client.request("textDocument/codeAction", {**self.identifier, **params}) or []

    def covered(self, span):
        return self.text[offset_of(self.text, span["start"]) : offset_of(self.text, span["end"])]

    def splice(self, start, end, new):
        span = {"start": position_of(self.text, start), "end": position_of(self.text, end)}
        self.text, self.version = self.text[:start] + new + self.text[end:], self.version + 1
        changed = {"uri": self.uri, "version": self.version}
        self.client.notify(
            "textDocument/didChange",
            {"textDocument": changed, "contentChanges": [{"range": span, "text": new}]},
        )

    def replace(self, old, new):
        start = self.text.index(old)
        self.splice(start, start + len(old), new)

    def edited(self, workspace_edit):
        """The text after this buffer's part of a workspace edit."""
        changes = {c["textDocument"]["uri"]: c["edits"] for c in workspace_edit.get("documentChanges", [])}
        return apply_edits(self.text, {**changes, **workspace_edit.get("changes", {})}.get(self.uri, []))

    def diagnostics(self):
        """Everything that the server finds in the current text."""
        return self.client.request("textDocument/diagnostic", self.identifier)["items"]

    def published(self, wanted=lambda diagnostics: True):
        """Waits for a push for the current version that satisfies `wanted`."""

        def fits(params):
            current = params["uri"] == self.uri and params.get("version") == self.version
            return current and wanted(params["diagnostics"])

        return self.client.wait_for("textDocument/publishDiagnostics", fits)["diagnostics"]


class Client:
    def __init__(self, folder, capabilities=CAPABILITIES, settings=None):
        self.folder, self.last_id, self.received = folder, 0, []
        self.process = subprocess.Popen([IRLENS, "serve"], stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self._inbox = queue.Queue()
        threading.Thread(target=self._listen, daemon=True).start()
        params = {"processId": None, "rootUri": folder.as_uri(), "capabilities": capabilities}
        self.capabilities = self.request("initialize", {**params, "initializationOptions": settings})["capabilities"]
        self.notify("initialized", {})

    def _listen(self):
        while header := self.process.stdout.readline():
            if header.lower().startswith(b"content-length"):
                size = int(header.split(b":")[1])
            elif header == b"\r\n":
                self._inbox.put(json.loads(self.process.stdout.read(size)))

    def send(self, **message):
        self.write(framed(**message))

    def write(self, data):
        self.process.stdin.write(data)
        self.process.stdin.flush()

    def notify(self, method, params=None):
        self.send(method=method, params=params)

    def take(self, wanted):
        """Removes and returns the first message, old or new, that satisfies `wanted`."""
        index = 0
        while True:
            if index == len(self.received):
                self.received.append(message := self._inbox.get(timeout=60))
                if "method" in message and "id" in message:
                    answers = {
                        "workspace/applyEdit": {"applied": True},
                        "window/showDocument": {"success": True},
                    }
                    self.send(id=message["id"], result=answers.get(message["method"]))
            if wanted(self.received[index]):
                return self.received.pop(index)
            index += 1

    def wait_for(self, method, wanted=lambda params: True):
        return self.take(lambda message: message.get("method") == method and wanted(message["params"]))["params"]

    def begin(self, method, params):
        self.last_id += 1
        self.send(id=self.last_id, method=method, params=params)
        return self.last_id

    def finish(self, request_id):
        reply = self.take(lambda message: message.get("id") == request_id and "method" not in message)
        if "error" in reply:
            raise ResponseError(reply["error"])
        return reply.get("result")

    def request(self, method, params=None):
        return self.finish(self.begin(method, params))

    def open(self, text, name="main.ll"):
        return Buffer(self, self.folder / name, dedent(text) if text.startswith("\n") else text)

    def close(self):
        self.process.kill()
        self.process.wait()
