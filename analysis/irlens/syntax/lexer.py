"""Splits text into a skeleton and the names that fill its holes.

`%2 = load %T, ptr @g` has the skeleton `% = load %, ptr @` and the names `2`, `T` and `g`. Each of
`% @ ! " ; /` in a skeleton is one hole. Generated IR repeats few skeletons, so each is parsed once.
"""

import re

NAME = r'(?:[-\w$.]+|"[^"\r\n]*")'
# A block comment that is not closed runs to the end of its item.
_BLOCK_REST = r"\*(?s:.*?)(?:\*/|\Z)"
COMMENT = rf"(?:;[^\r\n]*+|/{_BLOCK_REST})"
GAP = rf"(?:\s|{COMMENT})*+"
HOLE = re.compile(
    r'([%@!";/])((?<=[%@])(?:[-\w$.]+|"[^"\r\n]*"?|)|(?<=!)\d*|(?<=")[^"\r\n]*"?'
    rf"|(?<=;)[^\r\n]*|{_BLOCK_REST}|)",
    re.ASCII,
)
SIGILS, COMMENT_SIGILS = '%@!";/', ";/"
TOKEN = re.compile(
    r"([,%@(){}]|![-A-Za-z$._\\][-\w$.\\]*|[-\w$.]++:|[-+]?\d++\.\d*(?:[eE][-+]?\d+)?|[#+]?[-\w$.]+|[^\s\ufeff])",
    re.ASCII,
)
LINE_BREAK = re.compile(r"\r\n?|\n")

_BARE = re.compile(r'[-A-Za-z$._][-\w$.]*|\d+|"\d+"', re.ASCII)
_ESCAPE = re.compile(rb"\\([0-9A-Fa-f]{2}|\\)")
_UNPRINTABLE = re.compile(rb'[^ -~]|["\\]')
_UP_TO_COMMENT = re.compile(r'(?:[^";/\r\n]++|"[^"\r\n]*+"|/(?!\*))*+').match


def unescape(text: str) -> bytes:
    """The bytes that the inside of a string literal stands for."""
    raw = text.encode(errors="surrogateescape")
    return _ESCAPE.sub(lambda match: b"\\" if match[1] == b"\\" else bytes([int(match[1], 16)]), raw)


def spell(name: str) -> str:
    """A canonical name as LLVM would print it, without its sigil."""
    if _BARE.fullmatch(name) and "$" not in name:
        return name
    raw = name.encode(errors="surrogateescape")
    return '"' + _UNPRINTABLE.sub(lambda match: b"\\%02X" % match[0][0], raw).decode() + '"'


def is_numbered(name: str) -> bool:
    return name.isdigit() and name.isascii()


class _Canonical(dict[str, str]):
    """Maps each spelling of a name to one string. `"3"` keeps its quotes, since `3` is another value."""

    def __missing__(self, raw: str) -> str:
        name = raw
        if raw.startswith('"'):
            name = raw[1:].removesuffix('"')
            if "\\" in name:
                name = unescape(name).decode(errors="surrogateescape")
            if is_numbered(name):
                name = f'"{name}"'
        elif raw.startswith("0") and is_numbered(raw):
            name = raw.lstrip("0") or "0"
        if len(self) > 200_000:
            self.clear()
        self[raw] = name
        return name


canonical = _Canonical().__getitem__


def line_start(text: str, offset: int, earliest: int = 0) -> int:
    start = text.rfind("\n", earliest, offset) + 1 or earliest
    return text.rfind("\r", start, offset) + 1 or start


def without_block_comments(text: str) -> str:
    """The text with spaces in their place. Of one that is never closed, only the opening goes."""
    pieces, kept, done, last_close = [], 0, 0, None
    while (at := text.find("/*", done)) >= 0:
        code = _UP_TO_COMMENT(text, line_start(text, at, done))
        start = code.end() if code else at
        if text.startswith("/*", start):
            last_close = text.rfind("*/") if last_close is None else last_close
            done = text.find("*/", start + 2) + 2 if last_close >= start + 2 else start + 2
            pieces += [text[kept:start], " " * (done - start)]
            kept = done
        else:
            line_end = LINE_BREAK.search(text, at)
            done = line_end.end() if line_end else len(text)
    return "".join([*pieces, text[kept:]])


def ends_in_block_comment(text: str) -> bool:
    return not without_block_comments(text + "\n*/").endswith("*/")


def split(text: str) -> tuple[str, list[str]]:
    """The skeleton, and each hole's canonical name. A string's name keeps its closing quote."""
    parts = HOLE.split(text)
    names = list(map(canonical, parts[2::3]))
    del parts[2::3]
    return "".join(parts), names
