"""The call, entry or variable that a cursor is on."""

from typing import NamedTuple

from irlens.closures import llgo
from irlens.closures.analysis import Analysis
from irlens.closures.calls import Record
from irlens.closures.captures import Variable, captures_of
from irlens.closures.describe import unit_of
from irlens.closures.entries import Entry
from irlens.closures.index import summary_of
from irlens.program.program import Symbol
from irlens.syntax.code import Statement
from irlens_server.server import Cursor, Server


class Subject(NamedTuple):
    """`made` is the entry of a funcval that is put together at the cursor, and `named` the function under it."""

    analysis: Analysis
    function: Symbol
    record: Record | None = None
    named: Entry | None = None
    made: Entry | None = None
    variable: Variable | None = None


def _focus(cursor: Cursor) -> list[Statement]:
    """The instruction under the cursor, and the one that defines the value under it."""
    code, mention = cursor.item.code, cursor.mention
    defining = code.definitions.get(mention.name) if mention and mention.role == "local" else None
    return [one for one in (code.instruction_at(cursor.offset), defining) if one]


def _may_matter(cursor: Cursor) -> bool:
    """Whether the function's own summary leaves room for a subject, so that other hovers need not wait for flow."""
    if cursor.item.is_function and cursor.module.is_duplicate(cursor.item):
        return False
    mention = cursor.mention
    if mention and mention.role in ("global", "global-definition"):
        item = cursor.module.find("@", mention.name)
        if (
            item
            and item.is_function
            and (llgo.is_llgo(cursor.module) or summary_of(item, cursor.module).facts.signature.hidden)
        ):
            return True
    if cursor.item.kind != "define":
        return False
    facts = summary_of(cursor.item, cursor.module).facts
    is_entry = facts.signature.hidden or llgo.is_unnameable(cursor.item.name)
    has_dynamic_calls = any(not call.callee for call in facts.calls)
    return bool(is_entry or facts.pairs or (has_dynamic_calls and any(map(_could_be_in_a_call, _focus(cursor)))))


def _could_be_in_a_call(one: Statement) -> bool:
    return (one.shape.callee is not None and not one.callee) or one.opcode in ("extractvalue", "phi", "br", "icmp")


def _record(analysis: Analysis, function: Symbol, instruction: Statement) -> Record | None:
    """The extracts, barrier, branch and phi of a call all stand for it."""
    if not _could_be_in_a_call(instruction):
        return None
    if record := analysis.record_at(function, instruction):
        return record
    for record in analysis.records_in(function):
        unit = unit_of(analysis, record)
        names = {unit.code, unit.env} if record.kind == "funcval" else set()
        parts = [one for one in (*unit.barriers, unit.branch) if one]
        names |= {unit.branch.operand(0)} if unit.branch else set()
        merges = unit.plain_edge and instruction.opcode == "phi" and instruction.refers_to(unit.call.result)
        if (
            merges
            or instruction.index in [one.index for one in parts]
            or (instruction.result and instruction.result in names)
        ):
            return record
    return None


def _variable(cursor: Cursor, focus: list[Statement]) -> Variable | None:
    at = {one.index for one in focus}
    for variable in captures_of(cursor.module).seen_from(cursor.item):
        usage = variable.usage
        parts = [one.statement for one in usage.arrivals if one.item is cursor.item]
        parts += [
            part
            for one in usage.captures
            if one.item is cursor.item
            for part in (one.slot.access, one.slot.address)
            if part
        ]
        parts += variable.cells if variable.item is cursor.item else ()
        if at.intersection(part.index for part in parts):
            return variable
    return None


async def subject_at(server: Server, cursor: Cursor) -> Subject | None:
    if not _may_matter(cursor):
        return None
    analysis, mention = await server.scheduler.analysis_for_hover(cursor.module, cursor.item), cursor.mention
    number = analysis.program.number_of(cursor.module)
    subject = Subject(analysis, Symbol(number, cursor.item.name))
    if mention and mention.role in ("global", "global-definition"):
        subject = subject._replace(named=analysis.entry(number, mention.name))
    if cursor.item.kind != "define":
        return subject
    focus, summary = _focus(cursor), summary_of(cursor.item, cursor.module)
    header = cursor.item.code
    if (
        mention
        and mention.role == "definition"
        and not focus
        and header.parameters[summary.facts.signature.env_index :][:1] == [mention.name]
    ):
        entry = analysis.entry(*subject.function)
        subject = subject._replace(named=entry if entry and entry.takes_env else None)
    pairs = (
        pair
        for one in focus
        for pair in summary.facts.pairs
        if summary.origins[pair.site] == one.index and not pair.loose
    )
    made = next(filter(None, (analysis.entry(number, pair.entry) for pair in pairs)), None)
    record = _record(analysis, subject.function, focus[0]) if focus and not subject.named else None
    return subject._replace(record=record, made=made, variable=None if record else _variable(cursor, focus))
