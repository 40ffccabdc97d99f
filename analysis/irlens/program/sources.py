"""Finds and reads the source files that debug info names."""

import os.path
from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path

_MOST_SOURCE_BYTES = 32 * 2**20


def _forward(path: str) -> str:
    return path.replace("\\", "/")


def find_source(recorded: str, prefixes: Mapping[str, str], bases: Sequence[Path]) -> Path | None:
    """Tries each matching prefix, longest first, and then the path itself. Relative paths start at `bases`."""
    recorded, candidates = _forward(recorded), []
    for prefix in sorted(prefixes, key=len, reverse=True):
        head = prefix and _forward(prefix).rstrip("/") + "/"
        if recorded.startswith(head):
            candidates.append(os.path.join(os.path.expanduser(prefixes[prefix]), recorded[len(head) :].lstrip("/")))
    # Only the user's own setting may lead to a network share.
    candidates += [] if recorded.startswith("//") else [recorded]
    paths = (os.path.abspath(base / candidate) for candidate in candidates for base in bases)
    return next((Path(path) for path in paths if os.path.isfile(path)), None)


@lru_cache(maxsize=32)
def _lines(path: Path, version: tuple[int, int]) -> list[bytes]:
    return path.read_bytes().splitlines()


def source_line(path: Path, line: int) -> bytes:
    """A line, counted from 1, as the compiler read it. Empty if there is none."""
    try:
        status = path.stat()
        lines = _lines(path, (status.st_mtime_ns, status.st_size)) if status.st_size <= _MOST_SOURCE_BYTES else []
    except OSError:
        return b""
    return lines[line - 1] if 0 < line <= len(lines) else b""
