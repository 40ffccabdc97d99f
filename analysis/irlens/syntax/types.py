"""Types and signatures. Both are interned, so `is` compares them."""

from typing import Any, NamedTuple

from irlens.syntax.lexer import spell

FLOAT_BITS = {
    "half": 16,
    "bfloat": 16,
    "float": 32,
    "double": 64,
    "x86_fp80": 80,
    "fp128": 128,
    "ppc_fp128": 128,
}
ABI_ATTRIBUTES = frozenset(
    "sret byval byref inalloca preallocated inreg signext zeroext nest swiftself swifterror swiftasync".split()
)
HIDDEN_ATTRIBUTES = ("nest", "swiftself")


class Type:
    """`kind` is void, int, float, ptr, struct, array, vector, named, function, opaque or other.

    `count` is a scalar's bits, an array's length, a pointer's address space, or 1 for a packed struct or a
    variadic function. A function's `elements` are its result and then its parameters.
    """

    __slots__ = ("count", "elements", "kind", "name", "text")

    def __init__(self, kind: str, text: str, count: int, elements: tuple["Type", ...], name: str) -> None:
        self.kind, self.text, self.count, self.elements, self.name = kind, text, count, elements, name

    def __repr__(self) -> str:
        return self.text

    def __reduce__(self) -> tuple[Any, ...]:
        return make_type, (self.kind, self.text, self.count, self.elements, self.name)


_types: dict[str, Type] = {}


def make_type(kind: str, text: str, count: int = 0, elements: tuple[Type, ...] = (), name: str = "") -> Type:
    return _types.get(text) or _types.setdefault(text, Type(kind, text, count, elements, name))


def integer(bits: int) -> Type:
    return make_type("int", f"i{bits}", bits)


def named(name: str) -> Type:
    return _named.get(name) or _named.setdefault(name, make_type("named", "%" + spell(name), name=name))


def struct(fields: tuple[Type, ...], packed: bool = False) -> Type:
    text = "{ " + ", ".join([field.text for field in fields]) + " }" if fields else "{}"
    return make_type("struct", f"<{text}>" if packed else text, int(packed), fields)


def array(count: int, element: Type) -> Type:
    return make_type("array", f"[{count} x {element.text}]", count, (element,))


def vector(count: int, element: Type, scalable: bool = False) -> Type:
    return make_type("vector", f"<{'vscale x ' * scalable}{count} x {element.text}>", count, (element,))


def function(result: Type, parameters: tuple[Type, ...], variadic: bool) -> Type:
    listed = ", ".join([parameter.text for parameter in parameters] + ["..."] * variadic)
    return make_type("function", f"{result.text} ({listed})", int(variadic), (result, *parameters))


_named: dict[str, Type] = {}
VOID = make_type("void", "void")
PTR = make_type("ptr", "ptr")
LABEL = make_type("other", "label")
METADATA = make_type("other", "metadata")
TOKEN = make_type("other", "token")
OPAQUE = make_type("opaque", "opaque")
UNKNOWN = make_type("other", "?")
BOOL = integer(1)


class Parameter(NamedTuple):
    """One parameter, argument or result, with only the attributes that bear on the ABI."""

    type: Type
    attributes: tuple[str, ...] = ()
    pointee: Type | None = None

    def __str__(self) -> str:
        return " ".join([self.type.text, *self.spelled_attributes()])

    def spelled_attributes(self) -> list[str]:
        typed = ("sret", "byval", "byref", "inalloca", "preallocated")
        return [f"{a}({self.pointee})" if self.pointee and a in typed else a for a in self.attributes]


class Signature:
    """A function's physical type, or a call's. A variadic call lists its extra arguments after `fixed`."""

    __slots__ = ("convention", "env_index", "fixed", "hidden", "parameters", "result", "variadic")

    def __init__(
        self,
        result: Parameter,
        parameters: tuple[Parameter, ...],
        fixed: int,
        variadic: bool,
        convention: str,
    ) -> None:
        self.result, self.parameters, self.fixed = result, parameters, fixed
        self.variadic, self.convention = variadic, convention
        # The hidden-env attribute, if any, and the position that an env has or would have.
        self.hidden = ""
        self.env_index = int(bool(parameters) and "sret" in parameters[0].attributes)
        for index, parameter in enumerate(parameters):
            for attribute in parameter.attributes:
                if attribute in HIDDEN_ATTRIBUTES:
                    self.hidden, self.env_index = attribute, index

    @property
    def could_take_env(self) -> bool:
        return self.env_index < self.fixed and self.parameters[self.env_index].type.kind == "ptr"

    def without_env(self) -> "Signature":
        at = self.env_index
        kept = self.parameters[:at] + self.parameters[at + 1 :]
        return make_signature(self.result, kept, self.fixed - (at < self.fixed), self.variadic, self.convention)

    def __repr__(self) -> str:
        return self.spelled("")

    def spelled(self, name: str) -> str:
        """As it stands after `declare`, given a name with its sigil."""
        listed = ", ".join([*map(str, self.parameters[: self.fixed]), *["..."] * self.variadic])
        before = [self.convention] * (self.convention != "ccc") + list(self.result.attributes)
        return " ".join([*before, self.result.type.text, f"{name}({listed})"])

    def __reduce__(self) -> tuple[Any, ...]:
        return make_signature, (self.result, self.parameters, self.fixed, self.variadic, self.convention)


_signatures: dict[object, Signature] = {}


def make_signature(
    result: Parameter, parameters: tuple[Parameter, ...], fixed: int, variadic: bool, convention: str
) -> Signature:
    key = (result, parameters, fixed, variadic, convention)
    return _signatures.get(key) or _signatures.setdefault(key, Signature(*key))


NO_SIGNATURE = make_signature(Parameter(VOID), (), 0, False, "ccc")
