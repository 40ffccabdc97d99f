"""Completion."""

from lsprotocol import types as lsp

from irlens.editing.completion import complete
from irlens.editing.context import context_at
from irlens.program.glossary import explain
from irlens.syntax.module import Place
from irlens_server.server import Server

_MOST_ITEMS = 100
_KINDS = {
    "value": lsp.CompletionItemKind.Variable,
    "label": lsp.CompletionItemKind.Reference,
    "function": lsp.CompletionItemKind.Function,
    "global": lsp.CompletionItemKind.Field,
    "type": lsp.CompletionItemKind.Struct,
    "constant": lsp.CompletionItemKind.Constant,
    "keyword": lsp.CompletionItemKind.Keyword,
    "reference": lsp.CompletionItemKind.Reference,
}


def register(server: Server) -> None:
    @server.feature(lsp.TEXT_DOCUMENT_COMPLETION, lsp.CompletionOptions(trigger_characters=list("%@!#$")))
    def completion(params: lsp.CompletionParams) -> lsp.CompletionList:
        module, item, offset = server.cursor(params.text_document.uri, params.position)
        context = context_at(item, offset)
        replaced = server.positions.range(Place(module, item, context.start, context.end))
        items = []
        for rank, (name, kind, detail, prefix) in enumerate(complete(module, item, context, _MOST_ITEMS)):
            entry = explain(name, context.expected.opcode)
            items.append(
                lsp.CompletionItem(
                    prefix + name,
                    kind=_KINDS[kind],
                    detail=detail or None,
                    documentation=entry and lsp.MarkupContent(lsp.MarkupKind.Markdown, entry.text),
                    sort_text=f"{rank:03}",
                    filter_text=name,
                    text_edit=lsp.TextEdit(replaced, prefix + name),
                )
            )
        # Some candidates appear only once a letter or a sigil is typed.
        return lsp.CompletionList(len(items) == _MOST_ITEMS or not context.typed, items)
