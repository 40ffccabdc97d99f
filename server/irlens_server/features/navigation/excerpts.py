"""Cuts text down to what can be read at a glance."""

import re

from irlens.syntax.code import Span
from irlens.syntax.lexer import COMMENT
from irlens.syntax.outline import Item

_WIDTH = 240
_STRING_OR_GAP = re.compile(rf'("[^"\r\n]*")|(?:\s|{COMMENT})+')
# An excerpt never shows more than this much of an item, however long the item is.
_MOST_READ = 20_000


def clipped(text: str, width: int = _WIDTH) -> str:
    return text if len(text) <= width else text[: width - 1] + "…"


def excerpt(item: Item, span: Span | None = None, width: int = _WIDTH) -> str:
    """Part of an item, or all of it, on one line and without comments."""
    start, end = span or item.content
    text = item.text[start : min(end, start + _MOST_READ)]
    return clipped(_STRING_OR_GAP.sub(lambda found: found[1] or " ", text).strip(), width)


def first_of(entries: list[str], most: int) -> list[str]:
    return entries if len(entries) <= most else [*entries[: most - 1], f"… {len(entries) - most + 1} more"]
