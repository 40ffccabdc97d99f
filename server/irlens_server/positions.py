"""Converts between offsets and LSP positions, in the encoding that the client chose."""

from pathlib import Path

from lsprotocol import types as lsp

from irlens.syntax.module import Edit, Module, Place

_CODECS = {"utf-8": ("utf-8", 1), "utf-16": ("utf-16-le", 2), "utf-32": ("utf-32-le", 4)}


class Positions:
    def __init__(self, encoding: str = "utf-16") -> None:
        self._codec, self._unit = _CODECS[encoding]
        # An open document keeps the spelling of its URI that the client used.
        self.uris: dict[str, str] = {}

    def units(self, text: str) -> int:
        """The length of some text in the client's code units."""
        return len(text) if text.isascii() else len(text.encode(self._codec, "replace")) // self._unit

    def offset(self, module: Module, position: lsp.Position) -> int:
        line = module.line_text(position.line)
        column = min(position.character, len(line))
        if not line.isascii():
            before = line.encode(self._codec, "replace")[: position.character * self._unit]
            column = len(before.decode(self._codec, "ignore"))
        return module.line_start(position.line) + column

    def line_and_character(self, module: Module, offset: int) -> tuple[int, int]:
        line, column = module.position(offset)
        item, within = module.item_at(offset)
        if within >= column and item.text.isascii():
            return line, column
        # Counting on from the last answer keeps the many positions of one long line from each measuring all of it.
        last_line, last, units = module.memo.get(self, (-1, 0, 0))
        if last_line != line:
            last, units = offset - column, 0
        units += self.units(module.slice(last, offset)) if last <= offset else -self.units(module.slice(offset, last))
        module.memo[self] = line, offset, units
        return line, units

    def position(self, module: Module, offset: int) -> lsp.Position:
        return lsp.Position(*self.line_and_character(module, offset))

    def between(self, module: Module, start: int, end: int) -> lsp.Range:
        return lsp.Range(self.position(module, start), self.position(module, end))

    def range(self, place: Place) -> lsp.Range:
        return self.between(place.module, *place.span)

    def uri(self, module: Module) -> str:
        return self.uri_of(module.path)

    def uri_of(self, path: str) -> str:
        return self.uris.get(path) or Path(path).absolute().as_uri()

    def location(self, place: Place) -> lsp.Location:
        return lsp.Location(self.uri(place.module), self.range(place))

    def text_edit(self, module: Module, edit: Edit) -> lsp.TextEdit:
        return lsp.TextEdit(self.between(module, edit.start, edit.end), edit.text)
