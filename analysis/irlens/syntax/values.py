"""Parses types, attributes and values."""

import re

from irlens.syntax import types
from irlens.syntax.cursor import Cursor, Unexpected
from irlens.syntax.keywords import BINARY, CONSTANT_EXPRESSIONS, CONVENTION_PREFIXES, VALUE_WORDS
from irlens.syntax.shapes import Value
from irlens.syntax.types import ABI_ATTRIBUTES, Parameter, Type

_INTEGER_TYPE = re.compile(r"[ib]\d{1,8}", re.ASCII).fullmatch
_INTEGER = re.compile(r"-?\d{1,4000}", re.ASCII).fullmatch
_OTHER_NUMBER = re.compile(r"[-+]?\d|[usf]0x|[-+](?:inf|[qs]?nan)", re.ASCII).match
_SIMPLE_TYPES = {
    type.text: type
    for type in (
        *(types.VOID, types.PTR, types.LABEL, types.METADATA, types.TOKEN, types.OPAQUE),
        *map(types.integer, (1, 8, 16, 32, 64, 128)),
        *(types.make_type("float", name, bits) for name, bits in types.FLOAT_BITS.items()),
        *(types.make_type("other", name) for name in ("x86_mmx", "x86_amx")),
    )
}
_TYPED_ATTRIBUTES = frozenset(("sret", "byval", "byref", "inalloca", "preallocated", "elementtype"))
_LITERALS = {
    "null": "null",
    "undef": "undef",
    "poison": "undef",
    "zeroinitializer": "zero",
    "true": "int",
    "false": "int",
    "none": "other",
}
_NUMBERED_CONVENTIONS = {0: "ccc", 8: "fastcc", 9: "coldcc", 10: "ghccc", 16: "swiftcc", 18: "tailcc"}


