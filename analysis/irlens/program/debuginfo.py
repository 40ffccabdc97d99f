"""What debug info says about the source: where an instruction came from, and what a variable is called."""

import posixpath
import re
from bisect import bisect_left
from typing import NamedTuple

from irlens.limits import MAX_NESTING
from irlens.program.metadata import NO_NODE, Node, follow, read_node
from irlens.syntax.code import Code, Statement
from irlens.syntax.lexer import GAP
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens.syntax.shapes import Value

_WRITTEN_IN_PLACE = re.compile(rf"!dbg{GAP}(?=!DI)").search
_IS_ABSOLUTE = re.compile(r"[/\\]|[A-Za-z]:[/\\]").match
# LLGo describes an aggregate through a copy: an alloca, a store and a load come before the record.
_COPY_LENGTH = 3


class SourceLocation(NamedTuple):
    """`path` is as the compiler saw it. Lines and columns count from 1, and 0 is unknown."""

    path: str
    line: int
    column: int
    function: str


def _enclosing(module: Module, node: Node) -> list[Node]:
    """A node and the scopes around it, up to its function."""
    scopes = [node]
    while scopes[-1].kind not in ("", "DISubprogram") and len(scopes) < MAX_NESTING:
        scopes.append(follow(module, scopes[-1], "scope"))
    return scopes


def location_of(module: Module, node: Node) -> SourceLocation | None:
    """The place in the source that a location, function, variable, type or file node names."""
    if node.kind == "DIGlobalVariableExpression":
        node = follow(module, node, "var")
    scopes = _enclosing(module, node)
    files = (scope if scope.kind == "DIFile" else follow(module, scope, "file") for scope in scopes)
    file = next((one for one in files if one.text("filename")), None)
    if file is None:
        return None
    name = file.text("filename")
    path = name if _IS_ABSOLUTE(name) else posixpath.join(file.text("directory"), name)
    return SourceLocation(path, node.number("line"), node.number("column"), scopes[-1].text("name"))


def inlining_chain(module: Module, node: Node) -> list[SourceLocation]:
    """A node's location, and then each call that it was inlined into."""
    chain: list[SourceLocation] = []
    while len(chain) < MAX_NESTING and (location := location_of(module, node)):
        chain.append(location)
        node = follow(module, node, "inlinedAt")
    return chain


def debug_node(module: Module, code: Code, statement: Statement) -> Node:
    """The node in a statement's `!dbg`, or a debug record's location."""
    shape = statement.shape
    if shape.debug >= 0:
        return read_node(module, "!" + statement.names[shape.debug])
    if shape.opcode == "debug":
        return read_node(module, code.source(statement, shape.operands[-1]))
    found = shape.metadata_at < shape.end and _WRITTEN_IN_PLACE(code.source(statement))
    return read_node(module, found.string[found.end() :]) if found else NO_NODE


class _Record(NamedTuple):
    """A debug record or intrinsic call. `position` is the index of the instruction that it stands before."""

    statement: Statement
    position: int
    # The operand that it describes, and whether that is the variable's address and not its value.
    described: str
    is_address: bool
    variable: str


def _identity(code: Code, statement: Statement, value: Value) -> str:
    name = statement.local_name(value)
    return "%" + name if name else "".join(code.source(statement, value).split())


def _records(item: Item) -> list[_Record]:
    if _Record not in item.memo:
        code, found = item.code, []
        starts = [one.at + one.shape.start for one in code.instructions]
        calls = [one for one in code.instructions if one.callee.startswith("llvm.dbg.")]
        for statement in (*code.records, *calls):
            operands = statement.shape.operands
            kind = statement.callee or "".join(statement.shape.flags)
            subject = 4 if kind.endswith("assign") else 0
            if len(operands) > max(subject, 2) and operands[subject].parts:
                indirect = "DW_OP_deref" in code.source(statement, operands[2])
                found.append(
                    _Record(
                        statement,
                        bisect_left(starts, statement.at + statement.shape.start),
                        _identity(code, statement, operands[subject].parts[0]),
                        indirect or not kind.endswith("value"),
                        code.source(statement, operands[1]),
                    )
                )
        item.memo[_Record] = found
    records: list[_Record] = item.memo[_Record]
    return records


def _stores_into(code: Code, local: str) -> list[Statement]:
    return [one for one, _ in code.uses.get(local, ()) if one.opcode == "store" and one.operand(1) == local]


def _value_in(code: Code, record: _Record) -> str:
    """The value that a record gives its variable, directly or through a copy that is written once."""
    if not record.is_address:
        return record.described
    stores = _stores_into(code, record.described[1:])
    return _identity(code, stores[0], stores[0].shape.operands[0]) if len(stores) == 1 else ""


def _record_beside(module: Module, item: Item, store: Statement) -> _Record | None:
    """The record of the value that a store writes: one at the same source location, or else a neighbour."""
    code = item.code
    stored, location = _identity(code, store, store.shape.operands[0]), debug_node(module, code, store)
    ranked = []
    for record in _records(item):
        if _value_in(code, record) == stored:
            elsewhere = debug_node(module, code, record.statement) != location
            distance = record.position - store.index - 1
            if not elsewhere or 0 <= distance <= _COPY_LENGTH or store.operand(0) in code.parameters:
                ranked.append(((elsewhere, abs(distance)), record))
    return min(ranked, key=lambda pair: pair[0])[1] if ranked else None


def _name(module: Module, record: _Record | None) -> str:
    return read_node(module, record.variable).text("name") if record else ""


def variable_name(module: Module, item: Item, local: str) -> str:
    """The source name of the variable whose storage is the pointer `%local`, or ''."""
    records = _records(item)
    own = next((one for one in records if one.is_address and one.described == "%" + local), None)
    stores = _stores_into(item.code, local) if records and not own else []
    return _name(module, own or next(filter(None, (_record_beside(module, item, one) for one in stores)), None))


def described_variables(module: Module, item: Item) -> dict[str, str]:
    """For each local value that a record names as a variable's value or address, that variable's name."""
    locals_ = (record for record in reversed(_records(item)) if record.described.startswith("%"))
    return {record.described[1:]: name for record in locals_ if (name := _name(module, record))}
