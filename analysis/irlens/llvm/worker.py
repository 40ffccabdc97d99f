"""The process that holds LLVM. It answers one line of JSON for each request, and ends with its input.

A request is a line `OPERATION SIZE` and then that many bytes.
"""

import json
import os
import re
import sys
from collections.abc import Callable
from queue import SimpleQueue
from threading import Thread, Timer

from llvmlite import binding

from irlens.limits import LLVM_SECONDS, LLVM_SECONDS_PER_MEGABYTE

_POSITION = re.compile(r"<string>:(\d+):(\d+): error: ([^\n]*)")


def _parse(text: str) -> binding.ModuleRef:
    # In a shared context LLVM would rename the types that an earlier module defined.
    return binding.parse_assembly(text, binding.create_context())


def _report(module: binding.ModuleRef) -> str:
    try:
        module.verify()
    except RuntimeError as error:
        return str(error)
    return ""


def _report_on_text(text: str) -> str:
    try:
        return _report(_parse(text))
    except RuntimeError:
        return ""


def verify(data: bytes) -> list[dict[str, object]]:
    text = data.decode()
    try:
        module = _parse(text)
    except RuntimeError as error:
        if found := _POSITION.search(str(error)):
            return [{"stage": "parse", "line": int(found[1]), "byte": int(found[2]), "message": found[3]}]
        return [{"stage": "parse", "message": str(error)}]
    if report := _report(module):
        from irlens.llvm.tracing import trace

        return trace(text, str(module), report, _report_on_text)
    return []


def disassemble(data: bytes) -> dict[str, str]:
    try:
        return {"text": str(binding.parse_bitcode(data, binding.create_context()))}
    except RuntimeError as error:
        return {"error": str(error).strip().splitlines()[-1]}


OPERATIONS: dict[str, Callable[[bytes], object]] = {"verify": verify, "disassemble": disassemble}


def _read_requests(requests: "SimpleQueue[tuple[str, bytes]]") -> None:
    """On a thread of its own, so that the process ends with its input even while LLVM is busy."""
    while request := sys.stdin.buffer.readline().split():
        requests.put((request[0].decode(), sys.stdin.buffer.read(int(request[1]))))
    os._exit(0)


def _give_up(seconds: int) -> None:
    print(f"it gave no answer in {seconds} seconds", file=sys.stderr, flush=True)
    os._exit(1)


def main() -> None:
    # Without this, invalid IR that has debug info aborts the process.
    binding.set_option("", "-disable-auto-upgrade-debug-info")
    requests: SimpleQueue[tuple[str, bytes]] = SimpleQueue()
    Thread(target=_read_requests, args=(requests,), daemon=True).start()
    while True:
        operation, data = requests.get()
        # The verifier never ends on some cycles in debug info.
        seconds = LLVM_SECONDS + (len(data) >> 20) * LLVM_SECONDS_PER_MEGABYTE
        timer = Timer(seconds, _give_up, (seconds,))
        timer.daemon = True
        timer.start()
        print(json.dumps(OPERATIONS[operation](data)), flush=True)
        timer.cancel()


if __name__ == "__main__":
    main()
