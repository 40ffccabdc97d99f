"""A cursor over one skeleton's tokens."""

from itertools import accumulate, compress

from irlens.limits import MAX_NESTING
from irlens.syntax.keywords import OPCODES, TAIL_MARKS
from irlens.syntax.lexer import COMMENT_SIGILS, SIGILS, TOKEN

_FIRST_ROLE = {"%": "local", "@": "global", "!": "metadata", '"': "string", ";": "comment", "/": "comment"}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}


class Unexpected(Exception):
    pass


class Tokens:
    """A skeleton's tokens, less comments. `holes[i]` is token i's hole, or -1."""

    def __init__(self, skeleton: str) -> None:
        parts = TOKEN.split(skeleton)
        self.words: list[str] = parts[1::2]
        self.starts = list(accumulate(map(len, parts)))[:-1:2]
        self.holes = [-1] * len(self.words)
        self.roles: list[str] = []
        for hole, index in enumerate([index for index, word in enumerate(self.words) if word[0] in SIGILS]):
            self.holes[index] = hole
            self.roles.append(_FIRST_ROLE[self.words[index][0]])
        if "comment" in self.roles:
            kept = [word not in COMMENT_SIGILS for word in self.words]
            self.words, self.starts = list(compress(self.words, kept)), list(compress(self.starts, kept))
            self.holes = list(compress(self.holes, kept))
        # Sentinels, so that looking ahead needs no bounds test.
        self.words += [""] * 5
        self.starts.append(len(skeleton))


class Cursor:
    def __init__(self, tokens: Tokens, names: list[str]) -> None:
        self.words, self.starts, self.holes, self.roles = (
            tokens.words,
            tokens.starts,
            tokens.holes,
            tokens.roles,
        )
        self.names = names
        self.index = 0
        self.depth = 0
        self.word = self.words[0]

    @property
    def here(self) -> int:
        return self.starts[self.index]

    @property
    def behind(self) -> int:
        """Where the last token taken ends."""
        return self.starts[self.index - 1] + len(self.words[self.index - 1])

    def peek(self, ahead: int = 1) -> str:
        return self.words[self.index + ahead]

    def take(self) -> str:
        word = self.word
        if not word:
            raise Unexpected("the statement is unfinished")
        self.index += 1
        self.word = self.words[self.index]
        return word

    def accept(self, word: str) -> bool:
        if self.word != word:
            return False
        self.index += 1
        self.word = self.words[self.index]
        return True

    def expect(self, word: str) -> None:
        if not self.accept(word):
            raise Unexpected(f"expected '{word}'")

    def hole(self, sigil: str, role: str) -> int:
        self.expect(sigil)
        hole = self.holes[self.index - 1]
        self.roles[hole] = role
        return hole

    def number(self) -> int:
        if not (self.word.isascii() and self.word.isdigit() and len(self.word) < 40):
            raise Unexpected("expected a number")
        return int(self.take())

    def descend(self) -> None:
        self.depth += 1
        if self.depth > MAX_NESTING:
            raise Unexpected(f"nested deeper than the limit of {MAX_NESTING}")

    def skip(self) -> str:
        """Takes a token of text that holds only constants, where `%` names a type or an addressed block."""
        at = self.index
        if self.word == "%":
            addressed = at >= 4 and self.words[at - 4] == "blockaddress" and self.words[at - 2] == "@"
            self.roles[self.holes[at]] = "block" if addressed else "type"
            if addressed:
                self.roles[self.holes[at - 2]] = "block-owner"
        return self.take()

    def skip_group(self) -> None:
        """Passes a bracketed group, if one opens here."""
        opener = self.word
        if opener in _CLOSERS:
            self.take()
            depth = 1
            while depth:
                word = self.skip()
                depth += (word == opener) - (word == _CLOSERS[opener])

    def at_statement(self) -> bool:
        """Whether the next statement, or the end, begins here."""
        word = self.word
        if word == "%":
            return self.peek() == "="
        if word == '"':
            return self.peek() == ":"
        return (
            word in OPCODES
            or word in TAIL_MARKS
            or word in ("", "}", "uselistorder")
            or word.startswith("#dbg_")
            or (word[-1] == ":" and word != ":")
        )
