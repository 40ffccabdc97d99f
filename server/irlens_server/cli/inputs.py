"""The programs, the config and the functions that a command's arguments name."""

from argparse import Namespace
from difflib import get_close_matches

from irlens.closures.analysis import Analysis
from irlens.closures.llgo import without_import_paths
from irlens.closures.preparation import prepare
from irlens.config import Config, find_config, read_config
from irlens.limits import InputError
from irlens.program.files import read_programs
from irlens.program.program import Program, Symbol
from irlens_server.cli.terminal import status_line


def load(arguments: Namespace) -> tuple[list[Program], Config]:
    config = read_config(arguments.config) if arguments.config else find_config(arguments.paths[0])
    closed = arguments.closed or config.closed
    programs = [Program(modules, closed) for modules in read_programs(arguments.paths)]
    summarise(programs)
    return programs, config


def summarise(programs: list[Program]) -> None:
    """It forks, so it comes before anything that starts a thread."""
    with status_line("reading functions") as progress:
        prepare([module for program in programs for module in program.modules], "fork", progress)


def analysed(program: Program) -> Analysis:
    return Analysis(program)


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
