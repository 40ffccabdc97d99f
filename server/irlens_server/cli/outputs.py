"""Where rewritten modules go, and what is said when none does."""

import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Sequence
from pathlib import Path

from irlens.limits import InputError
from irlens.program.files import is_bitcode
from irlens.rewrites.refusal import Obstacle
from irlens.syntax.module import Module
from irlens_server.cli.terminal import excerpt, printable, where

_MOST_OBSTACLES = 20


def refuse(obstacles: Sequence[Obstacle]) -> int:
    """Prints why nothing was written, and returns the exit status."""
    lines = [
        f"{where(one.place)}: refused: {one.reason}\n{excerpt(one.place)}\n  {one.remedy}"
        for one in obstacles[:_MOST_OBSTACLES]
    ]
    lines += [f"and {len(obstacles) - len(lines)} more"] * (len(obstacles) > len(lines))
    print(printable("\n".join([*lines, "Nothing was written."])), file=sys.stderr)
    return 1


def destination(module: Module, arguments: Namespace) -> Path:
    """Under `-o`, a file keeps its name, and its place within a folder that was named."""
    path = Path(module.path)
    if not arguments.output:
        return path
    folder = next((one for one in arguments.paths if one.is_dir() and path.is_relative_to(one)), path.parent)
    written: Path = arguments.output / path.relative_to(folder)
    return written.with_suffix(".ll") if is_bitcode(module) else written


def check_destinations(modules: list[Module], arguments: Namespace) -> None:
    for path, count in Counter(destination(module, arguments) for module in modules).items():
        if count > 1:
            raise InputError(f"{count} modules would be written to {path}; name the folder that holds them instead")
    inputs = {Path(module.path).resolve() for module in modules}
    for module in modules:
        if not arguments.output and is_bitcode(module):
            raise InputError(f"{module.path} is bitcode; use -o DIR to write it as text")
        if arguments.output and destination(module, arguments).resolve() in inputs:
            raise InputError(f"-o would overwrite the input {destination(module, arguments)}; use another folder")
