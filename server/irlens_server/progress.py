"""Progress of work on another thread, shown in the editor once it has taken a while."""

import asyncio
from typing import Any
from uuid import uuid4

from lsprotocol import types as lsp
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

_QUIET_SECONDS = _PERIOD_SECONDS = 0.3
# The event loop holds its tasks only weakly.
_followers: set[asyncio.Task[None]] = set()


class Progress:
    """The working thread only sets `step`. The event loop does the sending."""

    def __init__(self, server: LanguageServer, title: str) -> None:
        self._server, self._title = server, title
        self.step = ("reading", 0)

    def indexed(self, done: int, total: int) -> None:
        self.step = "reading functions", min(90 * done // total, 90)

    def follow(self, work: "asyncio.Future[Any]") -> None:
        _followers.add(follower := asyncio.ensure_future(self._show(work)))
        follower.add_done_callback(_followers.discard)

    async def _show(self, work: "asyncio.Future[Any]") -> None:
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
