"""Has LLVM parse and verify modules, and places what it says in their text."""

from collections.abc import Sequence
from concurrent.futures import Future
from threading import Thread
from typing import Any, NamedTuple

from irlens.llvm.process import Worker, WorkerDied
from irlens.program.files import encode
from irlens.syntax.module import Module, Place


class Problem(NamedTuple):
    """`stage` is parse, verify, or abort when LLVM died before it could answer."""

    stage: str
    message: str
    place: Place


def _token_at(module: Module, line: int, byte: int) -> Place:
    text = module.line_text(line)
    as_sent = _for_llvm(text).decode(errors="replace").encode()
    column = min(len(as_sent[:byte].decode(errors="ignore")), len(text))
    start = module.line_start(line) + column
    place = Place.at(module, start, start)
    mention = place.item.code.mention_at(place.start)
    if mention and mention.start == place.start:
        return place._replace(end=mention.end)
    word = text[column:].replace(",", " ").split(maxsplit=1)
    return place._replace(end=place.start + len(word[0] if word else ""))


def _place(module: Module, said: dict[str, Any]) -> Place:
    if "line" in said:
        return _token_at(module, said["line"] - 1, said["byte"] - 1)
    item = module.find("@", said.get("symbol", ""))
    if item is None:
        return Place(module, module.items[0], 0, 0)
    # LLVM turns calls of the debug intrinsics into records, which it does not count.
    counted = [one for one in item.code.instructions if not one.callee.startswith("llvm.dbg.")]
    if said.get("instruction", len(counted)) < len(counted):
        return Place.of(module, item, counted[said["instruction"]])
    return Place.of_name(module, item)


def _for_llvm(text: str) -> bytes:
    """Drops what editors add and LLVM does not expect. No line or column moves."""
    text = " " + text[1:] if text.startswith("\ufeff") else text
    if "\r" in text:
        text = text.replace("\r\n", "\n").replace("\r", "\n")
    return encode(text.replace("\0", " "))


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
            found = [problem for module in modules for problem in verify(module, self._worker)]
        except Exception as error:
            self.problems.set_exception(error)
        else:
            self.problems.set_result(found)
        finally:
            self._worker.close()

    def cancel(self) -> None:
        self._worker.close()
