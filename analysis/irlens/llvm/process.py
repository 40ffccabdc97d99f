"""Talks to the worker process."""

import json
import subprocess
import sys
from contextlib import suppress
from tempfile import TemporaryFile
from typing import IO, Any, NamedTuple


class WorkerDied(Exception):
    """LLVM aborted, or the worker was killed. The message is the last thing that it printed."""


class _Process(NamedTuple):
    handle: subprocess.Popen[bytes]
    complaints: IO[bytes]


def _start() -> _Process:
    complaints = TemporaryFile()  # noqa: SIM115
    # -P keeps the user's folder off the import path.
    command = [sys.executable, "-P", "-m", "irlens.llvm.worker"]
    return _Process(
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=complaints), complaints
    )


_started_early: list[_Process] = []


def start_early() -> None:
    """Lets the next worker load LLVM while this process is busy with other things."""
    _started_early.append(_start())


class Worker:
    """Starts a process on first use, and again after one dies. `close` may be called from another thread."""

    def __init__(self) -> None:
        self._process = _started_early.pop() if _started_early else None
        self._closed = False

    def ask(self, operation: str, data: bytes) -> Any:
        if self._process is None or self._process.handle.poll() is not None:
            self._process = _start()
        process, complaints = self._process
        assert process.stdin and process.stdout
        with suppress(OSError, ValueError):
            if not self._closed:
                process.stdin.write(b"%b %d\n" % (operation.encode(), len(data)))
                process.stdin.write(data)
                process.stdin.flush()
                return json.loads(process.stdout.readline())
        self._end()
        complaints.seek(0)
        said = complaints.read().decode(errors="replace").strip().splitlines()
        raise WorkerDied(said[-1] if said else f"exit status {process.returncode}")

    def _end(self) -> None:
        process, self._process = self._process, None
        if process:
            process.handle.kill()
            process.handle.wait()

    def close(self) -> None:
        self._closed = True
        self._end()
