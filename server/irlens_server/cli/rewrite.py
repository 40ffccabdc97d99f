"""`irlens rewrite`."""

import sys
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

from irlens.closures.analysis import Analysis
from irlens.closures.describe import counted, travel
from irlens.limits import InputError
from irlens.program.files import encode
from irlens.program.program import Program
from irlens.program.targets import same_target
from irlens.rewrites.differences import unified_diff
from irlens.rewrites.figures import figures, outside_symbols
from irlens.rewrites.pipeline import Result, Rewriter
from irlens.rewrites.refusal import Obstacle, Refusal
from irlens.syntax.module import Module
from irlens_server.cli.inputs import load, summarise
from irlens_server.cli.outputs import check_destinations, destination, refuse
from irlens_server.cli.terminal import printable
from irlens_server.cli.writing import write_all


def _report(result: Result) -> Iterator[str]:
    modules = result.before.program.modules
    yield modules[0].path if len(modules) == 1 else f"{counted(len(modules), 'module')}, from {modules[0].path}"
    if result.transport:
        yield f"  transport {travel(result.transport, result.after.program.target)}"
    for name, done in result.done.items():
        yield f"  {name}: " + (", ".join(f"{what} {count}" for what, count in done.items() if count) or "nothing to do")
    if result.after is not result.before:
        after = figures(result.after)
        yield f"  {'':18}{'before':>9}{'after':>9}"
        yield from (f"  {what:18}{count:9}{after[what]:9}" for what, count in figures(result.before).items())
    if result.transport:
        yield "  The runtime must be stubless too."
        if outside := outside_symbols(result.after):
            yield "  So must these outside symbols, with which the program exchanges funcvals:"
            yield from (f"    {name}" for name in outside)


def _write(pairs: list[tuple[Module, Module]], arguments: Namespace) -> None:
    def inputs_are_unchanged() -> None:
        for old, _ in pairs:
            if Path(old.path).read_bytes() != encode(old.text):
                raise InputError(f"{old.path} changed during the rewrite; no file was changed")

    written = {
        destination(old, arguments): encode(new.text) for old, new in pairs if arguments.output or new is not old
    }
    write_all(written, inputs_are_unchanged if arguments.in_place else None)


def _for_target(program: Program, target: str) -> Program:
    """`--target` overrides the config's target, but not one that a module states."""
    for module in program.modules:
        if (stated := module.setting("triple")) and not same_target(stated, target):
            raise InputError(f"{module.path} is for {stated}, not for --target {target}")
    return Program(program.modules, program.closed, target)


def run(arguments: Namespace) -> int:
    programs, config = load(arguments)
    if not arguments.diff:
        check_destinations([module for program in programs for module in program.modules], arguments)
    results, obstacles = [], list[Obstacle]()
    for program in programs:
        analysis = Analysis(_for_target(program, arguments.target) if arguments.target else program)
        rewriter = Rewriter(analysis, arguments.transport or config.transport, summarise=summarise)
        try:
            results.append(rewriter.run(arguments.passes or ["stubless"]))
        except Refusal as refusal:
            obstacles += refusal.obstacles
    if obstacles:
        return refuse(obstacles)
    pairs = [pair for result in results for pair in zip(result.before.program.modules, result.after.program.modules)]
    if arguments.diff:
        sys.stdout.writelines(line for old, new in pairs for line in unified_diff(old, new))
        sys.stdout.flush()
    else:
        _write(pairs, arguments)
    report = "\n".join(line for result in results for line in _report(result))
    print(printable(report), file=sys.stderr if arguments.diff else sys.stdout)
    return 0
