"""The signature of the function that is being called at a cursor."""

from typing import NamedTuple

from irlens.editing.context import context_at
from irlens.syntax.code import Span
from irlens.syntax.lexer import spell
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens.syntax.types import Type


class CallHelp(NamedTuple):
    """`parameters` are spans of `label`. `active` is past them all when the call has too many arguments."""

    label: str
    parameters: list[Span]
    active: int


def parameter_type(module: Module, callee: str, position: int) -> Type | None:
    item = module.find("@", callee)
    parameters = item.code.header.shape.signature.parameters if item else ()
    return parameters[position].type if 0 <= position < len(parameters) else None


def call_help(module: Module, item: Item, offset: int) -> CallHelp | None:
    context = context_at(item, offset)
    callee = module.find("@", context.expected.callee)
    if context.expected.argument < 0 or context.typed.startswith(";") or not callee or not callee.is_function:
        return None
    code, header = callee.code, callee.code.header
    if header.shape.error:
        return None
    signature = header.shape.signature
    listed = [" ".join(code.source(header, one, typed=True).split()) for one in header.shape.operands]
    listed += ["..."] * signature.variadic
    label, spans = f"{signature.result.type} @{spell(callee.name)}(", list[Span]()
    for text in listed:
        label += ", " * bool(spans) + text
        spans.append(Span(len(label) - len(text), len(label)))
    return CallHelp(label + ")", spans, min(context.expected.argument, len(spans) - signature.variadic))
