"""A one-line fault in a correct program is reported, or else the program still runs as it did."""

import pytest

from checks.harness import alarms, require_valid
from checks.mutation import mutants
from support.running import PROGRAMS, execute

VARIANTS = ("stub/x86_64.ll", "stubless/x86_64.ll", "stub/x86_64-lowered.ll", "stub/wasm32.ll")
FILES = [file for variant in VARIANTS for file in sorted(PROGRAMS.glob(f"*/{variant}"))]


def is_valid(text):
    try:
        require_valid(text)
    except RuntimeError:
        return False
    return True


def misbehaves(text, expected):
    runs = (execute([text], level) for level in ("O0", "O2"))
    return any(run.returncode or run.stdout != expected for run in runs)


@pytest.mark.parametrize("file", FILES, ids=lambda file: "/".join(file.parts[-3:]))
def test_every_mutant_that_misbehaves_is_reported(file):
    expected = (file.parents[1] / "expected.txt").read_text()
    valid = [mutant for mutant in mutants(file.read_text()) if is_valid(mutant.text)]
    quiet = [mutant for mutant in valid if not alarms(mutant.text)]
    assert len(quiet) < len(valid)
    assert [(one.kind, one.line) for one in quiet if misbehaves(one.text, expected)] == []
