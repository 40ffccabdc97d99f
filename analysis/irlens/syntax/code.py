"""One top-level item, parsed: its header, blocks and instructions, with spans relative to the item."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from itertools import accumulate, pairwise
from operator import sub
from typing import NamedTuple

from irlens.lazy import lazy
from irlens.syntax import chunks, lexer
from irlens.syntax.keywords import TERMINATORS
from irlens.syntax.shapes import Shape, Value
from irlens.syntax.statements import HEADERS
from irlens.syntax.types import VOID

_MOST_JOINED = 16


class Span(NamedTuple):
    start: int
    end: int


class Statement:
    """A shape with its names. `index` counts instructions, and is -1 for any other statement."""

    __slots__ = ("at", "index", "names", "result", "shape")

    def __init__(self, shape: Shape, names: list[str], at: int, index: int, result: str) -> None:
        self.shape = shape
        self.names = names
        self.at = at
        self.index = index
        self.result = result

    @property
    def opcode(self) -> str:
        return self.shape.opcode

    @property
    def labels(self) -> list[str]:
        return [self.names[hole] for hole in self.shape.labels]

    @property
    def callee(self) -> str:
        """The function that a direct call names, or ''."""
        return self.global_name(self.shape.callee) if self.shape.callee else ""

    def local_name(self, value: Value) -> str:
        return self.names[value.hole] if value.kind == "local" else ""

    def global_name(self, value: Value) -> str:
        value = value.uncast()
        return self.names[value.hole] if value.kind == "global" else ""

    def refers_to(self, name: str) -> bool:
        """Whether one of its values has a name. `names` also holds those of other statements on its line."""
        return name in self.names and any(
            value.kind in ("local", "global") and self.names[value.hole] == name for value in self.shape.values()
        )

    def operand(self, position: int) -> str:
        """The name of the local value at an operand's position, or ''."""
        operands = self.shape.operands
        return self.local_name(operands[position]) if position < len(operands) else ""


class Block:
    """Instructions `first` up to `end`. `label` is None where the name is implicit."""

    __slots__ = ("end", "first", "label", "name")

    def __init__(self, name: str, first: int, label: Statement | None) -> None:
        self.name, self.first, self.end, self.label = name, first, first, label


class Mention(NamedTuple):
    """A name in the text. Its span includes the sigil, and leaves out a label's colon.

    Roles: definition, local, label-definition, label, block-owner and block (in a `blockaddress`),
    global-definition, global, type-definition, type, metadata, string, type-string, comment.
    """

    role: str
    name: str
    start: int
    end: int


class _Holes(NamedTuple):
    """Each hole's span, its offset in the skeleton, and the characters that the holes before it hide."""

    starts: list[int]
    ends: list[int]
    in_skeleton: list[int]
    hidden: list[int]


