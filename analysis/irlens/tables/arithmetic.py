"""The constant offsets from symbols that a function or a global spells out."""

from collections.abc import Iterator
from typing import NamedTuple

from irlens.closures.evaluation import Evaluator
from irlens.closures.initialisers import symbol_in
from irlens.program.cfg import dominators_first
from irlens.program.layout import layout_of
from irlens.syntax.code import Statement
from irlens.syntax.keywords import CASTS
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import Item
from irlens.syntax.shapes import Value

_STEPS = ("getelementptr", "add", "sub")


class Offset(NamedTuple):
    """An instruction or a constant whose value is the address of `name` plus `distance`."""

    place: Place
    statement: Statement
    name: str
    distance: int


def _is_exact(value: Value) -> bool:
    """Whether a constant is one symbol with casts and constant steps, and so not a difference of two."""
    if value.kind != "expression":
        return value.kind == "global"
    steps = all(part.number is not None for part in value.parts[1:])
    return (value.word in _STEPS or value.word in CASTS) and steps and _is_exact(value.parts[0])


def _outermost(value: Value) -> Iterator[Value]:
    if value.kind == "expression" and _is_exact(value):
        yield value
    elif value.kind == "aggregate":
        for part in value.parts:
            yield from _outermost(part)


def offsets_in(module: Module, item: Item) -> Iterator[Offset]:
    code, layout = item.code, layout_of(module)
    for statement in code.statements():
        for operand in filter(None, (statement.shape.callee, *statement.shape.operands)):
            for value in _outermost(operand):
                if (found := symbol_in(value, layout)) and found[1]:
                    place = Place(module, item, *code.span(statement, value))
                    yield Offset(place, statement, statement.names[found[0]], found[1])
    evaluator, stepped = Evaluator(code, layout), []
    for block in dominators_first(code):
        for one in code.instructions[block.first : block.end]:
            method, needs = evaluator.plan(one.shape) if one.opcode in _STEPS or one.opcode in CASTS else (None, None)
            if method:
                method(evaluator, one, needs)
                stepped += [one] * (one.opcode in _STEPS)
    names = {term[0]: name for name, term in evaluator.addresses.items()}
    for one in stepped:
        for node, distance, stride in evaluator.values.get(one.result, ()):
            if node in names and distance and not stride:
                yield Offset(Place.of(module, item, one), one, names[node], distance)


def spelled(name: str, distance: int) -> str:
    return f"{name} {'-' if distance < 0 else '+'} {abs(distance)}"
