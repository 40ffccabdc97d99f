"""Lays a module out as LLVM prints it. Only the white space between tokens ever changes.

Comments, blank lines, and the line breaks that an author put inside a statement are kept.
"""

import re
from collections.abc import Iterator
from os.path import commonprefix

from irlens.editing.numbering import COMMENT_COLUMN, PREDECESSORS
from irlens.syntax.code import Code
from irlens.syntax.lexer import COMMENT, without_block_comments
from irlens.syntax.module import Edit, Module
from irlens.syntax.outline import Item

# A gap, and the token after it. The last token is empty.
_GAP_AND_TOKEN = re.compile(
    rf'((?:[\s\ufeff]|{COMMENT})*+)([%@!$c]?"[^"\r\n]*"?:?|[%@!#^]?[-+\w$.\\]++:?|.|)', re.ASCII
)
_TRAILING_BLANKS = re.compile(rf"({COMMENT})|[ \t]+(?=[\r\n])")
_OPEN_STRING = re.compile(rf'(?:[^";/]++|"[^"\r\n]*+"|{COMMENT}|/)*+"').match
# LLVM writes these without a space after the comma.
_TIGHT_LISTS = ("allocsize", "vscale_range")
_SETTINGS = ("source_filename", "triple", "datalayout")
_CONTINUATIONS = {
    "invoke": ("to",),
    "callbr": ("to",),
    "landingpad": ("cleanup", "catch", "filter"),
}
_CONTINUATION_INDENT = 10


def _line_starts(code: Code) -> dict[int, int]:
    """The indentation of each token that begins a line, by its offset."""
    indents = {code.span(block.label).start: 0 for block in code.blocks if block.label}
    closed_at = code.span(code.closing).start if code.closing else 0
    for one in (*code.instructions, *code.records):
        start, end = code.span(one)
        indents[start] = 4 if one.opcode == "debug" else 2 * (start < closed_at)
        if one.opcode == "switch":
            indents |= {code.span(one, case, typed=True).start: 4 for case in one.shape.operands[1:]}
            indents[code.offset(one, one.shape.close_at)] = 2
        elif one.opcode in _CONTINUATIONS:
            words = _outermost(code.text, start, end)
            indents |= {at: _CONTINUATION_INDENT for at, word in words if word in _CONTINUATIONS[one.opcode]}
    return indents | ({closed_at: 0} if closed_at else {})


def _outermost(text: str, start: int, end: int) -> Iterator[tuple[int, str]]:
    """The tokens outside parentheses, with their offsets."""
    depth = 0
    for found in _GAP_AND_TOKEN.finditer(text, start, end):
        depth += (found[2] == "(") - (found[2] == ")")
        if not depth:
            yield found.start(2), found[2]


def _incoming_values(code: Code) -> set[int]:
    """The offset of the value in each of a phi's pairs, whose brackets are padded."""
    return {
        code.span(one, value).start for one in code.instructions if one.opcode == "phi" for value in one.shape.operands
    }


def _argument_lists(code: Code) -> set[int]:
    return {code.offset(one, one.shape.open_at) for one in code.statements() if one.shape.open_at}


def _ends_in_a_comment(gap: str) -> bool:
    return ";" in without_block_comments(gap).rpartition("\n")[2]


def _on_new_line(gap: str, indent: int, newline: str) -> str:
    kept = gap.rstrip(" \t")
    if not kept.endswith(("\n", "\r")):
        kept = (gap if _ends_in_a_comment(gap) else kept) + newline
    return kept + " " * indent


def _within_line(gap: str, before: str, token: str, inside: str) -> str:
    """`inside` is " " or "" for the padding of the innermost bracket, or the keyword that owns it."""
    if before in "([{<" or token in ")]}>":
        return " " if inside == " " and before + token not in ("{}", "[]") else ""
    if token in ",*":
        return ""
    if before == ",":
        return "" if inside in _TIGHT_LISTS else " "
    if token[0] in "%@" or (token == "=" and (before[0] in "%@!$#^" or before in _SETTINGS)):
        return " "
    return " " if gap else ""


def _item_edits(item: Item, newline: str) -> Iterator[Edit]:
    code = item.code
    indents, pairs, lists = _line_starts(code), _incoming_values(code), _argument_lists(code)
    labels = {code.span(block.label).end for block in code.blocks if block.label}
    body = code.span(code.header).end - 1 if item.kind == "define" else -1
    brackets, before, last_gap = [""], "", ""
    for found in _GAP_AND_TOKEN.finditer(item.text):
        gap, token = found.groups()
        start, at = found.span(1)
        if not (token or before):
            # Only comments stand before the first item, which loses its indentation here.
            if not _ends_in_a_comment(gap) and gap.endswith((" ", "\t")):
                yield Edit(len(gap.rstrip(" \t")), at, "")
            break
        wanted = gap
        if before == "[" and (at in pairs or token[:1] == '"'):
            brackets[-1] = " "
        if not gap.strip(" \t"):
            if at in lists:
                wanted = ""
            elif at == body or (before == "=" and last_gap):
                wanted = " "
            elif before and token:
                wanted = _within_line(gap, before, token, brackets[-1])
        else:
            wanted = _TRAILING_BLANKS.sub(r"\1", gap)
            if start in labels and PREDECESSORS.match(comment := wanted.lstrip(" \t")):
                wanted = " " * max(COMMENT_COLUMN - len(before), 1) + comment
        if at in indents or not token:
            wanted = _on_new_line(wanted, indents.get(at, 0), newline)
        if wanted != gap:
            same = len(commonprefix([gap, wanted]))  # noqa: RUF071
            yield Edit(start + same, at, wanted[same:])
        if not token:
            break
        if token in "([{<":
            brackets.append(before if token == "(" else " " * (token == "{" and before != "!"))
        elif token in ")]}>" and len(brackets) > 1:
            brackets.pop()
        before, last_gap = token, wanted


def format_edits(module: Module, start: int, end: int) -> list[Edit]:
    """The edits between two offsets. An item with a syntax error is left alone."""
    edits = []
    for index in range(module.index_at(start), module.index_at(end) + 1):
        item, base = module.items[index], module.starts[index]
        if _OPEN_STRING(item.text):
            # It may run on over any number of lines, whose white space is then data.
            break
        if item.code.is_complete:
            edits += [Edit(base + left, base + right, text) for left, right, text in _item_edits(item, module.newline)]
    return [edit for edit in edits if start <= edit.end <= end]
