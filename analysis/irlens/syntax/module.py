"""A module's text as a list of items. An edit makes a new module that shares the items it did not touch."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate
from typing import Any, NamedTuple

from irlens.lazy import lazy
from irlens.syntax.code import Span, Statement
from irlens.syntax.lexer import COMMENT, GAP, ends_in_block_comment, without_block_comments
from irlens.syntax.outline import SIGIL_OF, Item, count_line_breaks, split_items
from irlens.syntax.shapes import Value

_SETTING = re.compile(rf'(?:[^=;/]|{COMMENT})*+={GAP}"([^"\r\n]*)"').match


class Edit(NamedTuple):
    """Replaces the characters from `start` up to `end`."""

    start: int
    end: int
    text: str


def apply_edits(text: str, edits: Iterable[Edit]) -> str:
    """Insertions at one offset keep their order."""
    pieces, done = [], 0
    for start, end, new in sorted(edits, key=lambda edit: edit[:2]):
        if start < done:
            raise ValueError(f"edits overlap at offset {start}")
        pieces += [text[done:start], new]
        done = end
    return "".join([*pieces, text[done:]])


def _may_move_a_comment(text: str) -> bool:
    """Whether part of a module may hold one end of a block comment whose other end is outside it."""
    return ends_in_block_comment(text) or "*/" in without_block_comments(text)


def _table_of(items: list[Item], sigil: str) -> dict[str, int]:
    """Items without a sigil are listed by kind."""
    table: dict[str, int] = {}
    kinds = {kind for kind, own in SIGIL_OF.items() if own == sigil}
    for index, item in enumerate(items):
        if item.kind in kinds:
            table.setdefault(item.name, index)
        elif not sigil and item.kind not in SIGIL_OF:
            table.setdefault(item.kind, index)
    return table


class Module:
    """Offsets count characters. Lines and columns count from 0. Analyses keep what they derive in `memo`."""

    def __init__(self, path: str, items: list[Item], lengths: list[int], breaks: list[int]) -> None:
        self.path, self.items, self._lengths, self._breaks = path, items, lengths, breaks
        self.memo: dict[object, Any] = {}
        # Each is built on first use, so that typing a global does not index all the debug info again.
        self._tables: dict[str, dict[str, int]] = {}

    @classmethod
    def parse(cls, text: str, path: str = "") -> "Module":
        pieces = split_items(text)
        return cls(path, list(map(Item, pieces)), list(map(len, pieces)), list(map(count_line_breaks, pieces)))

    def edited(self, edit: Edit) -> "Module":
        # The edit may join its item to a neighbour, so both neighbours are cut again, from line starts.
        first = max(self.index_at(edit.start) - 1, 0)
        end = min(self.index_at(edit.end) + 2, len(self.items))
        while first and not self._starts_line(first):
            first -= 1
        while end < len(self.items) and not self._starts_line(end):
            end += 1
        before, after = self._around(edit, first, end)
        if _may_move_a_comment(before) or _may_move_a_comment(after):
            first, end = 0, len(self.items)
            _, after = self._around(edit, first, end)
        old, pieces = self.items[first:end], split_items(after)
        unchanged = {item.text: item for item in old}
        new = [unchanged.pop(piece) if piece in unchanged else Item(piece) for piece in pieces]
        module = Module(
            self.path,
            self.items[:first] + new + self.items[end:],
            self._lengths[:first] + list(map(len, pieces)) + self._lengths[end:],
            self._breaks[:first] + list(map(count_line_breaks, pieces)) + self._breaks[end:],
        )
        if len(old) == len(new):
            changed = [(a, b) for a, b in zip(old, new) if (a.kind, a.name) != (b.kind, b.name)]
            stale = {SIGIL_OF.get(item.kind, "") for pair in changed for item in pair}
            module._tables = {sigil: table for sigil, table in self._tables.copy().items() if sigil not in stale}
        return module

    def _around(self, edit: Edit, first: int, end: int) -> tuple[str, str]:
        """The text of some items, before and after an edit within them."""
        text, base = "".join([item.text for item in self.items[first:end]]), self.starts[first]
        return text, text[: edit.start - base] + edit.text + text[edit.end - base :]

    def rewritten(self, texts: dict[Item, str], appended: str = "") -> "Module":
        """The module with new text for whole items, and more at its end."""
        items, breaks = list[Item](), list[int]()

        def add(text: str) -> None:
            pieces = split_items(text)
            items.extend(map(Item, pieces))
            breaks.extend(map(count_line_breaks, pieces))

        for item, count in zip(self.items, self._breaks):
            if item not in texts:
                items.append(item)
                breaks.append(count)
            elif texts[item]:
                add(texts[item])
        if appended or not items:
            add(appended)
        return Module(self.path, items, [len(item.text) for item in items], breaks)

    def _starts_line(self, index: int) -> bool:
        return self.items[index - 1].text.rstrip(" \t").endswith("\n")

    @property
    def text(self) -> str:
        return "".join([item.text for item in self.items])

    @lazy
    def starts(self) -> list[int]:
        """Each item's offset, and then the module's length."""
        return list(accumulate(self._lengths, initial=0))

    @lazy
    def first_lines(self) -> list[int]:
        return list(accumulate(self._breaks, initial=0))

    def table(self, sigil: str) -> dict[str, int]:
        """The index of the first item with each name, for one of `@ % $ ! # ^`."""
        table = self._tables.get(sigil)
        if table is None:
            table = self._tables[sigil] = _table_of(self.items, sigil)
        return table

    def find(self, sigil: str, name: str) -> Item | None:
        index = self.table(sigil).get(name)
        return None if index is None else self.items[index]

    def is_duplicate(self, item: Item) -> bool:
        """Whether an earlier item has its name. Analyses know only the first."""
        return item.kind in SIGIL_OF and self.find(SIGIL_OF[item.kind], item.name) is not item

    def of_kind(self, *kinds: str) -> Iterator[Item]:
        return (item for item in self.items if item.kind in kinds)

    def setting(self, kind: str) -> str:
        """The module's `triple` or `datalayout`, or ''."""
        item = self.find("", kind)
        found = item and _SETTING(item.text)
        return found[1] if found else ""

    @lazy
    def newline(self) -> str:
        ending = next((item.text for item in self.items if "\n" in item.text), "").partition("\n")[0]
        return "\r\n" if ending.endswith("\r") else "\n"

    @lazy
    def _indices(self) -> dict[Item, int]:
        return dict(zip(self.items, range(len(self.items))))

    def __contains__(self, item: Item) -> bool:
        return item in self._indices

    def index_of(self, item: Item) -> int:
        return self._indices[item]

    def index_at(self, offset: int) -> int:
        return min(bisect_right(self.starts, offset), len(self.items)) - 1

    def item_at(self, offset: int) -> tuple[Item, int]:
        """The item that holds an offset, and the offset within it."""
        index = self.index_at(offset)
        return self.items[index], offset - self.starts[index]

    def position(self, offset: int) -> tuple[int, int]:
        index = self.index_at(offset)
        within, line_starts = offset - self.starts[index], self.items[index].line_starts
        row = bisect_right(line_starts, within) - 1
        line = self.first_lines[index] + row
        return line, within - line_starts[row] if row else offset - self.line_start(line)

    def line_start(self, line: int) -> int:
        """The offset of a line, or the module's length for a line past its end."""
        if line <= 0 or line > self.first_lines[-1]:
            return self.starts[-1] if line > 0 else 0
        index = bisect_left(self.first_lines, line) - 1
        return self.starts[index] + self.items[index].line_starts[line - self.first_lines[index]]

    def slice(self, start: int, end: int) -> str:
        first, last = self.index_at(start), self.index_at(end)
        text = "".join([item.text for item in self.items[first : last + 1]])
        return text[start - self.starts[first] : end - self.starts[first]]

    def line_text(self, line: int) -> str:
        return self.slice(self.line_start(line), self.line_start(line + 1)).rstrip("\r\n")


class Place(NamedTuple):
    """A span within one item of a module."""

    module: Module
    item: Item
    start: int
    end: int

    @classmethod
    def of_name(cls, module: Module, item: Item) -> "Place":
        return cls(module, item, *item.name_span)

    @classmethod
    def of(cls, module: Module, item: Item, statement: Statement, part: Value | None = None) -> "Place":
        return cls(module, item, *item.code.span(statement, part, typed=True))

    @classmethod
    def at(cls, module: Module, start: int, end: int) -> "Place":
        item, within = module.item_at(start)
        return cls(module, item, within, within + end - start)

    @property
    def span(self) -> Span:
        """The span within the module."""
        base = self.module.starts[self.module.index_of(self.item)]
        return Span(base + self.start, base + self.end)

    @property
    def line(self) -> int:
        """Counted from 1, as people do."""
        return self.module.position(self.span.start)[0] + 1
