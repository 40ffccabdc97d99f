"""What the benchmarks share: clocks, memory, and renamed copies of LLGo's modules."""

import re
import time
from contextlib import suppress
from pathlib import Path

from irlens.closures import llgo
from irlens.syntax.lexer import HOLE, canonical, spell


def seconds(work, *arguments, **options):
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start


def megabytes(pid):
    """Of a process and all that it started. A page that they share counts once."""
    with suppress(OSError):
        children = [one for file in Path(f"/proc/{pid}/task").glob("*/children") for one in file.read_text().split()]
        own = re.search(r"^Pss:\s+(\d+)", Path(f"/proc/{pid}/smaps_rollup").read_text(), re.M)
        return (int(own[1]) / 1024 if own else 0) + sum(map(megabytes, children))
    return 0


def is_shared(name):
    return (
        name.startswith(("llvm.", "__llgo.")) or llgo.runtime_name(llgo.stubbed(name) or name) or llgo.is_raw_stub(name)
    )


def renamed(text, number, stays=is_shared):
    """Gives symbols names of their own for one copy."""

    def symbol(match):
        name = canonical(match[2])
        if match[1] != "@" or stays(name):
            return match[0]
        stub = llgo.STUB_PREFIX * llgo.is_stub(name)
        return "@" + spell(f"{stub}copy{number}.{name.removeprefix(stub)}")

    return HOLE.sub(symbol, text)
