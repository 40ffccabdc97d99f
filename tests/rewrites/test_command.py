"""`irlens rewrite`, as a user runs it."""

import os
import subprocess

import pytest

from irlens.limits import InputError
from irlens.rewrites.pipeline import IMPROVING
from irlens_server.cli import PASSES, _parser, rewrite
from irlens_server.cli.writing import write_all
from rewrites.harness import ADDERS, module
from support.running import PROGRAMS, run_ir
from support.tools import IRLENS, irlens, require

LIBRARY = module(ADDERS)
MAIN = module("""
    declare { ptr, ptr } @main.adder(i64)
    declare void @lib.Register({ ptr, ptr })
    define void @main.start() {
    _llgo_0:
      %f = call { ptr, ptr } @main.adder(i64 5)
      %r = dynamic i64 %f(i64 1)
      call void @lib.Register({ ptr, ptr } %f)
      ret void
    }""")


@pytest.fixture
def folder(tmp_path):
    made = tmp_path / "my program"
    made.mkdir()
    (made / "main one.ll").write_text(MAIN)
    (made / "lib.ll").write_bytes(b"; caf\xe9\n" + LIBRARY.encode())
    return made


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_output_goes_to_a_folder_and_the_report_names_outside_symbols(folder, tmp_path):
    before = contents(folder)
    result = irlens("rewrite", folder, "-o", tmp_path / "new" / "out")
    written = contents(tmp_path / "new" / "out")
    assert (result.returncode, contents(folder), written.keys()) == (0, before, before.keys())
    assert written["lib.ll"].startswith(b"; caf\xe9\n") and b"__llgo_stub" not in written["lib.ll"]
    assert b"ptr nest" in written["main one.ll"]
    report = [line.split() for line in result.stdout.splitlines()]
    assert "transport nest: env is in R10" in result.stdout and ["stubs", "1", "0"] in report
    assert report[-1] == ["lib.Register"]


def test_in_place_keeps_modes_and_a_second_run_changes_nothing(folder):
    (folder / "lib.ll").chmod(0o640)
    assert irlens("rewrite", folder, "--in-place").returncode == 0
    once, again = contents(folder), irlens("rewrite", folder, "--in-place")
    assert b"ptr nest" in once["lib.ll"] and (folder / "lib.ll").stat().st_mode & 0o777 == 0o640
    assert (again.returncode, contents(folder)) == (0, once) and "nothing to do" in again.stdout


@pytest.mark.parametrize("name", ["main one.ll", 'a "quoted"\tcafé\\.ll'], ids=["space", "escapes"])
def test_a_diff_applies_with_patch(folder, tmp_path, name):
    require("patch")
    (folder / "main one.ll").rename(folder / name).write_text(MAIN.rstrip())
    before, arguments = contents(folder), ("rewrite", folder.name, "--pass", "all")
    irlens(*arguments, "-o", "out", cwd=tmp_path)
    with open(tmp_path / "change.diff", "wb") as diff:
        subprocess.run([IRLENS, *arguments, "--diff"], cwd=tmp_path, stdout=diff, check=True)
    assert contents(folder) == before
    subprocess.run(["patch", "-p0", "--batch", "-i", "change.diff"], cwd=tmp_path, check=True)
    assert contents(folder) == contents(tmp_path / "out") != before


def test_every_pass_is_reported_and_the_result_runs(tmp_path):
    result = irlens("rewrite", PROGRAMS / "captures/stub/x86_64.ll", "--pass", "all", "-o", tmp_path)
    for words in ("stubless:", "constants:", "heap cells dropped", "calls made direct", "envs dropped", "env bytes"):
        assert words in result.stdout
    assert run_ir([tmp_path / "x86_64.ll"]) == (PROGRAMS / "captures/expected.txt").read_text()


@pytest.mark.parametrize(
    ("options", "status", "shown"),
    [
        ((), 1, "Pass --target TRIPLE"),
        (("--target", "arm64-apple-macos"), 0, "ptr swiftself"),
        (("--transport", "nest"), 0, "ptr nest"),
        (("--target", "wasm32-wasi", "--transport", "nest"), 1, "Use the `explicit` transport"),
    ],
    ids=["nothing", "target", "transport", "impossible"],
)
def test_with_no_triple_the_transport_must_be_given(tmp_path, options, status, shown):
    (tmp_path / "lib.ll").write_text(module(ADDERS, triple=""))
    result = irlens("rewrite", tmp_path / "lib.ll", "--diff", *options)
    assert result.returncode == status and shown in (result.stderr if status else result.stdout)


def test_the_target_option_overrides_the_config(tmp_path):
    (tmp_path / "irlens.toml").write_text('target = "x86_64-unknown-linux-gnu"')
    (tmp_path / "lib.ll").write_text(module(ADDERS, triple=""))
    assert "ptr nest" in irlens("rewrite", tmp_path, "--diff").stdout
    assert "ptr swiftself" in irlens("rewrite", tmp_path, "--diff", "--target", "arm64-apple-macos").stdout


def test_every_pass_can_be_named():
    assert set(PASSES) == {"stubless", *IMPROVING, "all"}


@pytest.mark.parametrize(
    ("added", "reason"),
    [
        ("@main.bare = global ptr @__llgo_stub.main.inc", "outside a funcval"),
        ("define i64 @main.bad() { ret i64 %missing }", "the input is not valid"),
    ],
    ids=["unproved", "invalid"],
)
def test_a_refusal_gives_the_line_and_writes_no_module(folder, added, reason):
    (folder / "lib.ll").write_text(LIBRARY + added + "\n")
    before, result = contents(folder), irlens("rewrite", folder, "--in-place", "--pass", "all")
    assert (result.returncode, result.stdout, contents(folder)) == (1, "", before)
    for words in (f"lib.ll:{LIBRARY.count(chr(10)) + 1}:", reason, added, "Nothing was written."):
        assert words in result.stderr


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (("missing.ll", "--diff"), "missing.ll"),
        (("lib.ll",), "required"),
        (("lib.ll", "-o", "."), "would overwrite the input"),
        (("lib.ll", "-o", "main one.ll"), "cannot write"),
        (("lib.ll", "--diff", "--target", "wasm32-wasi"), "not for --target"),
    ],
    ids=["no file", "no output", "onto the input", "into a file", "other target"],
)
def test_a_usage_error_exits_with_2(folder, arguments, complaint):
    before, result = contents(folder), irlens("rewrite", *arguments, cwd=folder)
    assert (result.returncode, contents(folder)) == (2, before) and complaint in result.stderr


@pytest.mark.parametrize("first", ["lib.ll", "new.ll"])
def test_a_failed_write_puts_back_the_files_before_it(folder, monkeypatch, first):
    before, replace = contents(folder), os.replace

    def failing(source, target):
        if target.name == "main one.ll":
            raise PermissionError(13, "Permission denied", str(target))
        replace(source, target)

    monkeypatch.setattr(os, "replace", failing)
    with pytest.raises(InputError, match="no file was changed"):
        write_all({folder / first: b"new", folder / "main one.ll": b"new"})
    assert contents(folder) == before


def test_a_file_that_is_saved_during_the_rewrite_stops_it(folder, monkeypatch):
    def saving_first(*arguments):
        (folder / "main one.ll").write_text("; saved\n")
        write_all(*arguments)

    expected = {**contents(folder), "main one.ll": b"; saved\n"}
    monkeypatch.setattr(rewrite, "write_all", saving_first)
    with pytest.raises(InputError, match="changed during the rewrite"):
        rewrite.run(_parser().parse_args(["rewrite", str(folder), "--in-place"]))
    assert contents(folder) == expected
