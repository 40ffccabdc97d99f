"""Finds the top-level items without reading function bodies.

An item runs from its first token to the next item's. Nothing that starts an item can stand inside a function,
so no braces are matched, and half-typed text cannot swallow the items after it.
"""

import re
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from typing import Any

from irlens.lazy import lazy
from irlens.syntax.code import Code, Span
from irlens.syntax.keywords import LINKAGES
from irlens.syntax.lexer import COMMENT, GAP, LINE_BREAK, NAME, canonical, without_block_comments

_START = (
    rf"(?:[@$^]{NAME}|![-\w$.\\]++){GAP}=|%{NAME}{GAP}={GAP}type(?![-\w$.])|de(?:fine|clare)(?![-\w$.:])"
    rf"|attributes{GAP}#|target{GAP}(?:triple|datalayout)|source_filename{GAP}=|module{GAP}asm|uselistorder_bb\s"
)
# The first lookahead only turns most instructions away sooner.
_ON_NEW_LINE = re.compile(rf"\n(?!  %\d++ = [a-su-z]|  [bcr]|[\n;_}}])[ \t]*+(?={_START})", re.ASCII)
_STRINGS = re.compile(r'"[^"\r\n]*"')
_ANYWHERE = re.compile(rf'(?P<start>{_START})|[%@!$]?"[^"\r\n]*"?|;[^\r\n]*|[%@!]?[-\w$.]+', re.ASCII)
_STARTS = re.compile(_START, re.ASCII).match
_ENDS_BODY = re.compile(rf"[ \t]*+(?:ret|br|indirectbr|unreachable|resume|to label|\])[^=\n]*+\n\}}{GAP}\Z").match
_HEAD = re.compile(
    rf'(?P<function>de(?:fine|clare))\b(?:(?:[^@";/=:]++|"[^"\r\n]*"=?|{COMMENT})*+@(?P<called>{NAME}))?'
    rf"|(?P<sigil>[@%$!^]|attributes{GAP}#)(?P<name>{NAME}|[-\w$.\\]+)|target{GAP}(?P<target>\w+)|\w+",
    re.ASCII,
).match
_LINKAGE = re.compile(rf"(?:de(?:fine|clare)|@{NAME}{GAP}=){GAP}(\w*)", re.ASCII).match
_KINDS = {"@": "global", "%": "type", "$": "comdat", "!": "metadata", "^": "summary", "#": "attributes"}
SIGIL_OF = {kind: sigil for sigil, kind in _KINDS.items()} | {"define": "@", "declare": "@"}


class Item:
    """A top-level item with the comments after it. It never changes, and knows nothing of its position.

    `kind` is define, declare, global (aliases too), type, comdat, metadata, attributes, summary, triple,
    datalayout or other. Analyses keep what they derive from one item in `memo`.
    """

    def __init__(self, text: str) -> None:
        self.text = text

    # Opening a module reads no item's head, since most requests need few of them.
    @lazy
    def kind(self) -> str:
        head = _HEAD(self.text)
        function, called, sigil, name, target = head.groups() if head else ("",) * 5
        vars(self)["name"] = canonical(name or called or "")
        return _KINDS[sigil[-1]] if sigil else function or target or "other"

    @lazy
    def name(self) -> str:
        return str(self.kind and vars(self)["name"])

    @property
    def name_span(self) -> tuple[int, int]:
        """The name with its sigil."""
        head = _HEAD(self.text)
        if not head or not (head["sigil"] or head["called"]):
            return 0, 0
        return (head.end("sigil") if head["sigil"] else head.start("called")) - 1, head.end()

    @property
    def code(self) -> Code:
        """The parse of a function, a global or a type. Only recently used ones are kept."""
        text = self.consult()
        return keep_parse(self, _parses.get(self) or Code(text))

    def consult(self) -> str:
        """The text, for a result that is cached for as long as the text stays the same."""
        for recorded in _recorders:
            recorded.add(self)
        return self.text

    @lazy
    def linkage(self) -> str:
        """As written, so '' for an ordinary exported symbol."""
        stated = _LINKAGE(self.text)
        return stated[1] if stated and stated[1] in LINKAGES else ""

    @property
    def is_function(self) -> bool:
        return self.kind in ("define", "declare")

    @property
    def is_definition(self) -> bool:
        return self.kind == "define" or (self.kind == "global" and self.linkage not in ("external", "extern_weak"))

    @lazy
    def memo(self) -> dict[object, Any]:
        return {}

    @lazy
    def line_starts(self) -> list[int]:
        return [0, *[match.end() for match in LINE_BREAK.finditer(self.text)]]

    @property
    def content(self) -> Span:
        """The item without the blank lines and comments after it."""
        text = without_block_comments(self.text)
        end = len(text.rstrip())
        while (start := text.rfind("\n", 0, end) + 1) and text[start:end].lstrip().startswith(";"):
            while start and text[start - 1].isspace():
                start -= 1
            end = start
        return Span(0, end)

    def __repr__(self) -> str:
        return f"<{self.kind} {self.name}>"


_MOST_PARSES = 512
# Oldest first.
_parses: OrderedDict[Item, Code] = OrderedDict()


def keep_parse(item: Item, code: Code) -> Code:
    """Returns the parse that is kept, which stays the same while it is in use."""
    code = _parses.setdefault(item, code)
    # Another thread may just have dropped it.
    with suppress(KeyError):
        _parses.move_to_end(item)
    if len(_parses) > _MOST_PARSES:
        _parses.popitem(last=False)
    return code


_recorders: list[set[Item]] = []


@contextmanager
def recording_reads() -> Iterator[set[Item]]:
    """Collects the items that are parsed or consulted, which are those that a result depends on."""
    _recorders.append(recorded := set[Item]())
    try:
        yield recorded
    finally:
        _recorders.pop()


def count_line_breaks(text: str) -> int:
    breaks = text.count("\n")
    return breaks + text.count("\r") - text.count("\r\n") if "\r" in text else breaks


def _may_hold_several(text: str) -> bool:
    if text.startswith("define"):
        closing = text.rfind("\n}")
        closed = closing > 0 and _ENDS_BODY(text, text.rfind("\n", 0, closing) + 1)
        return not closed or text.rfind("define") > 0
    if text.count("=") > (text[0] not in "dmu"):
        return True
    # No other item ends as a variable can, so this one must be all that there is.
    if text[0] == "@" and text[-10:-2] == ", align " and ";" not in text:
        return False
    return text.rfind("define") > 0 or text.rfind("declare") > 0 or "module" in text or "uselistorder_bb" in text


def split_items(whole: str) -> list[str]:
    """The text of each item. The first holds whatever precedes them all."""
    text = without_block_comments(whole)
    cuts = [0, *[match.end() for match in _ON_NEW_LINE.finditer(text)], len(text)]
    pieces = []
    for start, end in pairwise(cuts):
        piece = text[start:end]
        is_prelude = not (start or _STARTS(piece))
        if is_prelude or (_may_hold_several(piece) and _may_hold_several(_STRINGS.sub('""', piece))):
            inner = [match.start() for match in _ANYWHERE.finditer(piece) if match["start"] and match.start()]
            pieces += [whole[start + left : start + right] for left, right in pairwise([0, *inner, len(piece)])]
        else:
            pieces.append(piece if text is whole else whole[start:end])
    return pieces
