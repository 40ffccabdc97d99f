"""Edits within one call or header: its callee, and its env."""

from string import whitespace

from irlens.syntax import types
from irlens.syntax.code import Code, Statement
from irlens.syntax.lexer import COMMENT_SIGILS, split
from irlens.syntax.module import Edit, apply_edits


def with_callee(code: Code, call: Statement, callee: str) -> list[Edit]:
    return [Edit(*code.span(call, call.shape.callee), callee)]


def with_mark(code: Code, statement: Statement, attribute: str) -> list[Edit]:
    at = code.offset(statement, statement.shape.operands[statement.shape.signature.env_index].type_end)
    return [Edit(at, at, " " + attribute)]


def without_env(code: Code, statement: Statement) -> list[Edit]:
    shape = statement.shape
    values, at = shape.operands, shape.signature.env_index
    start, end = values[at].start, values[at].end
    if at + 1 < len(values):
        end = values[at + 1].start
    elif at:
        start = values[at - 1].end
    text = ""
    if len(values) == 1 and shape.signature.variadic and not shape.callee:
        end, text = shape.close_at, "..."
    edits = [Edit(code.offset(statement, start), code.offset(statement, end), text)]
    if shape.callee:
        start, end = code.offset(statement, shape.type_at), code.offset(statement, shape.callee.at)
        if shape.signature.variadic or split(code.text[start:end])[0].rstrip(COMMENT_SIGILS + whitespace).endswith(")"):
            left = shape.signature.without_env()
            stated = types.function(shape.type, tuple(one.type for one in left.parameters[: left.fixed]), left.variadic)
            edits.append(Edit(start, end, f"{stated} "))
    return edits


def copied(code: Code, statement: Statement, edits: list[Edit]) -> str:
    """A statement's text from its opcode on, with some edits made."""
    start, end = code.offset(statement, statement.shape.opcode_at), code.span(statement).end
    return apply_edits(code.text[start:end], [Edit(edit.start - start, edit.end - start, edit.text) for edit in edits])


def returns_result(end: Statement, call: Statement) -> bool:
    """Whether an instruction returns just what a call does, which may be nothing."""
    return end.opcode == "ret" and end.operand(0) == call.result and len(end.shape.operands) == bool(call.result)
