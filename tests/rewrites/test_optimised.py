"""Input that has been through LLVM's optimiser runs right after a rewrite, or is refused."""

import subprocess

import pytest

from irlens.rewrites.refusal import Refusal
from support.ir import rewrite
from support.running import PROGRAMS, run_ir
from support.tools import require


@pytest.mark.parametrize("pipeline", ["sroa,instcombine<no-verify-fixpoint>", "default<O2>"], ids=["sroa", "O2"])
@pytest.mark.parametrize("variant", ["x86_64", "wasm32"])
@pytest.mark.parametrize("name", ["captures", "classify", "deferred", "goroutines", "stored"])
def test_optimised_input_runs_right_or_is_refused(name, variant, pipeline):
    require("opt-19")
    command = ["opt-19", "-S", f"-passes={pipeline}", PROGRAMS / name / f"stub/{variant}.ll"]
    optimised = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    try:
        [text] = rewrite(optimised, passes=["all"])
    except Refusal as refusal:
        assert "before it is optimised" in refusal.obstacles[0].remedy
    else:
        assert "__llgo_stub" not in text
        assert run_ir([text]) == (PROGRAMS / name / "expected.txt").read_text()
