"""Hover for instructions, attributes, calling conventions, linkages and other keywords."""

from irlens.program.glossary import explain
from irlens.program.names import word_at
from irlens.program.regions import statement_at
from irlens_server import markdown
from irlens_server.server import Cursor, Server


def register(server: Server) -> None:
    async def hover(cursor: Cursor) -> str:
        _, item, offset = cursor
        span = word_at(item, offset)
        if span is None:
            return ""
        statement, word = statement_at(item, offset), item.text[span.start : span.end]
        entry = explain(word, statement.opcode if statement else item.kind)
        return f"{markdown.code(word)} · {entry.kind} · [LangRef]({entry.link})\n\n{entry.text}" if entry else ""

    server.hover_sources.append(hover)
