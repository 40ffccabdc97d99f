"""What the parser makes of a skeleton. A shape holds hole numbers in place of names, and is shared."""

from collections.abc import Iterator

from irlens.syntax.types import NO_SIGNATURE, VOID, Signature, Type


class Value:
    """An operand or a parameter. `start`, `at` and `end` are skeleton offsets: its type, itself, its end.

    `kind` is local, global, int, float, null, undef, zero, aggregate, string, expression, blockaddress, asm,
    metadata, unnamed (a parameter with no name) or other. `word` is a literal's text or an expression's opcode.
    """

    hole = -1
    word = ""
    parts: tuple["Value", ...] = ()
    source: Type = VOID
    attributes: tuple[str, ...] = ()
    pointee: Type | None = None
    type_end = 0

    def __init__(self, kind: str, type: Type, at: int) -> None:
        self.kind, self.type = kind, type
        self.start = self.at = self.end = at

    @property
    def number(self) -> int | None:
        if self.kind == "int":
            return int(self.word == "true") if self.word in ("true", "false") else int(self.word)
        return 0 if self.kind == "zero" else None

    def walk(self) -> Iterator["Value"]:
        yield self
        for part in self.parts:
            yield from part.walk()

    def uncast(self) -> "Value":
        """The value under any constant pointer casts."""
        value = self
        while value.kind == "expression" and value.word in ("bitcast", "addrspacecast"):
            value = value.parts[0]
        return value


class Shape:
    """One statement: an instruction, a label, a debug record, or a top-level definition's header.

    `type` is the result's type (UNKNOWN for `extractvalue`: ask `Layout.type_of`), or a global's value type.
    `source` is the type that an `alloca` or a `getelementptr` names. A call's `operands` are its arguments and
    a header's are its parameters. `labels` holds the holes of successors, or of a phi's predecessors.
    """

    opcode = ""
    type: Type = VOID
    source: Type = VOID
    result = -1
    operands: tuple[Value, ...] = ()
    # Operand bundles, and a header's personality, prefix and prologue.
    extras: tuple[Value, ...] = ()
    callee: Value | None = None
    signature: Signature = NO_SIGNATURE
    labels: tuple[int, ...] = ()
    indices: tuple[int, ...] = ()
    flags: tuple[str, ...] = ()
    label = ""
    align = 0
    debug = -1
    error = ""
    # Whether it is an instruction that needs no implicit name.
    ordinary = False

    # Skeleton offsets: the opcode (or `tail`), the result type, the parentheses (or a switch's `]`),
    # and the first `, !kind`.
    start = opcode_at = type_at = open_at = close_at = metadata_at = end = error_at = 0

    def values(self) -> Iterator[Value]:
        """Every value that the statement mentions, nested constants included."""
        for value in (*([self.callee] if self.callee else ()), *self.operands, *self.extras):
            yield from value.walk()
