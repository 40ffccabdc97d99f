"""Output for people at a terminal."""

import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from irlens.syntax.module import Place

_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
_CONTEXT, _WIDTH = 90, 160


def printable(text: str) -> str:
    """Keeps names and lines from the user's files from acting as terminal commands."""
    return _CONTROL.sub("\ufffd", text)


def region(place: Place) -> tuple[int, int, int, int]:
    """The first line and column and the last, counted from 1. The last column is the one after the end."""
    (line, column), (last, end) = (place.module.position(offset) for offset in place.span)
    return line + 1, column + 1, last + 1, end + 1


def where(place: Place) -> str:
    line, column, _, _ = region(place)
    return f"{place.module.path}:{line}:{column}"


def excerpt(place: Place) -> str:
    """The place's first line, cut to a readable length, with carets under it."""
    line, column, last, end = region(place)
    text = place.module.line_text(line - 1).replace("\t", " ")
    start = max(column - 1 - _CONTEXT, 0)
    shown = "…" * bool(start) + text[start : start + _WIDTH] + "…" * (len(text) > start + _WIDTH)
    indent = column - 1 - start + bool(start)
    carets = min(end - column if last == line else len(text), len(shown) - indent)
    return f"{line:6} | {shown}\n       | {' ' * indent}{'^' * max(carets, 1)}"


@contextmanager
def status_line(doing: str) -> Iterator[Callable[[int, int], None]]:
    """Shows how far some work is, on a terminal only, and clears the line afterwards."""

    def show(text: str) -> None:
        if sys.stderr.isatty():
            print(f"\r\x1b[K{text}", end="", file=sys.stderr, flush=True)

    try:
        yield lambda done, total: show(f"{doing}: {min(100 * done // total, 100)}%")
    finally:
        show("")
