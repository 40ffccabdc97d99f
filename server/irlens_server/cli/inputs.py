"""The programs, the config and the functions that a command's arguments name."""

import re
import sys
from argparse import Namespace
from collections.abc import Sequence
from difflib import get_close_matches

from irlens import cache
from irlens.closures.analysis import Analysis
from irlens.closures.index import index_of
from irlens.closures.llgo import without_import_paths
from irlens.closures.preparation import prepare
from irlens.config import Config, find_config, read_config
from irlens.limits import InputError
from irlens.program.files import read_programs
from irlens.program.program import Program, Symbol
from irlens.syntax.lexer import GAP
from irlens.syntax.module import Module, Place
from irlens_server.cli.terminal import printable, status_line, where

_IS_PRELUDE = re.compile(rf"\ufeff?{GAP}(?:\Z|source_filename|module|uselistorder)").match


def read(arguments: Namespace) -> tuple[list[Program], Config]:
    config = read_config(arguments.config) if arguments.config else find_config(arguments.paths[0])
    closed = arguments.closed or config.closed
    return [Program(modules, closed, config.target) for modules in read_programs(arguments.paths)], config


def summarise(modules: Sequence[Module], use_cache: bool = False) -> None:
    """It forks, so no other thread may be running."""
    with status_line("reading functions") as progress:
        prepare(modules, "fork", use_cache, progress)


def load(arguments: Namespace) -> tuple[list[Program], Config]:
    """The programs come summarised."""
    programs, config = read(arguments)
    modules = [module for program in programs for module in program.modules]
    summarise(modules, cache.is_worthwhile(modules))
    return programs, config


def _unreadable(module: Module) -> Place | None:
    """Where a module is cut short or is not IR, as far as that shows without parsing it again."""
    first, last = module.items[0], module.items[-1]
    if first.kind == "other" and not _IS_PRELUDE(first.text):
        return Place(module, first, 0, 0)
    faulty = (
        module.find("@", name) for name, facts in index_of(module).facts.items() if facts.unread or facts.malformed
    )
    for item in filter(None, (*faulty, last)):
        if (item.is_function or item.kind in ("global", "type")) and not item.code.is_complete:
            return Place.of(module, item, next(iter(item.code.errors), item.code.header))
    return None


def load_unverified(arguments: Namespace) -> list[Program]:
    """For the commands that do not ask LLVM, and so must say themselves that they read only part of a module."""
    programs, _ = load(arguments)
    for place in filter(None, (_unreadable(module) for program in programs for module in program.modules)):
        note = (
            "this is cut short or cannot be read as LLVM IR, so the result may be incomplete; `irlens check` says more"
        )
        print(printable(f"{where(place)}: warning: {note}"), file=sys.stderr)
    return programs


def named_functions(analyses: list[Analysis], spelled: str) -> list[tuple[Analysis, Symbol]]:
    """The functions with a name, which may be given with its `@` and quotes, or without its import path."""
    name = spelled.removeprefix("@").strip('"')
    every = [(analysis, symbol) for analysis in analyses for symbol in analysis.entries]
    found = [one for one in every if one[1].name == name] or [
        one for one in every if without_import_paths(one[1].name) == name
    ]
    if not found:
        close = get_close_matches(name, [symbol.name for _, symbol in every], n=1)
        raise InputError(f"no function is named {name}" + (f"; did you mean {close[0]}?" if close else ""))
    return found
