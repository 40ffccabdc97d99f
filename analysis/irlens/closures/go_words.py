"""Which words of a value flow follows. Most of a Go program's are strings and lengths, which never lead to code."""

from irlens.closures import llgo
from irlens.program.layout import Layout, Word
from irlens.syntax.types import Type

# None stands for a word that is not followed.
Followed = tuple[Word | None, ...]


def _are_data(type: Type, layout: Layout) -> list[bool]:
    count, body = len(layout.words(type)), layout.resolve(type)
    if llgo.is_string(type) or llgo.is_slice(type):
        return [position > 0 or llgo.is_string(type) for position in range(count)]
    fields = body.elements if body.kind == "struct" and count > 1 else ()
    members = [word is None for field in fields for word in followed_words(field, layout)]
    return members if len(members) == count else [False] * count


def followed_words(type: Type, layout: Layout) -> Followed:
    known: dict[Type, Followed] = layout.memo.setdefault(followed_words, {})
    if type not in known:
        known[type] = tuple([None if skip else word for word, skip in zip(layout.words(type), _are_data(type, layout))])
    return known[type]
