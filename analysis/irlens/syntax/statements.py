"""Parses instructions, labels and the headers of top-level definitions into shapes."""

from collections.abc import Callable

from irlens.syntax import types
from irlens.syntax.cursor import Unexpected
from irlens.syntax.keywords import BINARY, CALLS, CASTS, ORDERINGS, TAIL_MARKS
from irlens.syntax.lexer import canonical
from irlens.syntax.shapes import Shape, Value
from irlens.syntax.types import Parameter, Type
from irlens.syntax.values import ValueParser, abi_attributes, as_parameter, convention

HEADERS = frozenset(("define", "declare", "global", "alias", "ifunc", "type", "directive"))
NOT_INSTRUCTIONS = HEADERS | {"label", "}", "debug", "uselistorder"}
_DIRECTIVES = ("attributes", "target", "source_filename", "module", "uselistorder_bb")
_ITEM_ENDS = ("", "uselistorder")


class StatementParser(ValueParser):
    def statements(self) -> tuple[Shape, ...]:
        """Every statement. One that is malformed carries an error, and parsing resumes at the next."""
        shapes = []
        while self.word:
            shape, first = Shape(), self.index
            shape.start = self.here
            try:
                self._statement(shape)
            except Unexpected as problem:
                self._recover(shape, first, str(problem))
            shape.end = self.behind
            shape.metadata_at = shape.metadata_at or shape.end
            shape.ordinary = shape.opcode not in NOT_INSTRUCTIONS and (shape.result >= 0 or shape.type is types.VOID)
            shapes.append(shape)
        return tuple(shapes)

    def _recover(self, shape: Shape, first: int, message: str) -> None:
        shape.error, shape.error_at, self.depth = message, self.here, 0
        if self.index == first:
            self.take()
        while self.word == "}" or (self.word and not self.at_statement()):
            self.take()
        if shape.opcode not in HEADERS:
            shape.opcode, shape.callee, shape.labels = "unknown", None, ()
            shape.operands = tuple(self._named_values(first, shape.result))
        elif shape.signature is types.NO_SIGNATURE:
            # A header that goes wrong only after its parameters keeps them, as it keeps its signature.
            shape.operands = ()

    def _named_values(self, first: int, defined: int) -> list[Value]:
        values = []
        for index in range(first, self.index):
            hole = self.holes[index]
            if hole >= 0 and hole != defined and self.roles[hole] in ("local", "global"):
                values.append(Value(self.roles[hole], types.UNKNOWN, self.starts[index]))
                values[-1].hole, values[-1].end = hole, self.starts[index] + 1
        return values

    def _statement(self, shape: Shape) -> None:
        word = self.word
        if word[-1] == ":" or (word == '"' and self.peek() == ":"):
            shape.opcode = "label"
            if word == '"':
                shape.result = self.hole('"', "label-definition")
            shape.label = canonical(self.take()[:-1])
            return
        if word == "@":
            self._global(shape)
            return
        if not self.index and (word[0] in "!$^" or word in _DIRECTIVES):
            self._directive(shape)
            return
        if word == "%":
            shape.result = self.hole("%", "type-definition" if self.peek(2) == "type" else "definition")
            shape.type = types.UNKNOWN
            self.expect("=")
        shape.opcode_at = self.here
        if self.word in TAIL_MARKS:
            shape.flags = (self.take(),)
        parse = _PARSERS.get("debug" if self.word.startswith("#dbg_") else self.word)
        if parse is None:
            raise Unexpected("expected an instruction")
        shape.opcode, shape.type = self.take(), types.VOID
        parse(self, shape)
        if shape.opcode not in NOT_INSTRUCTIONS:
            self._trailers(shape)

    def _directive(self, shape: Shape) -> None:
        """A top-level item of which only the names matter: metadata, a comdat, an attribute group, a setting."""
        shape.opcode = "directive"
        if self.accept("uselistorder_bb"):
            self.hole("@", "block-owner")
            self.expect(",")
            self.hole("%", "block")
        while self.word:
            self.skip()

    def _trailers(self, shape: Shape) -> None:
        while True:
            if self.word in ORDERINGS:
                self.attribute()
            elif self.word != ",":
                return
            elif self.peek()[:1] == "!":
                shape.metadata_at = shape.metadata_at or self.here
                self.take()
                self._attachment(shape)
            elif self.peek() == "align":
                self.take(), self.take()
                shape.align = self.number()
            else:
                self.take()
                if self.word != "addrspace":
                    raise Unexpected("expected 'align' or metadata")
                shape.type = self._suffixed(types.PTR)

    def _attachment(self, shape: Shape) -> None:
        kind = self.take()
        node = self.value(types.VOID)
        if kind == "!dbg":
            shape.debug = node.hole

    def _more(self) -> bool:
        """Takes a comma that another operand follows."""
        following = self.peek()
        return following[:1] != "!" and following not in ("align", "addrspace") and self.accept(",")

    def _operands(self, shape: Shape, least: int) -> None:
        shape.flags += self.leading_words()
        operands = [self.typed_value()]
        while self._more():
            operands.append(self.typed_value())
        if len(operands) < least:
            raise Unexpected("expected ','")
        shape.operands = tuple(operands)

    def _label(self) -> int:
        self.expect("label")
        return self.hole("%", "label")

    def _label_list(self) -> tuple[int, ...]:
        self.expect("[")
        return tuple(value.hole for value in self.values_until("]") if value.hole >= 0)

    def _binary(self, shape: Shape) -> None:
        shape.flags = self.leading_words()
        left = self.typed_value()
        self.expect(",")
        shape.operands, shape.type = (left, self.value(left.type)), left.type
        if shape.opcode in ("icmp", "fcmp"):
            shape.type = _like(left.type, types.BOOL)

    def _cast(self, shape: Shape) -> None:
        shape.flags = self.leading_words()
        shape.operands = (self.typed_value(),)
        self.expect("," if shape.opcode == "va_arg" else "to")
        shape.type = self.type()

    def _listed(self, shape: Shape) -> None:
        least, result = _LISTED[shape.opcode]
        self._operands(shape, least)
        shape.type = result([operand.type for operand in shape.operands])

    def _typed_first(self, shape: Shape) -> None:
        shape.flags = self.leading_words()
        shape.type_at = self.here
        shape.source = self.type()
        if shape.opcode == "alloca":
            shape.type = types.PTR
            shape.operands = (self.typed_value(),) if self._more() else ()
            return
        self.expect(",")
        self._operands(shape, 1)
        shape.type = shape.source
        if shape.opcode == "getelementptr":
            base = shape.operands[0].type
            wide = next((o.type for o in shape.operands if o.type.kind == "vector"), base)
            shape.type = base if base.kind == "vector" else _like(wide, base)

    def _aggregate(self, shape: Shape) -> None:
        operands = [self.typed_value()]
        if shape.opcode == "insertvalue":
            self.expect(",")
            operands.append(self.typed_value())
        self.expect(",")
        indices = [self.number()]
        while self._more():
            indices.append(self.number())
        shape.operands, shape.indices = tuple(operands), tuple(indices)
        shape.type = operands[0].type if shape.opcode == "insertvalue" else types.UNKNOWN

    def _phi(self, shape: Shape) -> None:
        shape.flags = self.leading_words()
        shape.type = self.type()
        values: list[Value] = []
        labels = []
        while self.word == "[" if not values else self._more():
            self.expect("[")
            values.append(self.value(shape.type))
            self.expect(",")
            labels.append(self.hole("%", "label"))
            self.expect("]")
        shape.operands, shape.labels = tuple(values), tuple(labels)

    def _return(self, shape: Shape) -> None:
        if self.word == "void" and self.peek() != "(":
            self.take()
        else:
            shape.operands = (self.typed_value(),)

    def _branch(self, shape: Shape) -> None:
        if self.word == "label":
            shape.labels = (self._label(),)
            return
        shape.operands = (self.typed_value(),)
        self.expect(",")
        if shape.opcode == "indirectbr":
            shape.labels = self._label_list()
            return
        labels = [self._label()]
        if shape.opcode == "br":
            self.expect(",")
            labels.append(self._label())
        else:
            self.expect("[")
            cases = []
            while not self.accept("]"):
                cases.append(self.typed_value())
                self.expect(",")
                labels.append(self._label())
            shape.close_at = self.behind - 1
            shape.operands += tuple(cases)
        shape.labels = tuple(labels)

    def _call(self, shape: Shape) -> None:
        shape.flags += self.leading_words()
        shape.type_at = self.here
        stated = self.type()
        shape.type = stated.elements[0] if stated.kind == "function" else stated
        shape.callee = self.value(types.PTR)
        variadic = self._parenthesised(shape, name_optional=False)
        fixed = len(shape.operands)
        if stated.kind == "function":
            fixed, variadic = len(stated.elements) - 1, bool(stated.count)
        self._sign(shape, min(fixed, len(shape.operands)), variadic)
        flags, bundled = [*shape.flags], list[Value]()
        while not self.at_statement() and self.word not in (",", "[", "to"):
            flags.append(self._function_attribute())
        if self.accept("["):
            while not self.accept("]"):
                self.accept(",")
                self.expect('"')
                self.expect("(")
                bundled += self.values_until(")")
        shape.flags, shape.extras = tuple(flags), tuple(bundled)
        if shape.opcode != "call":
            self.expect("to")
            shape.labels = (self._label(),)
            shape.labels += (self._label(),) if self.accept("unwind") else self._label_list()

    def _function_attribute(self) -> str:
        if not (self.word[:1].isalpha() or self.word[:1] in ('"', "#")):
            raise Unexpected("expected an attribute")
        return self.attribute()[0]

    def _parenthesised(self, shape: Shape, name_optional: bool) -> bool:
        shape.open_at = self.here
        self.expect("(")
        values: list[Value] = []
        variadic = False
        while self.word != ")":
            if values:
                self.expect(",")
            if self.accept("..."):
                variadic = True
                break
            values.append(self.typed_value(name_optional))
        shape.close_at, shape.operands = self.here, tuple(values)
        self.expect(")")
        return variadic

    def _sign(self, shape: Shape, fixed: int, variadic: bool) -> None:
        result = Parameter(shape.type, abi_attributes(shape.flags))
        parameters = tuple(map(as_parameter, shape.operands))
        shape.signature = types.make_signature(result, parameters, fixed, variadic, convention(shape.flags))

    def _function(self, shape: Shape) -> None:
        while self.word[:1] == "!":
            self._attachment(shape)
        shape.flags = self.leading_words()
        shape.type_at = self.here
        shape.type = self.type()
        shape.result = self.hole("@", "global-definition")
        variadic = self._parenthesised(shape, name_optional=True)
        self._sign(shape, len(shape.operands), variadic)
        for parameter in shape.operands:
            if parameter.hole >= 0:
                self.roles[parameter.hole] = "definition"
        flags, extras = [*shape.flags], []
        while self.word not in (("{",) if shape.opcode == "define" else _ITEM_ENDS):
            if self.word[:1] == "!":
                self._attachment(shape)
            elif self.word in ("personality", "prefix", "prologue"):
                self.take()
                extras.append(self.typed_value())
            else:
                flags.append(self._function_attribute())
        shape.flags, shape.extras = tuple(flags), tuple(extras)
        self.accept("{")

    def _global(self, shape: Shape) -> None:
        shape.opcode, shape.result = "global", self.hole("@", "global-definition")
        self.expect("=")
        shape.opcode_at = self.here
        shape.flags = self.leading_words()
        shape.opcode = next((word for word in ("alias", "ifunc") if word in shape.flags), "global")
        shape.type_at = self.here
        shape.type = self.type()
        if shape.opcode != "global":
            self.expect(",")
            shape.operands = (self.typed_value() if self.at_type() else self.value(types.PTR),)
        elif "external" not in shape.flags and "extern_weak" not in shape.flags:
            shape.operands = (self.value(shape.type),)
        flags = [*shape.flags]
        while self.word not in _ITEM_ENDS:
            if self.word[:1] == "!":
                self._attachment(shape)
            elif self.accept("align"):
                shape.align = self.number()
            elif not self.accept(","):
                flags.append(self._function_attribute())
        shape.flags = tuple(flags)

    def _type_definition(self, shape: Shape) -> None:
        shape.type = self.type()

    def _landingpad(self, shape: Shape) -> None:
        shape.type = self.type()
        clauses = []
        while self.word in ("cleanup", "catch", "filter"):
            if self.take() != "cleanup":
                clauses.append(self.typed_value())
        shape.operands = tuple(clauses)

    def _funclet(self, shape: Shape) -> None:
        self.take()
        shape.operands = (self.value(types.TOKEN),)
        if shape.opcode in ("catchpad", "cleanuppad"):
            self.expect("[")
            shape.operands += self.values_until("]")
        elif shape.opcode == "catchswitch":
            shape.labels = self._label_list()
        if shape.opcode not in ("catchret", "cleanupret"):
            shape.type = types.TOKEN
        if self.accept("unwind") and self.accept("to"):
            self.expect("caller")
        elif self.accept("to") or self.word == "label":
            shape.labels += (self._label(),)

    def _debug_record(self, shape: Shape) -> None:
        shape.flags, shape.opcode = (shape.opcode,), "debug"
        self.expect("(")
        operands = [self.value(types.METADATA)]
        while self.accept(","):
            operands.append(self.value(types.METADATA))
        self.expect(")")
        shape.operands = tuple(operands)

    def _use_list_order(self, shape: Shape) -> None:
        shape.operands = (self.typed_value(),)
        self.expect(",")
        self.skip_group()

    def _nothing(self, shape: Shape) -> None:
        """The keyword is the whole statement."""


