"""Files that cannot be read or written."""

import os
import signal
import subprocess

import pytest

from irlens_server.cli.writing import write_all
from support.tools import IRLENS, ROOT, irlens

EXAMPLE = ROOT / "examples/captures.ll"


@pytest.mark.parametrize("name", ["missing.ll", "binary.ll", "loop.ll", "long" * 100], ids=lambda name: name[:10])
def test_a_file_that_cannot_be_read_is_named(tmp_path, name):
    (tmp_path / "binary.ll").write_bytes(b"\x7fELF\0")
    (tmp_path / "loop.ll").symlink_to("loop.ll")
    result = irlens("explain", tmp_path / name)
    assert (result.returncode, name in result.stderr) == (2, True)


@pytest.mark.parametrize(
    ("command", "text", "line"),
    [
        ("explain", "define void @f() {\n  ret void\n", 1),
        ("explain", "define void @f() {\n  store i8 0,\n  ret void\n}\n@g = global i8 0\n", 2),
        ("graph", "hello world\n", 1),
        ("table", "@a = global i8 0\n@b = global [2 x i8] [i8 0,", 2),
    ],
)
def test_commands_that_do_not_verify_warn_of_what_they_cannot_read(tmp_path, command, text, line):
    (tmp_path / "a.ll").write_text(text)
    assert f"a.ll:{line}:" in irlens(command, tmp_path / "a.ll").stderr


def test_a_whole_module_gets_no_warning(tmp_path):
    (tmp_path / "a.ll").write_text("\ufeff/* a */\n" + EXAMPLE.read_text(), encoding="utf-8")
    assert irlens("explain", tmp_path / "a.ll").stderr == ""


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_under_the_output_gets_a_message():
    with open("/dev/full", "w") as full:
        result = subprocess.run([IRLENS, "explain", EXAMPLE], stdout=full, stderr=subprocess.PIPE, text=True)
    assert (result.returncode, result.stderr) == (2, "irlens: [Errno 28] No space left on device\n")


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_write_leaves_the_folder_as_it_was(tmp_path, number):
    (file := tmp_path / "a.ll").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_all({file: b"new"}, lambda: signal.raise_signal(number))
    assert (list(tmp_path.iterdir()), file.read_text()) == ([file], "old")
