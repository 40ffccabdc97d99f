"""Folding: functions, blocks, runs of comments, and runs of one-line items such as metadata."""

from bisect import bisect_right
from itertools import groupby
from typing import NamedTuple

from lsprotocol import types as lsp

from irlens.program.regions import block_regions
from irlens.syntax.lexer import LINE_BREAK
from irlens.syntax.module import Module
from irlens.syntax.outline import Item
from irlens_server.features.navigation.pacing import paced
from irlens_server.server import Server


class Fold(NamedTuple):
    first: int
    last: int
    kind: str | None = None


def _row(item: Item, offset: int) -> int:
    return bisect_right(item.line_starts, offset) - 1


def _inner_folds(item: Item) -> list[Fold]:
    """Blocks and comments, in lines from the item's first."""
    if Fold not in item.memo:
        folds = [
            Fold(_row(item, one.whole.start), _row(item, one.whole.end))
            for one in block_regions(item)
            if one.label.end > one.label.start
        ]
        lines = enumerate(LINE_BREAK.split(item.text))
        for is_comment, run in groupby(lines, lambda line: line[1].lstrip("\ufeff \t").startswith(";")):
            rows = [row for row, _ in run]
            folds += [Fold(rows[0], rows[-1], lsp.FoldingRangeKind.Comment)] if is_comment else []
        folds += [
            Fold(_row(item, one.start), _row(item, one.end - 1), lsp.FoldingRangeKind.Comment)
            for one in (item.code.mentions if "/*" in item.text else ())
            if one.role == "comment"
        ]
        item.memo[Fold] = [fold for fold in folds if fold.last > fold.first]
    found: list[Fold] = item.memo[Fold]
    return found


def _last_line(module: Module, index: int) -> int:
    item = module.items[index]
    return module.first_lines[index] + _row(item, item.content.end)


async def _folds(module: Module, limit: int | None) -> list[Fold]:
    """The outer folds come first, so that a client's limit drops blocks and not functions."""
    lines, outer, tall = module.first_lines, [], []
    async for kind, run in paced(groupby(range(len(module.items)), lambda index: module.items[index].kind)):
        indices = list(run)
        if len(indices) > 1 and kind in ("type", "comdat", "global", "declare", "attributes", "metadata", "summary"):
            outer.append(Fold(lines[indices[0]], _last_line(module, indices[-1]), lsp.FoldingRangeKind.Region))
        tall += [index for index in indices if lines[index + 1] - lines[index] > (index + 1 < len(module.items))]
    async for index in paced(tall):
        item = module.items[index]
        # The closing brace stays in view.
        last = _last_line(module, index) - (item.kind == "define")
        outer += [Fold(lines[index], last)] if item.name else []
    folds = [fold for fold in outer if fold.last > fold.first]
    async for index in paced(tall):
        if limit is not None and len(folds) >= limit:
            break
        base = lines[index]
        folds += [Fold(base + first, base + last, kind) for first, last, kind in _inner_folds(module.items[index])]
    return folds[:limit]


def register(server: Server) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_FOLDING_RANGE)
    async def folding_ranges(params: lsp.FoldingRangeParams) -> list[lsp.FoldingRange]:
        limit = server.supports("text_document.folding_range.range_limit")
        module = server.document(params.text_document.uri).module
        folds = await _folds(module, limit if isinstance(limit, int) else None)
        folds.sort(key=lambda fold: (fold.first, -fold.last))
        return [lsp.FoldingRange(first, last, kind=kind) for first, last, kind in folds]