def _like(model: Type, element: Type) -> Type:
    """`element`, or a vector of it as long as `model`."""
    if model.kind != "vector":
        return element
    return types.vector(model.count, element, "vscale" in model.text)


def _element(vector: Type) -> Type:
    return vector.elements[0] if vector.elements else types.UNKNOWN


# Opcodes whose operands are a plain list: how many they need, and their result given the operands' types.
_LISTED: dict[str, tuple[int, Callable[[list[Type]], Type]]] = {
    "store": (2, lambda given: types.VOID),
    "resume": (1, lambda given: types.VOID),
    "fneg": (1, lambda given: given[0]),
    "freeze": (1, lambda given: given[0]),
    "select": (3, lambda given: given[1]),
    "atomicrmw": (2, lambda given: given[1]),
    "cmpxchg": (3, lambda given: types.struct((given[1], types.BOOL))),
    "extractelement": (2, lambda given: _element(given[0])),
    "insertelement": (3, lambda given: given[0]),
    "shufflevector": (3, lambda given: _like(given[2], _element(given[0]))),
}
_PARSERS: dict[str, Callable[[StatementParser, Shape], None]] = {
    **dict.fromkeys((*BINARY, "icmp", "fcmp"), StatementParser._binary),
    **dict.fromkeys((*CASTS, "va_arg"), StatementParser._cast),
    **dict.fromkeys(_LISTED, StatementParser._listed),
    **dict.fromkeys(CALLS, StatementParser._call),
    **dict.fromkeys(("alloca", "load", "getelementptr"), StatementParser._typed_first),
    **dict.fromkeys(("extractvalue", "insertvalue"), StatementParser._aggregate),
    **dict.fromkeys(("br", "switch", "indirectbr"), StatementParser._branch),
    **dict.fromkeys(("define", "declare"), StatementParser._function),
    **dict.fromkeys(("catchswitch", "catchpad", "cleanuppad", "catchret", "cleanupret"), StatementParser._funclet),
    **dict.fromkeys(("unreachable", "fence", "}"), StatementParser._nothing),
    "phi": StatementParser._phi,
    "ret": StatementParser._return,
    "type": StatementParser._type_definition,
    "landingpad": StatementParser._landingpad,
    "debug": StatementParser._debug_record,
    "uselistorder": StatementParser._use_list_order,
}
