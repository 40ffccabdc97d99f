"""Has LLVM parse and verify modules, and places what it says in their text."""

import re
from collections.abc import Sequence
from concurrent.futures import Future
from contextlib import closing
from threading import Thread
from typing import Any, NamedTuple

from irlens.llvm.process import Worker, WorkerDied
from irlens.syntax.module import Module, Place

_TOKEN = re.compile(r'[%@!$c]?"[^"]*"?|[%@!#^+]?[-\w$.]+|\S').match


class Problem(NamedTuple):
    """`stage` is parse, verify, or abort when LLVM died before it could answer."""

    stage: str
    message: str
    place: Place


def _token_at(module: Module, line: int, byte: int) -> Place:
    text = module.line_text(line)
    column = len(_for_llvm(text)[:byte].decode(errors="ignore"))
    start = module.line_start(line) + column
    token = _TOKEN(text, column)
    return Place.at(module, start, start + (len(token[0]) if token else 0))


def _place(module: Module, said: dict[str, Any]) -> Place:
    if "line" in said:
        return _token_at(module, said["line"] - 1, said["byte"] - 1)
    if "start" in said:
        return Place.at(module, *[_offset(module, *said[end]) for end in ("start", "end")])
    return Place(module, module.items[0], 0, 0)


def _offset(module: Module, line: int, column: int) -> int:
    return module.line_start(line) + column


def _for_llvm(text: str) -> bytes:
    """Drops what editors add and LLVM does not expect. No line or column moves."""
    text = " " + text[1:] if text.startswith("\ufeff") else text
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    # llvmlite takes only UTF-8. Any other byte becomes one `?`, so that a string keeps its length.
    return text.replace("\0", " ").encode(errors="replace")


def verify(module: Module, worker: Worker) -> list[Problem]:
    try:
        answers = worker.ask("verify", _for_llvm(module.text))
    except WorkerDied as death:
        return [Problem("abort", str(death), _place(module, {}))]
    return [Problem(said["stage"], said["message"], _place(module, said)) for said in answers]


class Verification:
    """Verifies modules one after another while the caller does other work."""

    def __init__(self, modules: Sequence[Module]) -> None:
        self._worker = Worker()
        self.problems: Future[list[Problem]] = Future()
        self.problems.set_running_or_notify_cancel()
        Thread(target=self._run, args=(modules,), daemon=True).start()

    def _run(self, modules: Sequence[Module]) -> None:
        try:
            with closing(self._worker):
                found = [problem for module in modules for problem in verify(module, self._worker)]
        except Exception as error:
            self.problems.set_exception(error)
        else:
            self.problems.set_result(found)

    def cancel(self) -> None:
        self._worker.close()
