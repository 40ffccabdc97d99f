"""Puts text from the user's files into Markdown so that it stays text."""

import re

from irlens.syntax.module import Place
from irlens_server.positions import Positions

# Markup, and what would start a list, a heading or an automatic link. Some editors show every backslash.
_SPECIAL = re.compile(r"[\\`*\[\]<>&|~]|(?<![^\W_])_|_(?![^\W_])|^[-+#]|:(?=//)|(?<=www)\.|(?<=\w)@|\$(?=\()")


def _printable(text: str) -> str:
    return "".join(c if c.isprintable() else " " if c.isspace() else "\ufffd" for c in text)


def _fence(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def plain(text: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", _printable(text))


def code(text: str) -> str:
    fence, padding = _fence(text, 1), " " if "`" in text or not text else ""
    return f"{fence}{padding}{_printable(text)}{padding}{fence}"


def block(text: str, language: str = "llvm") -> str:
    fence = _fence(text, 3)
    return "\n".join([fence + language, *map(_printable, text.splitlines()), fence])


def link(label: str, positions: Positions, place: Place) -> str:
    """`label` is Markdown already."""
    uri = re.sub(r"[\s<>()\\]", lambda match: f"%{ord(match[0]):02X}", positions.uri(place.module))
    return f"[{label}]({uri}#L{place.line})"
