"""What may come next in a half-typed statement. The parser runs up to the cursor, and notes what it looks for."""

from contextlib import suppress
from dataclasses import dataclass, field

from irlens.syntax import lexer, types
from irlens.syntax.cursor import Tokens, Unexpected
from irlens.syntax.keywords import CALLS
from irlens.syntax.shapes import Shape, Value
from irlens.syntax.statements import StatementParser
from irlens.syntax.types import Type


@dataclass
class Expectation:
    """`wanted` is instruction, type, operand (a type and a value), value, callee, label, or '' for none of them."""

    opcode: str = ""
    # The name that the statement defines.
    result: str = ""
    wanted: str = ""
    # The type of the wanted value, or the result that the wanted callee must have.
    type: Type = types.UNKNOWN
    keywords: list[str] = field(default_factory=list)
    # The flags so far, where more may follow.
    flags: tuple[str, ...] | None = None
    # Within a call's parentheses: the global that is called, if any, and the argument's position.
    callee: str = ""
    argument: int = -1
    # Whether the statement could end here.
    finished: bool = False


class _Probe(StatementParser):
    def __init__(self, text: str) -> None:
        skeleton, names = lexer.split(text)
        super().__init__(Tokens(skeleton), names)
        self.found, self.shape = Expectation(), Shape()

    def run(self) -> Expectation:
        with suppress(Unexpected):
            while self.word:
                self.found, self.shape = Expectation(), Shape()
                self._statement(self.shape)
            self.found.finished = True
        found, shape = self.found, self.shape
        found.opcode, found.result = shape.opcode, self.names[shape.result] if shape.result >= 0 else ""
        if not (shape.opcode or self.word or found.keywords):
            found.wanted, found.flags = "instruction", shape.flags
        return found

    def _want(self, wanted: str, type: Type = types.UNKNOWN) -> None:
        if not self.word and not self.found.wanted:
            self.found.wanted, self.found.type = wanted, type

    def accept(self, word: str) -> bool:
        if not self.word and word == "%":
            self._want("label")
        return super().accept(word)

    def expect(self, word: str) -> None:
        if not self.word and not self.found.wanted:
            self.found.keywords.append(word)
        super().expect(word)

    def leading_words(self) -> tuple[str, ...]:
        words = super().leading_words()
        if not self.word and self.found.flags is None:
            self.found.flags = self.shape.flags + words
        return words

    def type(self) -> Type:
        self._want("type")
        return super().type()

    def typed_value(self, name_optional: bool = False) -> Value:
        self._want("type" if name_optional else "operand")
        return super().typed_value(name_optional)

    def value(self, type: Type) -> Value:
        if self.shape.opcode in CALLS and self.shape.callee is None and not self.depth:
            self._want("callee", self.shape.type)
        self._want("label" if type is types.LABEL else "value", type)
        return super().value(type)

    def _parenthesised(self, shape: Shape, name_optional: bool) -> bool:
        if shape.callee and self.word == "(":
            callee = shape.callee.uncast()
            self.found.callee = self.names[callee.hole] if callee.kind == "global" else ""
            depth = self.found.argument = 0
            for word in self.words[self.index :]:
                depth += (word in ("(", "[", "{", "<")) - (word in (")", "]", "}", ">"))
                self.found.argument += word == "," and depth == 1
        variadic = super()._parenthesised(shape, name_optional)
        self.found.argument = -1
        return variadic


def expectation(text: str) -> Expectation:
    """What may follow `text`, which starts where a statement does."""
    return _Probe(text).run()
