"""Progress of work on another thread, shown in the editor once it has taken a while."""

import asyncio
from uuid import uuid4

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

_QUIET_SECONDS = _PERIOD_SECONDS = 0.3


class Progress:
    """The working thread only sets `step`. The event loop does the sending."""

    def __init__(self, server: LanguageServer, title: str) -> None:
        self._server, self._title = server, title
        self.step = ("reading", 0)

    def indexed(self, done: int, total: int) -> None:
        self.step = "reading functions", min(90 * done // total, 90)

    async def follow(self, work: "asyncio.Future[object]") -> None:
        window, bar, token = self._server.client_capabilities.window, self._server.work_done_progress, str(uuid4())
        await asyncio.wait([work], timeout=_QUIET_SECONDS)
        if work.done() or not (window and window.work_done_progress):
            return
        try:
            await bar.create_async(token)
        except JsonRpcException:
            return
        bar.begin(token, lsp.WorkDoneProgressBegin(self._title, percentage=0))
        while not work.done():
            bar.report(token, lsp.WorkDoneProgressReport(message=self.step[0], percentage=self.step[1]))
            await asyncio.wait([work], timeout=_PERIOD_SECONDS)
        bar.end(token, lsp.WorkDoneProgressEnd())
        bar.tokens.pop(token, None)
