"""`irlens bridge`."""

import re
import sys
from argparse import Namespace

from irlens.ffi.bridge import bridge_module, objection
from irlens.limits import InputError
from irlens.program.targets import Target


def run(arguments: Namespace) -> int:
    if not re.fullmatch(r"[\w.]+(-[\w.]*)*", arguments.target, re.ASCII):
        raise InputError(f"--target {arguments.target!r} is not a triple such as x86_64-unknown-linux-gnu")
    target = Target.of(arguments.target)
    transport = arguments.transport or target.transport
    if reason := objection(target, transport, arguments.trampoline):
        print(f"irlens: refused: {reason}", file=sys.stderr)
        return 1
    sys.stdout.write(bridge_module(target, transport, arguments.trampoline))
    return 0
