"""The programs, the config and the functions that a command's arguments name."""

from argparse import Namespace
from collections.abc import Sequence
from difflib import get_close_matches

from irlens import cache
from irlens.closures.analysis import Analysis
from irlens.closures.llgo import without_import_paths
from irlens.closures.preparation import prepare
from irlens.config import Config, find_config, read_config
from irlens.limits import InputError
from irlens.program.files import read_programs
from irlens.program.program import Program, Symbol
from irlens.syntax.module import Module
from irlens_server.cli.terminal import status_line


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
