"""Lets a request that reads a whole file share the event loop."""

import asyncio
from collections.abc import AsyncIterator, Iterable
from time import monotonic
from typing import TypeVar

T = TypeVar("T")
_SLICE_SECONDS = 0.002


async def paced(things: Iterable[T]) -> AsyncIterator[T]:
    """Each thing in turn, with pauses in which other requests run and this one can be cancelled."""
    deadline = monotonic() + _SLICE_SECONDS
    for thing in things:
        yield thing
        if monotonic() > deadline:
            await asyncio.sleep(0)
            deadline = monotonic() + _SLICE_SECONDS
