"""The command line. Each command is a module with `run(arguments) -> int`, loaded only when it is used."""

import argparse
import gc
import os
import sys
from importlib import import_module
from pathlib import Path

from irlens.limits import InputError
from irlens.llvm.process import start_early
from irlens.program.targets import TRANSPORTS

PASSES = ("stubless", "constants", "by-value", "direct-calls", "cell-as-env", "all")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="irlens", description="Understands closures in LLVM IR.")
    parser.add_argument("--version", action="store_true", help="print the version")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND")

    def command(name: str, summary: str, *formats: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=summary, description=summary)
        added.add_argument("paths", nargs="+", type=Path, metavar="PATH", help="a module, or a folder of them")
        added.add_argument("--closed", action="store_true", help="no other module will be linked in")
        added.add_argument("--config", type=Path, metavar="FILE", help="instead of the nearest irlens.toml")
        if formats:
            added.add_argument("--format", choices=formats, default=formats[0])
        return added

    serve = commands.add_parser("serve", help="speak LSP over stdio")
    serve.add_argument("--stdio", action="store_true", help="accepted for editors that pass it")

    explain = command("explain", "report entries, captures and dynamic calls", "text", "json")
    explain.add_argument("--function", metavar="NAME", help="report on this function alone")

    command("check", "report ABI faults and invalid IR", "text", "json", "sarif")

    rewrite = command("rewrite", "rewrite a program's closures")
    output = rewrite.add_mutually_exclusive_group(required=True)
    output.add_argument("-o", dest="output", type=Path, metavar="DIR", help="write every module to DIR")
    output.add_argument("--in-place", action="store_true", help="replace the files")
    output.add_argument("--diff", action="store_true", help="print a unified diff and write nothing")
    rewrite.add_argument("--pass", dest="passes", action="append", choices=PASSES, help="default: stubless")
    rewrite.add_argument("--transport", choices=TRANSPORTS, help="default: the program's, or the target's")
    rewrite.add_argument("--target", metavar="TRIPLE", help="for modules that name no target")

    graph = command("graph", "print the call graph", "html", "dot", "graphml", "json")
    graph.add_argument("--function", metavar="NAME", help="only the neighbourhood of this function")
    graph.add_argument("--depth", type=int, default=2, help="the neighbourhood's radius, in calls (default: 2)")

    table = command("table", "print the layout that wasm table maps give", "text", "json")
    table.add_argument("-o", dest="output", type=Path, metavar="DIR", help="write modules that stock wasm-ld can link")

    summary = "print a module that calls funcvals through stock libffi"
    bridge = commands.add_parser("bridge", help=summary, description=summary)
    bridge.add_argument("--target", required=True, metavar="TRIPLE")
    bridge.add_argument("--transport", choices=TRANSPORTS, help="default: the target's")
    bridge.add_argument("--trampoline", action="store_true", help="use the trampoline even where ffi_call_go serves")
    return parser


def _run() -> int:
    parser = _parser()
    arguments = parser.parse_args()
    if arguments.version:
        print("irlens", import_module("importlib.metadata").version("irlens"), flush=True)
        return 0
    if arguments.command is None:
        parser.error("name a command")
    if arguments.command == "serve":
        import_module("irlens_server.serve").serve()
    if arguments.command in ("check", "rewrite"):
        start_early()
    # A command ends soon and frees little, so collecting would only cost time.
    gc.disable()
    # Threads only feed other processes, which would otherwise idle while they wait their turn.
    sys.setswitchinterval(0.0005)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="surrogateescape")  # type: ignore[union-attr]
    try:
        status: int = import_module(f"{__name__}.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except BrokenPipeError:
        return 141
    except (InputError, OSError) as error:
        print(f"irlens: {error}", file=sys.stderr)
        return 2
    return status


def main() -> None:
    try:
        status = _run()
    except KeyboardInterrupt:
        status = 130
    # Skips freeing millions of objects one by one.
    os._exit(status)
