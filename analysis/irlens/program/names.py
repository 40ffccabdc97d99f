"""What the name at an offset refers to, and every place that refers to the same thing."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from irlens.syntax.code import Span
from irlens.syntax.lexer import GAP, NAME, canonical, is_numbered, line_start, without_block_comments
from irlens.syntax.module import Module, Place
from irlens.syntax.outline import Item

VALUE_ROLES = ("local", "definition")
LABEL_ROLES = ("label", "label-definition")

WORD = re.compile(rf';[^\r\n]*|(?:[-\w$.]++|"[^"\r\n]*"):|[%@$^]{NAME}|(?:c|!)?"[^"\r\n]*"?|[!#]?[-\w$.\\]+', re.ASCII)
_OUTSIDE_TEXT = re.compile(r'(?:[^";]++|"[^"]*+")*+').fullmatch
_RESULT = re.compile(rf"%{NAME}{GAP}=", re.ASCII)
_BARE_COMDAT = re.compile(rf"comdat(?<![-\w$.%@!]comdat)(?![-\w$.:]|{GAP}\()", re.ASCII)


class Name(NamedTuple):
    """`function` is the owner of a value or a block, and None for a top-level name."""

    sigil: str
    name: str
    function: Item | None = None


def word_at(item: Item, offset: int) -> Span | None:
    """The name, keyword, literal or comment that holds an offset, or else ends there."""
    found, text = None, without_block_comments(item.text)
    for word in WORD.finditer(text, line_start(text, offset)):
        if word.start() > offset:
            break
        found = word
    return Span(*found.span()) if found and offset <= found.end() else None


def name_at(module: Module, item: Item, offset: int) -> Name | None:
    span = word_at(item, offset)
    if span is None:
        return None
    word = item.text[span.start : span.end]
    if word[0] == "%" or word[-1] == ":":
        return _percent_name(module, item, span.start)
    if word[0] in "@$^!#" and (word[0] not in "!#" or is_numbered(word[1:]) or span == item.name_span):
        return Name(word[0], canonical(word[1:]))
    return Name("$", item.name) if item.kind != "comdat" and _BARE_COMDAT.match(item.text, span.start) else None


def _percent_name(module: Module, item: Item, start: int) -> Name | None:
    mention = item.code.mention_at(start)
    if mention is None or mention.start != start:
        return None
    if mention.role == "block":
        mentions = item.code.mentions
        earlier = (
            mentions[index] for index in reversed(range(bisect_left(mentions, start, key=lambda one: one.start)))
        )
        owner = module.find("@", next(one.name for one in earlier if one.role == "block-owner"))
        return Name("%", mention.name, owner) if owner else None
    if item.is_function and mention.role in (*VALUE_ROLES, *LABEL_ROLES):
        # A half-typed statement leaves its types looking like values.
        is_type = not item.code.definition_span(mention.name) and module.find("%", mention.name)
        return Name("%", mention.name, None if is_type else item)
    return Name("%", mention.name) if item.text[start] == "%" else None


def definition_in(module: Module, name: Name) -> Place | None:
    """Where a module defines or declares a name."""
    if name.function:
        span = name.function.code.definition_span(name.name)
        return Place(module, name.function, *span) if span else None
    item = module.find(name.sigil, name.name)
    return Place.of_name(module, item) if item else None


def _outside_text(item: Item, pattern: re.Pattern[str]) -> Iterator[re.Match[str]]:
    """The matches that are not inside a string or a comment."""
    text, clear = without_block_comments(item.text), 0
    for match in pattern.finditer(text):
        if _OUTSIDE_TEXT(text, line_start(text, match.start(), clear), match.start()):
            clear = match.start()
            yield match


def _may_be_local(item: Item, name: str, starts: list[int]) -> bool:
    """A cheap test that spares parsing most functions when the uses of a type are sought."""
    if not item.is_function:
        return "blockaddress" in item.text
    first_result = _RESULT.search(item.text)
    return (
        is_numbered(name)
        or not first_result
        or starts[0] < first_result.start()
        or any(_RESULT.match(item.text, start) for start in starts)
        or any(clue in item.text for clue in (name + ":", name + '":', "blockaddress"))
    )


def _top_level_uses(module: Module, name: Name, items: Iterable[Item]) -> Iterator[Place]:
    sigil, wanted = name.sigil, name.name
    quotable = sigil in "@%$"
    plain = re.escape(wanted.strip('"') if is_numbered(wanted.strip('"')) else wanted)
    # A name in quotes may be spelled with escapes, so those are all candidates.
    quoted = rf'|"{plain}"|"[^"\\\r\n]*+\\[^"\r\n]*"' if quotable else ""
    pattern = re.compile(rf"\{sigil}(?<![-\w$.]\$)(?:{plain}(?![-\w$.]){quoted})", re.ASCII)
    clue, other_clue = (wanted, "\\") if quotable else (sigil + wanted, "\0")
    for item in items:
        if clue not in item.text and other_clue not in item.text:
            continue
        spans = [found.span() for found in _outside_text(item, pattern) if canonical(found[0][1:]) == wanted]
        if sigil == "%" and spans and _may_be_local(item, wanted, [start for start, _ in spans]):
            spans = [span for span in spans if _percent_name(module, item, span[0]) == name]
        if sigil == "$" and item.name == wanted and item.kind != "comdat":
            spans += [found.span() for found in _outside_text(item, _BARE_COMDAT)]
        yield from (Place(module, item, *span) for span in spans)


def _local_uses(module: Module, name: Name, function: Item) -> Iterator[Place]:
    defined = definition_in(module, name)
    own = [
        Place(module, function, one.start, one.end)
        for one in function.code.mentions
        if one.name == name.name and one.role in (*VALUE_ROLES, *LABEL_ROLES)
    ]
    yield from [defined, *own] if defined and defined not in own else own
    if name.name in function.code.block_named:
        for item in [item for item in module.items if "blockaddress" in item.text]:
            for one in item.code.mentions:
                if one.role == "block" and one.name == name.name and _percent_name(module, item, one.start) == name:
                    yield Place(module, item, one.start, one.end)


def occurrences(module: Module, name: Name, items: Iterable[Item] | None = None) -> Iterator[Place]:
    """A name's definition and uses. A top-level name is sought in `items`, in their order, or else everywhere."""
    if name.function:
        return _local_uses(module, name, name.function)
    return _top_level_uses(module, name, module.items if items is None else items)
