"""The programs and the config that a command's arguments name."""

from argparse import Namespace

from irlens.config import Config, find_config, read_config
from irlens.program.files import read_programs
from irlens.program.program import Program


def load(arguments: Namespace) -> tuple[list[Program], Config]:
    config = read_config(arguments.config) if arguments.config else find_config(arguments.paths[0])
    closed = arguments.closed or config.closed
    return [Program(modules, closed) for modules in read_programs(arguments.paths)], config
