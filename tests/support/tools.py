"""Runs the command line and outside tools."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
IRLENS = str(Path(sys.executable).with_name("irlens"))


def require(*programs):
    """Skips on a machine without a tool. In CI every tool must be there."""
    missing = [program for program in programs if not shutil.which(program)]
    if missing and os.environ.get("CI"):
        pytest.fail(f"CI must install {', '.join(missing)}")
    if missing:
        pytest.skip(f"needs {', '.join(missing)}")


def irlens(*arguments, **options):
    result = subprocess.run(
        [IRLENS, *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
        errors="replace",
        timeout=120,
        **options,
    )
    assert "Traceback" not in result.stderr, result.stderr
    return result
