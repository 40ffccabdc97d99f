"""Lets a shared variable's cell be the env of each closure that captures nothing else.

    %env = call ptr @AllocU(i64 8)
    store ptr %n, ptr %env                 becomes   { ptr @"f$1", ptr %n }
    { ptr @"f$1", ptr %env }

A cell is never null, so the entry keeps its env, and uses it where it used to load the cell's address.
"""

from irlens.closures.analysis import Analysis
from irlens.closures.captures import Variable
from irlens.closures.cells import Capture
from irlens.closures.envs import read_env
from irlens.rewrites import env_proofs, stubless
from irlens.rewrites.function_patch import local
from irlens.rewrites.reshape import Reshaper

NAME = "cell-as-env"
TITLE = "Use the shared variable's cell as the env"


def _sole_captures(variable: Variable) -> list[Capture]:
    return [capture for capture in variable.usage.captures if len(capture.creation.slots) == 1]


def objection(analysis: Analysis, number: int, variable: Variable) -> str:
    if variable.kind != "by-reference":
        return f"it is {variable.kind}, so it needs no cell"
    if variable.usage.exposures:
        # Flow counts on an env being read by its entry alone.
        return "its address goes to code that is not one of its closures"
    if not _sole_captures(variable):
        return "each closure that captures it captures something else too"
    if reason := env_proofs.first_objection(analysis, number, variable):
        return reason
    # Afterwards nothing would show the stubless rewrite that the env is never null.
    return "the program is not stubless yet" if stubless.applies(analysis) else ""


def apply(reshaper: Reshaper, variable: Variable) -> None:
    for capture in _sole_captures(variable):
        creator, allocation, slot = reshaper.function(capture.item), capture.creation.allocation, capture.slot
        for statement in filter(None, (slot.access, slot.address, allocation)):
            creator.delete(statement)
        creator.substitute(allocation.result, local(slot.access.operand(0)))
        body = reshaper.body(capture)
        reading = read_env(body.code, reshaper.captures.layout)
        for load in reading.records:
            body.delete(load)
            body.substitute(load.result, "undef")
        for read in reading.slots:
            body.delete(read.access)
            body.substitute(read.access.result, local(body.env))
        reshaper.patch.done["envs dropped"] += 1
