"""The module that every editor opens, and what must come of it."""

import json
import os
from pathlib import Path

from support.running import PROGRAMS, run_ir
from support.tools import IRLENS, ROOT, irlens

EDITORS = ROOT / "editor"
_PROGRAM = PROGRAMS / "captures"
TEXT = (_PROGRAM / "stub/x86_64.ll").read_text()
# A funcval call, its only target, and the same call without its env.
CALL, TARGET, FAULTY_CALL = "%14 = call i64 %13(ptr %12, i64 2)", "main.adder$1", "%14 = call i64 %13(i64 2)"
DIAGNOSTIC = "takes an env but is called without one"


def line_of(needle):
    return TEXT[: TEXT.index(needle)].count("\n") + 1


LINE, COLUMN = line_of(CALL), 3 + CALL.index("%13")


def write_module(folder):
    (folder / "work").mkdir()
    (module := folder / "work/main.ll").write_text(TEXT)
    return module


def environment(folder):
    """A fresh home, with the server under test on PATH."""
    (home := folder / "home").mkdir()
    kept = {name: value for name, value in os.environ.items() if not name.startswith("XDG_")}
    return {**kept, "HOME": str(home), "PATH": os.pathsep.join([str(Path(IRLENS).parent), os.environ["PATH"]])}


def assert_is_funcval_hover(text):
    assert "funcval call" in text
    assert TARGET in text


def assert_is_stubless_and_runs(module):
    assert json.loads(irlens("explain", module, "--format", "json").stdout)["modules"][0]["abi"] == "stubless"
    assert run_ir([module]) == (_PROGRAM / "expected.txt").read_text()