class ValueParser(Cursor):
    def at_type(self) -> bool:
        word = self.word
        return word in _SIMPLE_TYPES or word in ("%", "{", "[", "<", "target") or bool(_INTEGER_TYPE(word))

    def type(self) -> Type:
        found = _SIMPLE_TYPES.get(self.word)
        if found:
            self.take()
        else:
            self.descend()
            found = self._compound_type()
            self.depth -= 1
        suffixes = 0
        while self.word in ("*", "(", "addrspace"):
            if self.word == "addrspace" and found is not types.PTR and self.peek(4) != "*":
                break
            self.descend()
            suffixes += 1
            found = self._suffixed(found)
        self.depth -= suffixes
        return found

    def _suffixed(self, base: Type) -> Type:
        if self.accept("("):
            parameters, variadic = [], False
            while not self.accept(")"):
                if self.accept("..."):
                    variadic = True
                else:
                    parameters.append(self.type())
                if self.word != ")":
                    self.expect(",")
            return types.function(base, tuple(parameters), variadic)
        space = 0
        if self.accept("addrspace"):
            self.expect("(")
            space = 0 if self.accept('"') else self.number()
            self.expect(")")
        text = f"{base.text} addrspace({space})" if space else base.text
        if self.accept("*"):
            return types.make_type("ptr", text + "*", space, (base,))
        return types.make_type("ptr", text, space)

    def _compound_type(self) -> Type:
        if self.word == "%" and self.peek() != "=":
            return types.named(self.names[self.hole("%", "type")])
        if self.accept("{"):
            return types.struct(self._fields())
        if self.accept("["):
            count, element = self._sequence("]")
            return types.array(count, element)
        if self.accept("<"):
            if self.accept("{"):
                fields = self._fields()
                self.expect(">")
                return types.struct(fields, packed=True)
            scalable = self.accept("vscale") and self.accept("x")
            count, element = self._sequence(">")
            return types.vector(count, element, scalable)
        if self.accept("target"):
            self.expect("(")
            listed = ['"' + self.names[self.hole('"', "type-string")]]
            while self.accept(","):
                listed.append(self.type().text if self.at_type() else str(self.number()))
            self.expect(")")
            return types.make_type("other", f"target({', '.join(listed)})")
        if _INTEGER_TYPE(self.word):
            # The byte types of LLVM 23, such as `b8`, are laid out as integers are.
            letter, bits = self.word[0], int(self.take()[1:])
            return types.make_type("int", f"{letter}{bits}", bits)
        raise Unexpected("expected a type")

    def _fields(self) -> tuple[Type, ...]:
        fields: list[Type] = []
        while not self.accept("}"):
            if fields:
                self.expect(",")
            fields.append(self.type())
        return tuple(fields)

    def _sequence(self, closer: str) -> tuple[int, Type]:
        count = self.number()
        self.expect("x")
        element = self.type()
        self.expect(closer)
        return count, element

    def attribute(self) -> tuple[str, Type | None]:
        """One attribute or flag with its arguments: its keyword, and the type that it names."""
        word, pointee = self.take(), None
        if word == '"':
            if self.accept("="):
                self.expect('"')
        elif word in _TYPED_ATTRIBUTES and self.accept("("):
            pointee = self.type()
            self.expect(")")
        elif self.word == "(":
            self.skip_group()
        elif word == "align":
            self.number()
        elif word == "cc":
            number = self.number()
            word = _NUMBERED_CONVENTIONS.get(number, f"cc{number}")
        return word, pointee

    def leading_words(self) -> tuple[str, ...]:
        """The flags, linkage, convention and attributes that stand before a type."""
        words = []
        while (self.word[:1].isalpha() or self.word == '"') and not self.at_type():
            # A half-typed statement must not swallow the next. Only `atomicrmw` has opcodes for flags.
            if self.at_statement() and self.word not in BINARY:
                break
            words.append(self.attribute()[0])
        return tuple(words)

    def typed_value(self, name_optional: bool = False) -> Value:
        start = self.here
        type = self.type()
        type_end = self.behind
        attributes, pointee = [], None
        if type is not types.METADATA:
            while (self.word[:1].isalpha() or self.word == '"') and not self._at_value_word():
                word, named = self.attribute()
                attributes.append(word)
                pointee = named or pointee
        unnamed = name_optional and self.word in (",", ")")
        value = Value("unnamed", type, self.behind) if unnamed else self.value(type)
        value.start, value.type_end = start, type_end
        if attributes:
            value.attributes, value.pointee = tuple(attributes), pointee
        return value

    def _at_value_word(self) -> bool:
        return self.word in VALUE_WORDS or self.word.startswith(("u0x", "s0x", "f0x")) or self.at_statement()

    def value(self, type: Type) -> Value:
        word = self.word
        value = Value("other", type, self.here)
        if type is types.METADATA and self.at_type() and (word != "%" or self.peek() not in (",", ")")):
            self.descend()
            value.kind, value.parts = "metadata", (self.typed_value(),)
            self.depth -= 1
        elif word == "%" and self.peek() != "=":
            value.kind, value.hole = "local", self.hole("%", "label" if type is types.LABEL else "local")
        elif word == "@":
            value.kind, value.hole = "global", self.hole("@", "global")
        elif word in _LITERALS:
            value.kind, value.word = _LITERALS[word], self.take()
        elif _INTEGER(word):
            value.kind, value.word = "int", self.take()
        elif _OTHER_NUMBER(word) and word[-1] != ":":
            value.kind, value.word = "float", self.take()
            if word.endswith("nan") and self.word == "(":
                self.skip_group()
        else:
            self.descend()
            self._compound_value(value)
            self.depth -= 1
        value.end = self.behind
        return value

    def _compound_value(self, value: Value) -> None:
        word = self.word
        if word in ("{", "[", "<"):
            self.take()
            packed = word == "<" and self.word == "{" and value.type.kind != "vector" and self.accept("{")
            value.kind = "aggregate"
            value.parts = self.values_until("}" if packed else {"{": "}", "[": "]", "<": ">"}[word])
            if packed:
                self.expect(">")
        elif word[:1] == "!":
            self._metadata(value)
        elif self.accept("c"):
            value.kind, value.hole = "string", self.hole('"', "string")
        elif self.accept("asm"):
            flags = []
            while self.word != '"':
                flags.append(self.take())
            value.kind, value.word, value.hole = "asm", " ".join(flags), self.hole('"', "string")
            self.expect(",")
            value.parts = (Value("string", types.VOID, self.here),)
            value.parts[0].hole = self.hole('"', "string")
        elif self.accept("blockaddress"):
            self.expect("(")
            value.kind, value.hole = "blockaddress", self.hole("@", "block-owner")
            self.expect(",")
            self.hole("%", "block")
            self.expect(")")
        elif word in ("dso_local_equivalent", "no_cfi"):
            self.take()
            value.kind, value.hole = "global", self.hole("@", "global")
        elif word in CONSTANT_EXPRESSIONS:
            self._expression(value)
        else:
            raise Unexpected("expected a value")

    def values_until(self, closer: str) -> tuple[Value, ...]:
        values: list[Value] = []
        while not self.accept(closer):
            if values:
                self.expect(",")
            values.append(self.typed_value())
        return tuple(values)

    def _expression(self, value: Value) -> None:
        value.kind, value.word = "expression", self.take()
        while self.word[:1].isalpha():
            if self.take() == "inrange":
                self.skip_group()
        self.expect("(")
        if value.word == "getelementptr":
            value.source = self.type()
            self.expect(",")
        parts = []
        while True:
            self.accept("inrange")
            if _INTEGER(self.word):
                self.take()
            else:
                parts.append(self.typed_value())
            if not self.accept(","):
                break
        if self.accept("to"):
            self.type()
        self.expect(")")
        if not parts:
            raise Unexpected("expected a value")
        value.parts = tuple(parts)

    def _metadata(self, value: Value) -> None:
        value.kind, hole = "metadata", self.holes[self.index]
        value.word = self.take()
        if value.word == "!DIArgList" and self.accept("("):
            value.parts = self.values_until(")")
        elif value.word != "!" or (self.word == "{" and self.here == self.behind):
            self.skip_group()
        elif not (self.here == self.behind and self.accept('"')):
            value.hole = hole


def as_parameter(value: Value) -> Parameter:
    if not value.attributes:
        return Parameter(value.type)
    attributes = abi_attributes(value.attributes)
    return Parameter(value.type, attributes, value.pointee if attributes else None)


def abi_attributes(words: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(sorted(ABI_ATTRIBUTES.intersection(words))) if words else ()


def is_convention(word: str) -> bool:
    return word.endswith("cc") or word.startswith(CONVENTION_PREFIXES) or (word[:2] == "cc" and word[2:].isdigit())


def convention(words: tuple[str, ...]) -> str:
    return next((word.replace("cc0", "ccc") for word in words if is_convention(word)), "ccc")
