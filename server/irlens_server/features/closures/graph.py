"""The graph view: as a page for a client that can show one, and in the browser for any other."""

from pathlib import Path
from typing import Any

from lsprotocol import types as lsp
from platformdirs import user_cache_path

from irlens_server.features.closures.hierarchy import find_function
from irlens_server.server import Server

GRAPH_PAGE, GRAPH_LOCATION, OPEN_GRAPH = "irlens/graphPage", "irlens/graphLocation", "irlens.openGraph"


def register(server: Server) -> None:
    async def page_at(uri: str, line: int = 0, mode: str = "calls") -> str:
        # networkx is slow to import, and often no graph is ever drawn.
        from irlens_server.graph_page.page import page

        module, item, _ = server.cursor(uri, lsp.Position(line, 0))
        analysis = await server.scheduler.analysis(module)
        centre = analysis.program.resolve(analysis.program.number_of(module), item.name)
        return await server.scheduler.run(lambda _: page([analysis], [(analysis, centre)], mode=mode))

    @server.feature(GRAPH_PAGE)
    async def graph_page(params: Any) -> str:
        return await page_at(params.uri, params.line, params.mode)

    @server.feature(GRAPH_LOCATION)
    async def graph_location(params: Any) -> lsp.Location | None:
        """Where a row of a function is now, since the text may have changed after the page was made."""
        found = await find_function(server, params.path, params.name)
        if found is None or found[1] not in found[0].entries:
            return None
        module, item, _, _ = found[0].program.place(found[1])
        start = lsp.Position(module.first_lines[module.index_of(item)] + params.row, 0)
        return lsp.Location(server.positions.uri(module), lsp.Range(start, start))

    @server.command(OPEN_GRAPH)
    async def open_graph(*arguments: Any) -> None:
        """Takes a URI, a line and a mode. Some editors pass nothing, and get the document that was opened last."""
        given = arguments or tuple(server.files.documents)[-1:]
        if not given:
            server.warn("open a module first")
            return
        html = await page_at(*given)
        file = user_cache_path("irlens") / f"{Path(server.document(given[0]).module.path).name}.html"
        file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        file.write_text(html, encoding="utf-8")
        if server.supports("window.show_document.support"):
            shown = await server.window_show_document_async(lsp.ShowDocumentParams(file.as_uri(), external=True))
            if shown and shown.success:
                return
        server.window_show_message(lsp.ShowMessageParams(lsp.MessageType.Info, f"irlens: the graph is in {file}"))
