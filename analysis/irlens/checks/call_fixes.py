"""Quick fixes that make a direct call agree with its callee."""

import re

from irlens.checks.finding import Fix
from irlens.program.abi import Difference
from irlens.syntax.code import Statement
from irlens.syntax.module import Place
from irlens.syntax.types import ABI_ATTRIBUTES, Signature


def _convention(at: Place, call: Statement, wanted: Signature) -> Fix:
    code = at.item.code
    start, end = (code.offset(call, offset) for offset in (call.shape.opcode_at, call.shape.type_at))
    own = "|".join([re.escape(call.shape.signature.convention), r"cc\s*\d+"])
    words = re.sub(rf"\s+(?:{own})\b", "", code.text[start:end])
    # The convention follows the opcode and any fast-math flags.
    head = re.match(
        r"(?:\s*\b(?:tail|musttail|notail|call|invoke|fast|nnan|ninf|nsz|arcp|contract|afn|reassoc)\b)+", words
    )
    split = head.end() if head else 0
    added = "" if wanted.convention == "ccc" else " " + re.sub(r"^cc(?=\d)", "cc ", wanted.convention)
    change = at._replace(start=start, end=end), words[:split] + added + words[split:]
    return Fix(f"Call with `{wanted.convention}`", (change,))


def _attributes(at: Place, call: Statement, wanted: Signature, position: int) -> Fix | None:
    code, value = at.item.code, call.shape.operands[position]
    if not ABI_ATTRIBUTES.issuperset(value.attributes):
        if ABI_ATTRIBUTES.intersection(value.attributes):
            return None
        start = end = code.offset(call, value.at)
        text = ""
    else:
        start, end = code.offset(call, value.type_end), code.offset(call, value.at)
        text = " "
    text += "".join(word + " " for word in wanted.parameters[position].spelled_attributes())
    return Fix(
        f"Pass argument {position + 1} as `{wanted.parameters[position]}`", ((at._replace(start=start, end=end), text),)
    )


def _constant(at: Place, call: Statement, wanted: Signature, position: int) -> Fix | None:
    code, value, type = at.item.code, call.shape.operands[position], wanted.parameters[position].type
    states_type = code.text[code.offset(call, call.shape.type_at) : code.offset(call, call.shape.open_at)].rstrip()
    if value.kind != "int" or type.kind != "int" or not 0 <= (value.number or 0) < (1 << type.count) // 2:
        return None
    if wanted.variadic or re.search(r"\)\s+@", states_type) or not value.word.isdigit():
        return None
    place = at._replace(start=code.offset(call, value.start), end=code.offset(call, value.type_end))
    return Fix(f"Pass argument {position + 1} as `{type}`", ((place, type.text),))


def fix_for(at: Place, call: Statement, wanted: Signature, found: list[Difference]) -> Fix | None:
    """A fix for the only difference that matters. With several, it is not plain which side is wrong."""
    difference, *others = found
    if any(
        other.severity != "information" and (other.kind, other.position) != (difference.kind, difference.position)
        for other in others
    ):
        return None
    if difference.kind == "convention":
        return _convention(at, call, wanted)
    if difference.position < 0 or (not wanted.variadic and len(wanted.parameters) != len(call.shape.operands)):
        return None
    if difference.position >= wanted.fixed:
        return None
    repair = _attributes if difference.kind == "attribute" else _constant
    return repair(at, call, wanted, difference.position)
