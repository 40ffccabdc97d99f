"""The process that holds LLVM. It answers one line of JSON for each request, and ends with its input.

A request is a line `OPERATION SIZE` and then that many bytes.
"""

import json
import re
import sys
from collections.abc import Callable

from llvmlite import binding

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


def main() -> None:
    # Without this, invalid IR that has debug info aborts the process.
    binding.set_option("", "-disable-auto-upgrade-debug-info")
    while request := sys.stdin.buffer.readline().split():
        answer = OPERATIONS[request[0].decode()](sys.stdin.buffer.read(int(request[1])))
        print(json.dumps(answer), flush=True)


if __name__ == "__main__":
    main()
