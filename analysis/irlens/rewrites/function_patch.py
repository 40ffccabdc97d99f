"""Edits to one function, in terms of its statements. Lines that need no change keep their bytes."""

import re
from bisect import bisect_left
from collections.abc import Iterable

from irlens.closures.envs import real_uses
from irlens.closures.idioms import is_barrier
from irlens.editing.numbering import owners
from irlens.lazy import lazy
from irlens.syntax.code import Code, Statement
from irlens.syntax.keywords import CASTS
from irlens.syntax.lexer import spell
from irlens.syntax.module import Edit, apply_edits

_PURE = CASTS | {"getelementptr", "extractvalue", "insertvalue", "icmp"}
_REST_OF_LINE = re.compile(r"[ \t]*(?:; preds = [^\r\n]*)?(\r\n?|\n)").match


def local(name: str) -> str:
    return "%" + spell(name)


def _indentation(code: Code, at: int) -> str:
    before = code.text[max(at - 200, 0) : at]
    return before[len(before.rstrip(" \t")) :]


def removal(code: Code, statement: Statement) -> Edit:
    """Takes a statement out, and its line too if nothing else is on it."""
    start, end = code.span(statement)
    line_start = start - len(_indentation(code, start))
    rest = _REST_OF_LINE(code.text, end)
    if rest and code.text[line_start - 1] in "\r\n":
        newline = rest[1]
        follows_blank_line = statement.opcode == "label" and code.text.endswith(2 * newline, 0, line_start)
        return Edit(line_start - follows_blank_line * len(newline), rest.end(), "")
    return Edit(start, end, "")


class FunctionPatch:
    def __init__(self, code: Code, newline: str) -> None:
        self.code, self.newline = code, newline
        self._edits: dict[Statement, list[Edit]] = {}
        self._inserted: list[Edit] = []
        self._gone: dict[Statement, Edit] = {}
        self._substitutes: dict[str, str] = {}
        self._maybe_dead: set[str] = set()
        # Set when a numbered value may have gone, so that the rest are out of sequence.
        self.leaves_gaps = False

    @lazy
    def _taken(self) -> set[str]:
        return set(owners(self.code))

    @property
    def env(self) -> str:
        """The name of an entry's env parameter."""
        return self.code.parameters[self.code.header.shape.signature.env_index]

    def fresh(self, stem: str) -> str:
        name, number = stem, len(self._taken)
        while name in self._taken:
            name, number = f"{stem}{number}", number + 1
        self._taken.add(name)
        return name

    def _lines(self, at: int, lines: Iterable[str]) -> str:
        """Lines to stand where an instruction does, with its indentation. Labels get none."""
        indent = _indentation(self.code, at) or " "
        first, *rest = lines
        return first + "".join(self.newline + (self.newline if line.endswith(":") else indent) + line for line in rest)

    def debug_suffix(self, statement: Statement) -> str:
        return f", !dbg !{statement.names[statement.shape.debug]}" if statement.shape.debug >= 0 else ""

    def edit(self, statement: Statement, edits: Iterable[Edit]) -> None:
        self._edits.setdefault(statement, []).extend(edits)

    def splice(self, statement: Statement, start: int, end: int, text: str) -> None:
        """`start` and `end` are offsets that the statement's shape holds."""
        self.edit(statement, [Edit(self.code.offset(statement, start), self.code.offset(statement, end), text)])

    def insert_before(self, statement: Statement, *lines: str) -> None:
        start = self.code.span(statement).start
        self._inserted.append(Edit(start, start, self._lines(start, [*lines, ""])))

    def replace(self, statement: Statement, *lines: str) -> None:
        start, end = self.code.span(statement)
        self._gone[statement] = Edit(start, end, self._lines(start, lines))

    def delete(self, statement: Statement) -> None:
        self._gone[statement] = removal(self.code, statement)
        self.leaves_gaps = True
        self.release(statement)

    def release(self, statement: Statement) -> None:
        """Lets the values that a statement used be deleted, if they are pure and end up unused."""
        self._maybe_dead.update(statement.local_name(value) for value in statement.shape.values())

    def substitute(self, name: str, text: str) -> None:
        """Has every use of a local value or block say `text`, new lines included."""
        self._substitutes[name] = text

    def _spelled_out(self) -> list[Edit]:
        """Writes out the implicit numbers that are in use, since a deletion would move them."""
        code, edits = self.code, []
        mentioned = {*code.uses, *(label for one in code.instructions for label in one.labels)}
        for block in code.blocks:
            if block.label is None and block.name in mentioned:
                start = self._gone.get(code.instructions[block.first], code.span(code.instructions[block.first])).start
                edits.append(Edit(start, start, f"{block.name}:{self.newline}  "))
        for one in code.instructions:
            if one.result in mentioned and one.shape.result < 0 and one not in self._gone:
                edits.append(Edit(code.span(one).start, code.span(one).start, f"{local(one.result)} = "))
        return edits

    def text(self) -> str:
        edits = [edit for one, own in self._edits.items() if one not in self._gone for edit in own]
        spelled = self._spelled_out() if self.leaves_gaps else []
        results = [edit for edit in spelled if edit.text.startswith("%")]
        labels = [edit for edit in spelled if not edit.text.startswith("%")]
        # What is inserted before a statement that goes with its line must land outside the deleted span.
        gone = sorted(self._gone.values())
        for edit in self._inserted:
            earlier = bisect_left(gone, edit.start, key=lambda one: one.start)
            if earlier and edit.start < (around := gone[earlier - 1]).end:
                indent = self.code.text[around.start : edit.start]
                edit = Edit(around.start, around.start, indent + edit.text.removesuffix(indent))
            labels.append(edit)
        text = apply_edits(self.code.text, [*labels, *results, *edits, *self._gone.values()])
        if self._substitutes:
            text = _substituted(Code(text), self._substitutes)
        if self._maybe_dead - {""}:
            text, self.leaves_gaps = _swept(Code(text), self._maybe_dead), True
        return text


def _substituted(code: Code, substitutes: dict[str, str]) -> str:
    spelled = {local(name): text for name, text in substitutes.items()}
    edits = []
    for mention in code.mentions:
        if mention.role in ("local", "label") and mention.name in substitutes:
            text = substitutes[mention.name]
            while text in spelled:
                text = spelled[text]
            edits.append(Edit(mention.start, mention.end, text))
    return apply_edits(code.text, edits)


def _swept(code: Code, candidates: set[str]) -> str:
    dead: set[Statement] = set()
    waiting = sorted(candidates)
    while waiting:
        one = code.definitions.get(waiting.pop())
        removable = one and one not in dead and one.shape.result >= 0 and (one.opcode in _PURE or is_barrier(one))
        if one and removable and dead.issuperset(real_uses(code, one.result)):
            dead.add(one)
            waiting += [one.local_name(value) for value in one.shape.operands]
    described = [(user, value) for one in dead for user, value in code.uses.get(one.result, ()) if user not in dead]
    edits = [removal(code, one) for one in dead] + [Edit(*code.span(*use), "undef") for use in described]
    return apply_edits(code.text, edits)
