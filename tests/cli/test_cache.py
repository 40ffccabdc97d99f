"""Whatever state the cache is in, a check says what it says without one."""

import json
import os
import re
from pathlib import Path

import pytest

from support.ir import ir
from support.running import PROGRAMS
from support.tools import irlens

FILLER = "".join(
    f"define internal void @filler{n}(ptr %p) {{\n  store ptr %p, ptr %p ; {'.' * 300}\n  ret void\n}}\n"
    for n in range(2_000)
)
LIBRARY = """
define i64 @apply(ptr %f) {
  %r = call i64 %f(i64 1)
  ret i64 %r
}
define i64 @"main.body$1"(ptr nest %env) {
  %v = load i32, ptr %env
  ret i64 0
}
"""
MAIN = """
declare i64 @apply(ptr)
declare i64 @"main.body$1"(ptr nest)
define i64 @one(i64 %x) { ret i64 %x }
define i64 @two(i64 %x, i64 %y) { ret i64 %y }
define { ptr, ptr } @main.make() {
  call i64 @apply(ptr @one)
  %env = call ptr @rt.AllocU(i64 4)
  store i32 1, ptr %env
  %f = insertvalue { ptr, ptr } { ptr @"main.body$1", ptr undef }, ptr %env, 1
  ret { ptr, ptr } %f
}
"""


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "lib.ll").write_text(ir(LIBRARY) + FILLER)
    (tmp_path / "main.ll").write_text(ir(MAIN) + FILLER)
    return tmp_path


def found(folder):
    return [
        (one["code"], one["line"])
        for one in json.loads(irlens("check", folder, "--format", "json").stdout)["diagnostics"]
    ]


def change(path, old, new):
    path.write_text(path.read_text().replace(old, new, 1))


def test_each_kind_of_change_is_noticed(folder):
    assert found(folder) == found(folder) == []
    change(folder / "main.ll", "(ptr @one)", "(ptr @two)")
    assert found(folder) == found(folder) == [("signature-mismatch", 3)]
    change(folder / "lib.ll", "define i64 @apply", "; moved down\ndefine i64 @apply")
    assert found(folder) == [("signature-mismatch", 4)]
    # This changes no summary, but a check reads the body.
    change(folder / "lib.ll", "load i32", "load double")
    assert found(folder) == [("signature-mismatch", 4), ("env-layout", 8)]
    change(folder / "main.ll", "ret i64 %x", "ret i8 0")
    assert ("invalid-ir", 4) in found(folder)


def test_a_change_to_a_string_that_flow_reads_is_noticed(tmp_path):
    text = (PROGRAMS / "methods/stub/x86_64.ll").read_text()
    text = text.replace("%9 = call i64 %8(ptr %7)", "%low = call i8 %8(ptr %7)\n  %9 = zext i8 %low to i64")
    # An interface's methods are found by their names.
    text = re.sub(r'(?m)^(@"[^"]*\$imethods".*)@8,', r"\1@wanted,", text)
    (tmp_path / "main.ll").write_text(f'{text}@wanted = private constant [8 x i8] c"main.get" ; the name\n{FILLER}')
    (tmp_path / "lib.ll").write_text(ir(LIBRARY) + FILLER)
    (tmp_path / "irlens.toml").write_text("closed = true")
    assert "signature-mismatch" in dict(found(tmp_path))
    change(tmp_path / "main.ll", 'c"main.get" ;', 'c"main.got" ;')
    assert "signature-mismatch" not in dict(found(tmp_path))


def test_a_damaged_or_unwritable_cache_changes_nothing(folder, monkeypatch):
    change(folder / "main.ll", "(ptr @one)", "(ptr @two)")
    expected = found(folder)
    entries = list(Path(os.environ["XDG_CACHE_HOME"], "irlens").iterdir())
    assert entries
    for damage in (lambda data: data[:-1] + bytes([data[-1] ^ 1]), lambda data: data[: len(data) // 2]):
        for entry in entries:
            entry.write_bytes(damage(entry.read_bytes()))
        assert found(folder) == expected
    monkeypatch.setenv("XDG_CACHE_HOME", str(folder / "main.ll"))
    assert found(folder) == expected


def test_worker_processes_give_the_same_summaries(tmp_path):
    (tmp_path / "small.ll").write_text(ir(LIBRARY + MAIN.replace("declare", ";")))
    padding = "".join(FILLER.replace("@filler", f"@filler{copy}.") for copy in range(4))
    (tmp_path / "large.ll").write_text((tmp_path / "small.ll").read_text() + padding)
    small, large = (
        json.loads(irlens("explain", tmp_path / name, "--format", "json").stdout)["modules"][0]
        for name in ("small.ll", "large.ll")
    )
    assert large["calls"] == small["calls"] != []
    assert large["entries"][: len(small["entries"])] == small["entries"]
