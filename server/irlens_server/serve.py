"""Builds the server from its features, and runs it over stdio."""

import asyncio
import gc
import logging
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import NoReturn

from pygls.io_ import StdoutWriter

from irlens_server.features import (
    boundaries,
    closures,
    code_actions,
    editing,
    hover,
    inlay_hints,
    lifecycle,
    navigation,
    sync,
)
from irlens_server.protocol import Protocol
from irlens_server.server import Server

FEATURES = (lifecycle, sync, hover, inlay_hints, code_actions, closures, boundaries, navigation, editing)
_LENGTH = re.compile(rb"content-length:\s*(\d+)", re.IGNORECASE).match


def _read_message() -> bytes | None:
    """The next body, or None once the editor has gone."""
    size = None
    while line := sys.stdin.buffer.readline():
        if stated := _LENGTH(line):
            size = int(stated[1])
        elif size is not None and not line.strip():
            return sys.stdin.buffer.read(size)
    return None


async def _listen(protocol: Protocol) -> NoReturn:
    """In place of pygls's loop, which leaves malformed messages unanswered and waits for threads at its end."""
    loop, reader = asyncio.get_running_loop(), ThreadPoolExecutor(1)
    try:
        while (body := await loop.run_in_executor(reader, _read_message)) is not None:
            try:
                protocol.receive(body)
            except Exception:
                logging.exception("A message could not be handled")
    finally:
        os._exit(0 if protocol.was_shut_down else 1)


def serve() -> None:
    server = Server()
    for feature in FEATURES:
        feature.register(server)
    # A request must not wait long for a background thread, nor for a collection of a million live objects.
    sys.setswitchinterval(0.0005)
    gc.freeze()
    gc.set_threshold(200_000, 20, 20)
    assert isinstance(server.protocol, Protocol)
    server.protocol.warm_up()
    server.protocol.set_writer(StdoutWriter(sys.stdout.buffer))
    asyncio.run(_listen(server.protocol))
