"""What each keyword means. The text is in `glossary.toml`."""

import re
import tomllib
from functools import cache
from importlib.resources import files
from typing import NamedTuple

_LANGREF = "https://llvm.org/docs/LangRef.html#"
_NUMBERED_CONVENTION = re.compile(r"cc\d+").fullmatch


class Entry(NamedTuple):
    """`text` is Markdown."""

    kind: str
    text: str
    link: str


@cache
def entries() -> dict[tuple[str, str], Entry]:
    """By context and keyword. A context is an opcode or an item's kind, or '' for anywhere."""
    found = {}
    for group in tomllib.loads(files("irlens.program").joinpath("glossary.toml").read_text("utf-8"))["group"]:
        for words, text in group["words"].items():
            for word in words.split():
                link = _LANGREF + group["anchor"].format(word.replace("_", "-"))
                for context in group.get("within", [""]):
                    found[context, word] = Entry(group["kind"], text, link)
    return found


def explain(word: str, context: str) -> Entry | None:
    word = "cc" if _NUMBERED_CONVENTION(word) else word
    return entries().get((context, word)) or entries().get(("", word))
