"""Times every LSP request and every command on some modules, as ratios to LLVM's verifier in the same run.

    python benchmarks/speed.py [--times N] MODULE...

`--times N` first makes each LLGo module N times as large. docs/performance.md explains the figures.
"""

import argparse
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from measuring import is_shared, megabytes, renamed, seconds

from irlens.closures.idioms import is_indirect
from irlens.program.files import read_module
from irlens.syntax.lexer import spell
from support.client import Client, ResponseError, framed
from support.tools import IRLENS, ROOT

AT_CURSOR = {
    "definition": {},
    "declaration": {},
    "typeDefinition": {},
    "hover": {},
    "implementation": {},
    "references": {"context": {"includeDeclaration": True}},
    "documentHighlight": {},
    "completion": {},
    "signatureHelp": {},
    "prepareRename": {},
    "rename": {"newName": "renamed"},
    "prepareCallHierarchy": {},
}
IN_VIEW = {
    "inlayHint": {},
    "semanticTokens/range": {},
    "rangeFormatting": {"options": {"tabSize": 2, "insertSpaces": True}},
    "codeAction": {"context": {"diagnostics": [], "triggerKind": 2}},
}
WHOLE_FILE = {
    "documentSymbol": {},
    "foldingRange": {},
    "semanticTokens/full": {},
    "codeLens": {},
    "formatting": IN_VIEW["rangeFormatting"],
    "diagnostic": {},
}
COMMANDS = {
    "check": ["check"],
    "explain": ["explain"],
    "rewrite": ["rewrite", "-o", "out"],
    "rewrite --pass all": ["rewrite", "-o", "out", "--pass", "all"],
    "graph": ["graph"],
    "table": ["table"],
}


def enlarged(module, times):
    """The module with renamed copies of every symbol but the runtime's and LLVM's."""
    own = "".join(item.text for item in module.of_kind("define", "declare", "global") if not is_shared(item.name))
    return module.text + "".join(renamed(own, number) for number in range(1, times))


class Editor:
    """An editor with its cursor on the callee of the indirect call in the middle of the module."""

    def __init__(self, module):
        self.module, self.version = module, 1
        self.document = {"uri": Path(module.path).as_uri()}
        functions = list(module.of_kind("define"))
        middle = functions[len(functions) // 2 :] + functions
        item, call = next((item, one) for item in middle for one in item.code.instructions if is_indirect(one))
        base = module.starts[module.index_of(item)]
        self.cursor = self.position(base + item.code.span(call, call.shape.callee).start + 1)
        self.typing_at = self.position(base + item.code.span(call).start)
        self.client = Client(Path(module.path).parent)

    def position(self, offset):
        return dict(zip(("line", "character"), self.module.position(offset)))

    def ask(self, method, **params):
        try:
            return self.client.request(f"textDocument/{method}", {"textDocument": self.document, **params})
        except ResponseError as refusal:
            return refusal

    def type(self, start, end, text):
        self.version += 1
        change = {"range": {"start": start, "end": end}, "text": text}
        self.client.notify(
            "textDocument/didChange",
            {"textDocument": {**self.document, "version": self.version}, "contentChanges": [change]},
        )

    def after_keystroke(self, method, **params):
        """The keystroke swaps the space before the call for a tab, or back."""
        before = {**self.typing_at, "character": self.typing_at["character"] - 1}
        self.type(before, self.typing_at, "\t "[self.version % 2])
        return self.ask(method, **params)

    def mismatch(self):
        """Types a call with an argument too few, waits for its diagnostic, and takes it out again."""
        callee = next(
            item
            for item in self.module.of_kind("declare")
            if item.code.parameters and not item.name.startswith("llvm.")
        )
        text = f"call void @{spell(callee.name)}() "
        end = {**self.typing_at, "character": self.typing_at["character"] + len(text)}

        def until_reported():
            self.type(self.typing_at, self.typing_at, text)
            self.client.wait_for(
                "textDocument/publishDiagnostics",
                lambda params: (
                    params["version"] == self.version and any(one["severity"] == 1 for one in params["diagnostics"])
                ),
            )

        taken = seconds(until_reported)
        self.type(self.typing_at, end, "")
        self.ask("diagnostic")
        return taken

    def timings(self):
        def opened():
            self.client.write(opening)
            self.ask("definition", position=self.cursor)

        document = {**self.document, "languageId": "llvm", "version": 1, "text": self.module.text}
        opening, line = framed(method="textDocument/didOpen", params={"textDocument": document}), self.cursor["line"]
        view = {"start": {"line": max(line - 30, 0), "character": 0}, "end": {"line": line + 30, "character": 0}}
        taken = seconds(opened)
        yield "open to definition", taken
        yield "open to hover", (taken := taken + seconds(self.ask, "hover", position=self.cursor))
        yield "open to all diagnostics", taken + seconds(self.ask, "diagnostic")
        self.memory = megabytes(self.client.process.pid)
        yield "keystroke to ABI diagnostic", statistics.median(self.mismatch() for _ in range(3))
        requests = {method: {"position": self.cursor, **params} for method, params in AT_CURSOR.items()}
        requests |= {"selectionRange": {"positions": [self.cursor]}}
        requests |= {method: {"range": view, **params} for method, params in IN_VIEW.items()}
        for method, params in (requests | WHOLE_FILE).items():
            yield (
                f"keystroke to {method}",
                statistics.median(seconds(self.after_keystroke, method, **params) for _ in range(3)),
            )
        [item, *_] = self.ask(
            "prepareCallHierarchy",
            position=self.position(self.module.starts[self.module.index_of(next(self.module.of_kind("define")))]),
        )
        for direction in ("incomingCalls", "outgoingCalls"):
            yield direction, seconds(self.client.request, f"callHierarchy/{direction}", {"item": item})
        yield "workspace/symbol", seconds(self.client.request, "workspace/symbol", {"query": "init"})
        self.client.close()


def measure(path, times):
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder, path.name)
        copy.write_text(enlarged(read_module(path), times))

        def command(*words, runs=3 if times == 1 else 1):
            return statistics.median(
                seconds(subprocess.run, words, capture_output=True, cwd=folder) for _ in range(runs)
            )

        opt = shutil.which("opt-19") or "opt"
        unit = command(opt, "-passes=verify", "-disable-output", copy)
        column = {"size, MB": copy.stat().st_size / 1e6, "V, ms": unit * 1000}
        column["opt -passes=lint"] = command(opt, "-passes=lint", "-disable-output", copy) / unit
        editor = Editor(read_module(copy))
        column |= {what: taken / unit for what, taken in editor.timings()}
        column["server memory, MB"] = editor.memory
        column |= {f"irlens {name}": command(IRLENS, *words, copy) / unit for name, words in COMMANDS.items()}
        column["irlens bridge"] = command(IRLENS, "bridge", "--target", "x86_64-linux-gnu") / unit
        return column


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("modules", nargs="*", type=Path, default=[ROOT / "examples/captures.ll"])
    parser.add_argument("--times", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
        columns = [measure(path, arguments.times) for path in arguments.modules]
    print("| in V | " + " | ".join(path.stem for path in arguments.modules) + " |\n|---|" + "---:|" * len(columns))
    for what in columns[0]:
        print(
            f"| {what} | "
            + " | ".join(
                f"{column[what]:.{0 if column[what] >= 20 else 1 if column[what] >= 1 else 2}f}" for column in columns
            )
            + " |"
        )


if __name__ == "__main__":
    main()
