"""Semantic tokens for names, whose kinds a grammar cannot tell apart. Keywords and literals are left to it."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from itertools import chain, count
from typing import NamedTuple

from lsprotocol import types as lsp

from irlens.limits import InputError
from irlens.program.names import LABEL_ROLES, VALUE_ROLES
from irlens.syntax.code import Code, Mention
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens_server.features.closures.marks import closure_marks
from irlens_server.features.navigation.pacing import paced
from irlens_server.positions import Positions
from irlens_server.server import Server

TYPES = ["function", "variable", "parameter", "type", "label"]
MODIFIERS = ["definition", "static", "defaultLibrary", "env", "stub", "dynamic"]
_FUNCTION, _VARIABLE, _PARAMETER, _TYPE, _LABEL = range(len(TYPES))
_BIT = {name: 1 << position for position, name in enumerate(MODIFIERS)}
_KINDS_WITH_TOKENS = ("define", "declare", "global", "type")
_GLOBAL_ROLES = ("global", "global-definition", "block-owner")

# The start of a name in its item, and the modifier that closure analysis gives it.
Marks = list[tuple[int, str]]


class Run(NamedTuple):
    """One item's tokens, encoded as if the item began the file. The last is at `row` and `character`."""

    data: list[int]
    row: int
    character: int


def _classify(module: Module, code: Code, mention: Mention) -> tuple[int, int] | None:
    """A type and modifiers."""
    role, name = mention.role, mention.name
    modifiers = _BIT["definition"] if role.endswith("definition") else 0
    if role in VALUE_ROLES:
        return _PARAMETER if name in code.parameters else _VARIABLE, modifiers
    if role in LABEL_ROLES or role == "block":
        return _LABEL, modifiers
    if role in ("type", "type-definition"):
        return _TYPE, modifiers
    if role not in _GLOBAL_ROLES:
        return None
    if _is_function(module, name):
        return _FUNCTION, modifiers | _BIT["defaultLibrary"] * name.startswith("llvm.")
    return _VARIABLE, modifiers | _BIT["static"]


def _is_function(module: Module, name: str) -> bool:
    item = module.find("@", name)
    return bool(item and item.is_function)


def _encode(positions: Positions, module: Module, item: Item, mentions: Iterable[Mention], marks: Marks) -> Run:
    code, text, line_starts = item.code, item.text, item.line_starts
    data: list[int] = []
    marked: defaultdict[int, int] = defaultdict(int)
    for start, modifier in marks:
        marked[start] |= _BIT[modifier]
    row = character = measured = 0
    for mention in mentions:
        if kind := _classify(module, code, mention):
            rows = bisect_right(line_starts, mention.start, row) - 1 - row
            if rows:
                row, character = row + rows, 0
                measured = line_starts[row]
            step = positions.units(text[measured : mention.start])
            character, measured = character + step, mention.start
            length = positions.units(text[mention.start : mention.end])
            data += (rows, step, length, kind[0], kind[1] | marked.get(mention.start, 0))
    return Run(data, row, character)


class _Remembered(NamedTuple):
    """An item's run, with everything outside the item that it depends on."""

    globals: list[str]
    are_functions: list[bool]
    marks: Marks
    run: Run


def _whole_run(positions: Positions, module: Module, item: Item, marks: Marks) -> Run:
    known: _Remembered | None = item.memo.get(_Remembered)
    names = known.globals if known else list({one.name for one in item.code.mentions if one.role in _GLOBAL_ROLES})
    are_functions = [_is_function(module, name) for name in names]
    if known is None or (known.are_functions, known.marks) != (are_functions, marks):
        run = _encode(positions, module, item, item.code.mentions, marks)
        known = item.memo[_Remembered] = _Remembered(names, are_functions, marks, run)
    return known.run


def _run_between(positions: Positions, module: Module, item: Item, marks: Marks, start: int, end: int) -> Run:
    if start <= 0 and end >= len(item.text):
        return _whole_run(positions, module, item, marks)
    mentions = item.code.mentions
    first = bisect_right(mentions, start, key=lambda mention: mention.end)
    last = bisect_left(mentions, end, key=lambda mention: mention.start)
    return _encode(positions, module, item, mentions[first:last], marks)


def _difference(old: list[list[int]], new: list[list[int]]) -> list[lsp.SemanticTokensEdit]:
    """One edit that spans the items that differ."""
    shorter = min(len(old), len(new))
    head = next((index for index in range(shorter) if old[index] != new[index]), shorter)
    tail = next((index for index in range(shorter - head) if old[~index] != new[~index]), shorter - head)
    removed, added = sum(map(len, old[head : len(old) - tail])), _joined(new[head : len(new) - tail])
    return [lsp.SemanticTokensEdit(sum(map(len, old[:head])), removed, added)] if removed or added else []


def _joined(pieces: list[list[int]]) -> list[int]:
    return list(chain.from_iterable(pieces))


def register(server: Server) -> None:
    legend = lsp.SemanticTokensLegend(TYPES, MODIFIERS)
    last_sent: dict[str, tuple[str, list[list[int]]]] = {}
    result_ids = map(str, count())

    async def pieces_between(module: Module, start: int, end: int) -> list[list[int]]:
        """Each item's tokens, with the first made relative to the token before it."""
        pieces, line, character = [], 0, 0
        indices = range(module.index_at(start), module.index_at(end) + 1)
        async for index in paced(one for one in indices if module.items[one].kind in _KINDS_WITH_TOKENS):
            item, base = module.items[index], module.starts[index]
            marks: Marks = []
            # A type with no size stops closure analysis, but names still have their kinds.
            with suppress(InputError):
                marks = await closure_marks(server, module, item)
            run = _run_between(server.positions, module, item, marks, start - base, end - base)
            if run.data:
                item_line, indent = server.positions.line_and_character(module, base)
                rows, column = run.data[:2]
                lines = item_line + rows - line
                pieces.append([lines, column + (0 if rows else indent) - (0 if lines else character), *run.data[2:]])
                line, character = item_line + run.row, run.character + (0 if run.row else indent)
        return pieces

    async def whole_file(uri: str) -> tuple[str, list[list[int]]]:
        module = server.document(uri).module
        result = next(result_ids), await pieces_between(module, 0, module.starts[-1])
        if uri in server.files.documents:
            last_sent[uri] = result
        return result

    def forget_closed(uri: str) -> None:
        if uri not in server.files.documents:
            last_sent.pop(uri, None)

    server.on_change.append(forget_closed)

    @server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_RANGE, legend)
    async def in_range(params: lsp.SemanticTokensRangeParams) -> lsp.SemanticTokens:
        module = server.document(params.text_document.uri).module
        start, end = (server.positions.offset(module, one) for one in (params.range.start, params.range.end))
        return lsp.SemanticTokens(_joined(await pieces_between(module, start, end)))

    @server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL, legend)
    async def full(params: lsp.SemanticTokensParams) -> lsp.SemanticTokens:
        result_id, pieces = await whole_file(params.text_document.uri)
        return lsp.SemanticTokens(_joined(pieces), result_id)

    @server.feature(lsp.TEXT_DOCUMENT_SEMANTIC_TOKENS_FULL_DELTA, legend)
    async def delta(params: lsp.SemanticTokensDeltaParams) -> lsp.SemanticTokens | lsp.SemanticTokensDelta:
        old_id, old = last_sent.get(params.text_document.uri, (None, []))
        result_id, pieces = await whole_file(params.text_document.uri)
        if old_id != params.previous_result_id:
            return lsp.SemanticTokens(_joined(pieces), result_id)
        return lsp.SemanticTokensDelta(_difference(old, pieces), result_id)
