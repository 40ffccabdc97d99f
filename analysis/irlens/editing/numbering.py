"""Renames a function's values and blocks, and keeps the numbered ones consecutive."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from irlens.syntax.code import Code, Mention
from irlens.syntax.lexer import NAME, canonical, is_numbered, spell
from irlens.syntax.module import Edit
from irlens.syntax.outline import Item

LOCAL_ROLES = ("definition", "local", "label-definition", "label")
PREDECESSORS = re.compile(r"; (?:preds = |No predecessors!)")
# LLVM prints a block's predecessors from this column.
COMMENT_COLUMN = 50

_LOCAL = re.compile(rf"%({NAME})", re.ASCII)
_ALIGNED_COMMENT = re.compile(rf": +(?={PREDECESSORS.pattern})").match


class Local(NamedTuple):
    """`kind` is parameter, block or value. `position` counts parameters, or else instructions."""

    name: str
    kind: str
    position: int
    implicit: bool

    @property
    def is_entry(self) -> bool:
        return self.kind == "block" and self.position == 0


def locals_of(code: Code) -> Iterator[Local]:
    """Everything that a function defines, in the order in which LLVM numbers it."""
    for index, (name, value) in enumerate(zip(code.parameters, code.header.shape.operands)):
        yield Local(name, "parameter", index, value.hole < 0)
    for block in code.blocks:
        yield Local(block.name, "block", block.first, block.label is None)
        for one in code.instructions[block.first : block.end]:
            if one.result:
                yield Local(one.result, "value", one.index, one.shape.result < 0)


def owners(code: Code) -> dict[str, Local]:
    """What each name stands for. An inserted unnamed value does not take over a number that is spelled out."""
    ordered = sorted(locals_of(code), key=lambda local: local.implicit)
    return {local.name: local for local in reversed(ordered)}


def repeated_names(code: Code) -> set[str]:
    """The names that are spelled out in more than one definition."""
    counts = Counter(local.name for local in locals_of(code) if not local.implicit)
    return {name for name, count in counts.items() if count > 1}


def undefined_names(code: Code) -> set[str]:
    used = {name for role, name in code.roles_and_names() if role in ("local", "label")}
    return used.difference(code.parameters, code.definitions, code.block_named)


def numbered_locals(code: Code) -> Iterator[Local]:
    return (local for local in locals_of(code) if is_numbered(local.name))


def is_consecutive(code: Code) -> bool:
    return all(local.name == str(number) for number, local in enumerate(numbered_locals(code)))


def renumbering(code: Code, leaving: Collection[str] = ()) -> dict[str, str]:
    """The new number of each value and block that is out of sequence, once those `leaving` have names.

    An implicit name follows from the text as it is now. So before adding or removing a numbered parameter,
    give an unlabelled entry block that a phi mentions its label.
    """
    if not leaving and is_consecutive(code):
        return {}
    owner = owners(code)
    numbered = [local for local in numbered_locals(code) if local.name not in leaving or owner[local.name] != local]
    return {
        local.name: str(number)
        for number, local in enumerate(numbered)
        if local.name != str(number) and owner[local.name] == local
    }


def renumber(item: Item) -> list[Edit]:
    """Edits, relative to the item, that make its numbers consecutive. No number may be spelled out twice."""
    return rename_locals(item, renumbering(item.code))


def rename_locals(item: Item, names: Mapping[str, str]) -> list[Edit]:
    """Edits, relative to the item, that give values and blocks new names, all at once."""
    if not names:
        return []
    code = item.code
    edits = [
        _spell_out(code, local, spell(names[name]))
        for name, local in owners(code).items()
        if local.implicit and not is_numbered(names.get(name, "0"))
    ]
    for mention in code.mentions:
        if mention.role == "comment":
            edits += _rename_predecessors(code.text, mention, names)
        elif mention.role == "label-definition" and mention.name in names:
            edits.append(_relabel(code.text, mention, spell(names[mention.name])))
        elif mention.role in LOCAL_ROLES and mention.name in names:
            edits.append(Edit(mention.start, mention.end, "%" + spell(names[mention.name])))
    edits += rename_addressed_blocks(code, item.name, names)
    # A label and the name of its block's first value may be inserted at one offset, in that order.
    return sorted(edits, key=lambda edit: (edit.start, edit.end, edit.text.startswith("%")))


def rename_addressed_blocks(code: Code, function: str, names: Mapping[str, str]) -> list[Edit]:
    """Edits for each `blockaddress` in some code that names one of a function's blocks."""
    return [
        Edit(block.start, block.end, "%" + spell(names[block.name]))
        for owner, block in code.addressed_blocks()
        if owner.name == function and block.name in names
    ]


def _spell_out(code: Code, local: Local, name: str) -> Edit:
    if local.kind == "parameter":
        end = code.span(code.header, code.header.shape.operands[local.position]).end
        return Edit(end, end, f" %{name}")
    if local.kind == "value":
        start = code.span(code.instructions[local.position]).start
        return Edit(start, start, f"%{name} = ")
    margin = start = code.unlabelled_start(local.position)
    while code.text[margin - 1] in " \t":
        margin -= 1
    if code.text[margin - 1] == "\n":
        return Edit(margin, margin, name + (":\r\n" if code.text[margin - 2] == "\r" else ":\n"))
    return Edit(start, start, f"{name}: ")


def _relabel(text: str, label: Mention, name: str) -> Edit:
    gap = _ALIGNED_COMMENT(text, label.end)
    if gap and gap.end() - label.start >= COMMENT_COLUMN:
        return Edit(label.start, gap.end(), f"{name}: ".ljust(COMMENT_COLUMN))
    return Edit(label.start, label.end, name)


def _rename_predecessors(text: str, comment: Mention, names: Mapping[str, str]) -> Iterator[Edit]:
    if PREDECESSORS.match(text, comment.start):
        for found in _LOCAL.finditer(text, comment.start, comment.end):
            if new := names.get(canonical(found[1])):
                yield Edit(*found.span(), "%" + spell(new))