class Code:
    """Parsing never fails: a malformed statement has the opcode `unknown`, and is listed in `errors`."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.header = Statement(Shape(), [], 0, -1, "")
        self.parameters: list[str] = []
        self.instructions: list[Statement] = []
        self.blocks: list[Block] = []
        # Debug records and use-list orders, which mention values but are not instructions.
        self.records: list[Statement] = []
        self.closing: Statement | None = None
        self._open: Block | None = None
        self._numbered_until = self._next_number = 0
        self._chunks: list[chunks.Chunk] = []
        skeleton, self._names = lexer.split(text)
        # The fields of metadata and of attributes look like labels, so those items are not cut.
        self._read([skeleton] if skeleton.startswith(("!", "^", "attributes")) else chunks.cut(skeleton))

    def _read(self, pieces: list[str]) -> None:
        names, instructions, known, seen = self._names, self.instructions, chunks.known, self._chunks
        taken = at = 0
        pieces.reverse()
        while pieces:
            piece = pieces.pop()
            chunk = known.get(piece) or chunks.learn(piece, names, taken)
            if chunk.unfinished:
                piece, chunk = self._join(piece, chunk, pieces, taken)
            seen.append(chunk)
            held = names[taken : taken + chunk.holes]
            for shape in chunk.fixed or chunk.shapes_for(held):
                result = held[shape.result] if shape.result >= 0 else ""
                statement = Statement(shape, held, at, len(instructions), result)
                if (shape.ordinary and self._open) or self._place(statement):
                    instructions.append(statement)
                    if shape.opcode in TERMINATORS and self._open:
                        self._open.end, self._open = len(instructions), None
            taken += chunk.holes
            at += len(piece) + 1
        if self._open:
            self._open.end = len(instructions)

    def _join(self, piece: str, chunk: chunks.Chunk, rest: list[str], taken: int) -> tuple[str, chunks.Chunk]:
        """Mends a cut that fell inside a statement, as after `%x =` at the end of a line."""
        joined = piece
        for count in range(1, min(_MOST_JOINED, len(rest)) + 1):
            joined += "\n" + rest[-count]
            longer = chunks.learn(joined, self._names, taken)
            if longer.errors > longer.unfinished:
                break
            if not longer.unfinished:
                del rest[-count:]
                return joined, longer
        return piece, chunk

    def _place(self, statement: Statement) -> bool:
        """Takes any statement but an ordinary one in an open block. Returns whether it is an instruction."""
        shape = statement.shape
        opcode = shape.opcode
        if opcode == "label":
            if shape.result >= 0:
                statement.result = lexer.canonical('"' + statement.result)
            statement.result = statement.result or shape.label
            self._begin(statement.result, statement)
        elif opcode in HEADERS and not self.header.shape.opcode:
            self.header = statement
            if opcode in ("define", "declare"):
                for value in shape.operands:
                    self.parameters.append(self._numbered(statement.local_name(value)))
        elif opcode == "}":
            self.closing = statement
        elif opcode in ("debug", "uselistorder"):
            self.records.append(statement)
        else:
            if not self._open:
                self._begin("", None)
            if not statement.result and shape.type is not VOID and not shape.error:
                statement.result = self._numbered("")
            return True
        statement.index = -1
        return False

    def _begin(self, name: str, label: Statement | None) -> None:
        if self._open:
            self._open.end = len(self.instructions)
        self._open = Block(self._numbered(name), len(self.instructions), label)
        self.blocks.append(self._open)

    def _numbered(self, name: str) -> str:
        """`name`, or the number that LLVM gives a value or block that has none."""
        if name and not name.isdigit():
            return name
        if not name:
            for earlier in reversed(self.instructions[self._numbered_until :]):
                if lexer.is_numbered(earlier.result):
                    self._next_number = int(earlier.result[:18]) + 1
                    break
            name = str(self._next_number)
        if name.isascii():
            self._numbered_until, self._next_number = len(self.instructions), int(name[:18]) + 1
        return name

    @lazy
    def _holes(self) -> _Holes:
        # The parts come in threes: the text before a hole, its sigil, and its name.
        lengths = list(map(len, lexer.HOLE.split(self.text)))
        ends, hidden = list(accumulate(lengths)), list(accumulate(lengths[2::3], initial=0))
        return _Holes(ends[:-1:3], ends[2::3], list(map(sub, ends[:-1:3], hidden)), hidden)

    def offset(self, statement: Statement, at: int) -> int:
        """The offset in the item of an offset that a statement's shape holds."""
        at += statement.at
        return at + self._holes.hidden[bisect_left(self._holes.in_skeleton, at)]

    def span(self, statement: Statement, part: Value | None = None, typed: bool = False) -> Span:
        """The span of a statement, or of one of its values, with the value's type and attributes if `typed`."""
        start, end = statement.shape.start, statement.shape.end
        if part:
            start, end = part.start if typed else part.at, part.end
        return Span(self.offset(statement, start), self.offset(statement, end))

    def hole_span(self, statement: Statement, hole: int) -> Span:
        index = bisect_left(self._holes.in_skeleton, statement.at) + hole
        return Span(self._holes.starts[index], self._holes.ends[index])

    def source(self, statement: Statement, part: Value | None = None, typed: bool = False) -> str:
        start, end = self.span(statement, part, typed)
        return self.text[start:end]

    def roles_and_names(self) -> Iterator[tuple[str, str]]:
        """What fills each hole. Much cheaper than `mentions`, which also finds the spans and the labels."""
        return zip([role for chunk in self._chunks for role in chunk.roles], self._names)

    @lazy
    def mentions(self) -> list[Mention]:
        """Every name, string and comment, in order."""
        found = [
            Mention(role, name, start, end)
            for (role, name), start, end in zip(self.roles_and_names(), self._holes.starts, self._holes.ends)
            if role != "label-definition" and (name or role != "metadata")
        ]
        for block in self.blocks:
            if block.label:
                start, end = self.span(block.label)
                found.append(Mention("label-definition", block.name, start, end - 1))
        return sorted(found, key=lambda mention: mention.start)

    def mention_at(self, offset: int) -> Mention | None:
        """The mention that holds the offset, or that ends there."""
        index = bisect_right(self.mentions, offset, key=lambda mention: mention.start) - 1
        return self.mentions[index] if index >= 0 and offset <= self.mentions[index].end else None

    def addressed_blocks(self) -> list[tuple[Mention, Mention]]:
        """The function and the block that each `blockaddress` names."""
        parts = [mention for mention in self.mentions if mention.role in ("block-owner", "block")]
        return [(owner, block) for owner, block in pairwise(parts) if block.role == "block"]

    def instruction_at(self, offset: int) -> Statement | None:
        index = bisect_right(self.instructions, offset, key=lambda one: self.span(one).start) - 1
        if index >= 0 and offset <= self.span(self.instructions[index]).end:
            return self.instructions[index]
        return None

    def statements(self) -> Iterator[Statement]:
        yield self.header
        yield from self.instructions
        yield from self.records

    @lazy
    def errors(self) -> list[Statement]:
        return [statement for statement in self.statements() if statement.shape.error]

    @property
    def is_complete(self) -> bool:
        """Whether every statement was understood, and a function's body is closed."""
        return not self.errors and (self.header.opcode != "define" or self.closing is not None)

    @lazy
    def definitions(self) -> dict[str, Statement]:
        """The instruction that defines each local value. Parameters are in `parameters`."""
        return {one.result: one for one in reversed(self.instructions) if one.result}

    @lazy
    def block_named(self) -> dict[str, Block]:
        return {block.name: block for block in reversed(self.blocks)}

    def block_of(self, instruction: Statement) -> Block:
        return self.blocks[bisect_right(self.blocks, instruction.index, key=lambda block: block.first) - 1]

    @lazy
    def uses(self) -> dict[str, list[tuple[Statement, Value]]]:
        """Where each local value is used, debug records included."""
        found: dict[str, list[tuple[Statement, Value]]] = {}
        for statement in (*self.instructions, *self.records):
            for value in statement.shape.values():
                if value.kind == "local":
                    found.setdefault(statement.names[value.hole], []).append((statement, value))
        return found

    def definition_span(self, name: str) -> Span | None:
        """Where a local value or block is defined: its name, or what it stands for when that is implicit."""
        if name in self.parameters:
            value = self.header.shape.operands[self.parameters.index(name)]
            return self.span(self.header, value, typed=value.hole < 0)
        if instruction := self.definitions.get(name):
            named = instruction.shape.result >= 0
            return self.hole_span(instruction, instruction.shape.result) if named else self.span(instruction)
        if block := self.block_named.get(name):
            if block.label:
                start, end = self.span(block.label)
                return Span(start, end - 1)
            start = self.unlabelled_start(block.first)
            return Span(start, start)
        return None

    def unlabelled_start(self, first: int) -> int:
        """Where the block whose first instruction has this index begins: at that one's debug records."""
        before = self.span(self.instructions[first - 1] if first else self.header).end
        start = self.span(self.instructions[first]).start
        index = bisect_left(self.records, before, key=lambda one: self.span(one).start)
        return min([start, *[self.span(one).start for one in self.records[index : index + 1]]])
