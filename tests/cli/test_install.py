"""irlens as users get it: built into a wheel, and run from outside the checkout."""

import shutil
import subprocess
import sys
import sysconfig
import venv

from support.tools import ROOT


def test_a_wheel_works_outside_the_checkout(tmp_path):
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, check=True)
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    install = ["install", "--quiet", "--no-index", "--no-deps", *tmp_path.glob("*.whl")]
    subprocess.run([sys.executable, "-m", "pip", "--python", python, *install], check=True)
    # The dependencies are borrowed. A folder named in a .pth file does not bring its own .pth files, so the checkout stays out.
    [packages] = tmp_path.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    shutil.copy(ROOT / "examples/captures.ll", tmp_path)

    def output(*command):
        return subprocess.run(command, cwd=tmp_path, check=True, capture_output=True, text=True).stdout

    assert str(packages) in output(python, "-c", "import irlens_server.serve as serve; print(serve.__file__)")
    assert "funcval calls converted 15" in output(python.with_name("irlens"), "rewrite", "captures.ll", "-o", "out")
    assert output(python.with_name("irlens"), "graph", "out", "--format", "html").startswith("<!doctype html>")
