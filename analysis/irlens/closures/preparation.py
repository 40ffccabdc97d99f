"""Summarises modules ahead of analysis."""

from collections.abc import Callable, Sequence

from irlens.closures.index import Checkpoint, carry_on, index_of
from irlens.syntax.module import Module

# Told how many of how many modules are done.
Progress = Callable[[int, int], None]


def prepare(modules: Sequence[Module], progress: Progress, checkpoint: Checkpoint = carry_on) -> None:
    for done, module in enumerate(modules):
        progress(done, len(modules))
        index_of(module, checkpoint)
