"""Every request, at random places in damaged modules. IRLENS_FUZZ_SEEDS makes the run longer."""

import os
import random
import re

import pytest

from support.client import ResponseError, position_of
from support.samples import RARE
from support.tools import ROOT, irlens

AT_A_POSITION = """hover definition declaration typeDefinition implementation references documentHighlight completion
    signatureHelp prepareRename rename prepareCallHierarchy selectionRange codeAction inlayHint semanticTokens/range
    rangeFormatting""".split()
OF_THE_DOCUMENT = "diagnostic documentSymbol foldingRange codeLens semanticTokens/full formatting".split()
FOLLOW_UPS = {
    "prepareCallHierarchy": ("callHierarchy/incomingCalls", "callHierarchy/outgoingCalls"),
    "codeAction": ("codeAction/resolve",),
}
SCRAPS = [*'{}()[]<>,=%@!#$";:*\n\r\0', "/*", "*/", "é😀", "-1", "9" * 30, "define ", "void", "undef", "%0", "!0", ""]
REFUSED = "-32803"


def damage(buffer, chance):
    words = list(re.finditer(r'[-\w$.%@!"]+|\S', buffer.text))
    for word in sorted(chance.sample(words, min(len(words), 4)), key=lambda word: -word.start()):
        buffer.splice(*word.span(), chance.choice([chance.choice(SCRAPS), chance.choice(words)[0]]))
        yield word.start()
    if chance.random() < 0.2:
        buffer.splice(cut := chance.randint(0, len(buffer.text)), len(buffer.text), "")
        yield cut


def answer(client, method, params):
    try:
        return client.request(method, params)
    except ResponseError as error:
        assert REFUSED in str(error), (method, params)


def ask(buffer, methods, start, end):
    params = {
        **buffer.identifier,
        "position": start,
        "positions": [start, end],
        "range": {"start": start, "end": end},
        "newName": "other",
        "options": {"tabSize": 2, "insertSpaces": True},
        "context": {"includeDeclaration": True, "diagnostics": [], "triggerKind": 1, "isRetrigger": False},
    }
    for method in methods:
        found = answer(buffer.client, f"textDocument/{method}", params)
        for follow_up in FOLLOW_UPS.get(method, ()):
            for one in (found or [])[:2]:
                answer(buffer.client, follow_up, {"item": one, **one})


def fuzz(client, text, chance, name):
    buffer = client.open(text, name)
    offsets = [*damage(buffer, chance), *(chance.randint(0, len(buffer.text)) for _ in range(3))]
    beyond = {"line": chance.choice([1, 2**31 - 1]), "character": 2**31 - 1}
    ask(buffer, OF_THE_DOCUMENT + AT_A_POSITION, beyond, position_of(buffer.text, 0))
    for offset in offsets:
        ask(buffer, AT_A_POSITION, position_of(buffer.text, offset), position_of(buffer.text, offset + 300))
    client.notify("textDocument/didClose", buffer.identifier)


@pytest.mark.parametrize("text", [RARE, (ROOT / "examples/captures.ll").read_text()], ids=["rare", "closures"])
def test_no_request_fails(client, text):
    for seed in range(int(os.environ.get("IRLENS_FUZZ_SEEDS", 3))):
        fuzz(client, text, random.Random(seed), f"seed{seed}.ll")
    assert "Error in server" not in str(client.received)


DAMAGED = {
    "body after a declaration": "declare void @f(ptr %p)\n  %g = load ptr, ptr @hook\n  call void %g()\n@hook = global ptr @f\n",
    "function named as a global is": "@f = global i8 0\ndefine void @f() {\n  ret void\n}\n",
    "two functions of one name": (ROOT / "examples/captures.ll").read_text().replace('@"main.main$1"(', "@main.main("),
}


@pytest.mark.parametrize("damage", DAMAGED)
def test_damage_is_reported_and_nothing_is_rewritten(client, damage):
    buffer = client.open(DAMAGED[damage])
    assert any(one["severity"] == 1 for one in buffer.diagnostics())
    buffer.splice(at := buffer.text.rfind("void"), at, " ")
    assert any(one["severity"] == 1 for one in buffer.diagnostics())
    buffer.path.write_text(buffer.text)
    assert irlens("explain", buffer.path).returncode == 0
    assert irlens("rewrite", buffer.path, "--diff").returncode == 1
