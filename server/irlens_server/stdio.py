"""Reads messages until the editor has gone. pygls's own loop drops malformed ones, and waits for threads at its end."""

import asyncio
import logging
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NoReturn

from pygls.io_ import StdoutWriter

from irlens_server.protocol import Protocol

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


def _widen_pipe() -> None:
    """A 10 MB module takes 160 turns to pass through a pipe of the usual size."""
    if sys.platform == "linux":
        import fcntl

        with suppress(OSError):
            fcntl.fcntl(sys.stdin, fcntl.F_SETPIPE_SZ, 1 << 20)


async def listen(protocol: Protocol) -> NoReturn:
    _widen_pipe()
    protocol.set_writer(StdoutWriter(sys.stdout.buffer))
    loop, reader = asyncio.get_running_loop(), ThreadPoolExecutor(1)
    try:
        while (body := await loop.run_in_executor(reader, _read_message)) is not None:
            try:
                protocol.receive(body)
            except Exception:
                logging.exception("A message could not be handled")
    finally:
        # Threads that are still reading or analysing must not keep the process alive.
        os._exit(0 if protocol.was_shut_down else 1)
