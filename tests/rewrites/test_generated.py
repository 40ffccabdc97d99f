"""Random closure programs print the same after each pass, in any order and on any transport."""

import os
import random

import pytest

from irlens.rewrites.pipeline import IMPROVING
from support.generator import Generator
from support.ir import rewrite
from support.running import run_ir


@pytest.mark.parametrize("seed", range(int(os.environ.get("IRLENS_SEEDS", 12))))
def test_every_pass_keeps_the_output(seed):
    original = text = Generator(seed).text
    printed, chance = run_ir([text]), random.Random(seed)
    transport = ("nest", "swiftself", "explicit")[seed % 3]
    for name in chance.sample(["stubless", *IMPROVING], 1 + len(IMPROVING)):
        [text] = rewrite(text, passes=[name], transport=transport, closed=seed % 2 == 0)
        assert run_ir([text]) == printed, name
    [text] = rewrite(original, passes=["all"], transport=transport, closed=seed % 2 == 0)
    assert text.count("AllocZ") < original.count("AllocZ")
    assert run_ir([text], "O2") == printed
    assert rewrite(text, passes=["all"], transport=transport, closed=seed % 2 == 0) == [text]
