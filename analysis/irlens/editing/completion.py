"""What could be typed at a cursor, best first. Values of the wrong type are left out."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from irlens.editing.context import Context
from irlens.editing.signatures import parameter_type
from irlens.program import glossary
from irlens.program.layout import layout_of
from irlens.syntax import keywords, types
from irlens.syntax.lexer import is_numbered, spell
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens.syntax.types import Type

_LONGEST_DETAIL = 120
_COMMON_TYPES = ("ptr", "i32", "i64", "i8", "i1", "i16", "i128", "void", *types.FLOAT_BITS)
_TOP_LEVEL = ("define", "declare", "attributes", "source_filename", "target triple", "target datalayout", "module asm")
_ATTACHMENTS = "dbg tbaa range nonnull noundef align prof noalias alias.scope invariant.load llvm.loop".split()
_WITHOUT_RESULT = {"store", "fence", *keywords.TERMINATORS} - {"invoke", "callbr", "catchswitch"}
_FAST_MATH = ("fast", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc")
_FLAGS = {
    **dict.fromkeys(("add", "sub", "mul", "shl", "trunc"), ("nuw", "nsw")),
    **dict.fromkeys(("udiv", "sdiv", "lshr", "ashr"), ("exact",)),
    **dict.fromkeys(("fadd", "fsub", "fmul", "fdiv", "frem", "fneg"), _FAST_MATH),
    **dict.fromkeys(("load", "store"), ("volatile", "atomic")),
    **dict.fromkeys(("zext", "uitofp"), ("nneg",)),
    "or": ("disjoint",),
    "getelementptr": ("inbounds", "nuw", "nusw"),
    "cmpxchg": ("weak", "volatile"),
    "global": ("global", "constant", "unnamed_addr", "alias"),
}
# Statements that need one of these before their first type.
_SELECTORS = {
    "icmp": "eq ne ugt uge ult ule sgt sge slt sle".split(),
    "fcmp": "oeq one ogt oge olt ole ord ueq une ugt uge ult ule uno true false".split(),
    "atomicrmw": "xchg add sub and nand or xor max min umax umin fadd fsub fmax fmin".split(),
}
# The kinds of glossary word that may stand before a statement's first type.
_LEADING_KINDS = {
    **dict.fromkeys(keywords.CALLS, ("calling convention",)),
    **dict.fromkeys(("define", "declare"), ("linkage", "visibility", "calling convention")),
    "global": ("linkage", "visibility"),
}


class Candidate(NamedTuple):
    """`kind` is value, label, function, global, type, constant, keyword or reference.

    `prefix` is inserted before `name`, which is what the user types to find it.
    """

    name: str
    kind: str
    detail: str = ""
    prefix: str = ""


def _words(kind: str, words: Iterable[str]) -> list[Candidate]:
    return [Candidate(word, kind) for word in words]


def _glossary(*kinds: str) -> list[Candidate]:
    return _words("keyword", [word for (_, word), entry in glossary.entries().items() if entry.kind in kinds])


def _constants(type: Type) -> list[Candidate]:
    own = ("true", "false") if type is types.BOOL else ("null",) if type.kind == "ptr" else ()
    return _words("constant", (*own, "zeroinitializer", "poison", "undef"))


class _Completer:
    def __init__(self, module: Module, item: Item, context: Context) -> None:
        self.module, self.item, self.context, self.expected = module, item, context, context.expected
        self.sigil = context.typed[:1] if context.typed[:1] in "%@!#$" else ""
        self.sought = context.typed.removeprefix(self.sigil).strip('"').lower()
        code = item.code
        opened = item.kind == "define" and code.span(code.header).end <= context.start
        self.in_body = opened and not (code.closing and code.span(code.closing).end <= context.start)

    def _matching(self, sigil: str) -> Iterator[Item]:
        """The items that hold the typed text: first those whose names start with it."""
        if self.sigil not in ("", sigil):
            return
        table, sought, later = self.module.table(sigil), self.sought, []
        for name in table:
            at = name.find(sought) if sigil == "!" else name.lower().find(sought)
            if at == 0:
                yield self.module.items[table[name]]
            elif at > 0:
                later.append(self.module.items[table[name]])
        yield from later

    def _named(self, sigil: str, items: Iterable[Item]) -> Iterator[Candidate]:
        for item in items:
            kind = "function" if item.is_function else item.kind if item.kind in ("global", "type") else "reference"
            name, rest = sigil + spell(item.name), item.text[item.name_span[1] :][:_LONGEST_DETAIL]
            detail = (item.text[: item.name_span[0]] + rest.partition("\n")[0]).strip(" =\r{")
            yield Candidate(name, kind, detail)

    def _top_level(self, sigil: str) -> Iterator[Candidate]:
        found = self._matching(sigil)
        return self._named(sigil, (one for one in found if is_numbered(one.name)) if sigil == "!" else found)

    def _callees(self, result: Type) -> Iterator[Candidate]:
        """Functions that return the stated type come first."""
        fitting, others = [], []
        ending = f" {result} "
        for item in self._matching("@"):
            if item.is_function and item.text.endswith(ending, 0, item.name_span[0]):
                fitting.append(item)
            else:
                others.append(item)
        return self._named("@", chain(fitting, others))

    def _locals(self) -> Iterator[tuple[str, Type]]:
        """Nearest first. Only a phi may use what the rest of its own block defines."""
        if not self.in_body or self.sigil not in ("", "%"):
            return
        code, passed, layout = self.item.code, self.context.passed, layout_of(self.module)
        is_phi = self.expected.opcode == "phi"
        block_end = code.block_of(code.instructions[passed - 1]).end if passed and not is_phi else passed
        earlier = [one for one in code.instructions[:passed] if is_phi or one.result != self.expected.result]
        for one in reversed(earlier):
            if one.result:
                yield one.result, layout.type_of(one.shape)
        yield from zip(code.parameters, [value.type for value in code.header.shape.operands])
        for one in code.instructions[block_end:]:
            if one.result:
                yield one.result, layout.type_of(one.shape)

    def _values(self, wanted: Type | None, typed: bool = False) -> Iterator[Candidate]:
        for name, type in self._locals():
            if wanted in (None, type) or (type is types.UNKNOWN and not typed):
                prefix = f"{type} " if typed and type is not types.UNKNOWN else ""
                yield Candidate("%" + spell(name), "value", type.text, prefix)
        if not typed and wanted:
            yield from _constants(wanted)
        if (wanted is None or wanted.kind == "ptr") and (self.sigil or not typed):
            prefix = f"{wanted or types.PTR} " * typed
            yield from (one._replace(prefix=prefix) for one in self._top_level("@"))

    def _labels(self, prefix: str = "") -> list[Candidate]:
        # Nothing may branch to the entry block.
        every = self.item.code.blocks
        blocks = every[: self.expected.opcode == "phi"] + [block for block in every[1:] if block.label]
        return [Candidate("%" + spell(block.name), "label", prefix=prefix) for block in blocks]

    def _types(self) -> Iterator[Candidate]:
        return chain(_words("type", _COMMON_TYPES), self._top_level("%"))

    def _operand_type(self) -> Type | None:
        expected = self.expected
        if expected.opcode == "ret":
            return self.item.code.header.shape.type
        if expected.opcode == "br":
            return types.BOOL
        return parameter_type(self.module, expected.callee, expected.argument)

    def _operands(self) -> Iterator[Candidate]:
        wanted = self._operand_type()
        if self.expected.opcode == "br":
            yield from (Candidate("label", "keyword"), *self._labels("label "))
        if wanted:
            yield Candidate(wanted.text, "type")
            yield from self._values(wanted, typed=True)
        else:
            yield from _words("type", _COMMON_TYPES)
            yield from self._values(None, typed=True)
            yield from self._top_level("%")

    def _instructions(self) -> list[Candidate]:
        if self.expected.flags:
            return _words("keyword", ["call"])
        if not self.in_body:
            return _words("keyword", ["type"] if self.expected.result else _TOP_LEVEL)
        opcodes = keywords.OPCODES - _WITHOUT_RESULT if self.expected.result else keywords.OPCODES
        return _words("keyword", sorted(opcodes | keywords.TAIL_MARKS))

    def _references(self) -> Iterator[Candidate]:
        after_comma = self.item.text[: self.context.start].rstrip().endswith(",")
        if self.sigil == "!" and after_comma and self.item.kind != "metadata" and self.expected.argument < 0:
            return iter(_words("keyword", ["!" + kind for kind in _ATTACHMENTS]))
        return self._top_level(self.sigil)

    def _wanted(self) -> Iterable[Candidate]:
        expected = self.expected
        match expected.wanted:
            case "instruction":
                return self._instructions()
            case "type":
                return self._types()
            case "operand":
                return self._operands()
            case "value":
                attributes = _glossary("attribute") if expected.argument >= 0 and self.sought else []
                return chain(self._values(expected.type), attributes)
            case "callee":
                pointers = [(name, type) for name, type in self._locals() if type.kind == "ptr"]
                held = [Candidate("%" + spell(name), "value", type.text) for name, type in pointers]
                return chain(self._callees(expected.type), held)
            case "label":
                return self._labels()
        if self.sigil:
            return chain(self._values(None), self._top_level("%"))
        if expected.opcode in (*keywords.CALLS, "define", "declare", "directive") and self.sought:
            return _glossary("attribute")
        return self._labels("label ") if "label" in expected.keywords else ()

    def candidates(self) -> Iterable[Candidate]:
        expected = self.expected
        if self.sigil in ("!", "#", "$"):
            return self._references()
        selectors = _SELECTORS.get(expected.opcode, ())
        if expected.flags is not None and selectors and not set(selectors) & set(expected.flags):
            return _words("keyword", selectors)
        leading = []
        if expected.flags is not None:
            leading = _words("keyword", _FLAGS.get(expected.opcode, ())) + _glossary(
                *_LEADING_KINDS.get(expected.opcode, ())
            )
        required = _words("keyword", filter(str.isalpha, expected.keywords))
        leading = [one for one in leading if one.name not in (expected.flags or ())]
        return chain(required, leading, self._wanted()) if self.sought else chain(required, self._wanted(), leading)


def complete(module: Module, item: Item, context: Context, most: int) -> list[Candidate]:
    if context.typed.startswith((";", '"', '!"')):
        return []
    completer = _Completer(module, item, context)
    sigil, sought = completer.sigil, completer.sought
    fitting = (one for one in completer.candidates() if one.name.startswith(sigil) and sought in one.name.lower())
    return list(islice(fitting, most))
