"""Times `irlens check` on a large program, and again after each kind of change to one of its modules.

    python benchmarks/program.py [--megabytes N] MODULE...

Renamed copies of the named LLGo modules are added until the program has that size.
docs/performance.md explains the figures.
"""

import argparse
import math
import os
import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from measuring import is_shared, megabytes, renamed, seconds

from irlens.closures import llgo
from irlens.program.files import read_module
from irlens.program.linking import interface
from support.tools import IRLENS

RUNS = 3
# Each gives a different text for every run.
CHANGES = {
    "a comment": lambda text, run: f"; {run}\n{text}",
    "a number": lambda text, run: re.sub(r"(icmp \w+ i64 %\d+, \d+)", rf"\g<1>{run}", text, count=1),
    "a string": lambda text, run: re.sub(r'(x i8\] c"\w+ )\w', rf"\g<1>{run}", text, count=1),
    "how addresses move": lambda text, run: (
        f"{text}\ndefine void @added{run}(ptr %p) {{\n  store ptr @added{run}, ptr %p\n  ret void\n}}\n"
    ),
}


def copied(paths, size, folder):
    modules = list(map(read_module, paths))
    defined = frozenset().union(*[interface(module).defined for module in modules])

    def stays(name):
        return is_shared(name) or name.removeprefix(llgo.STUB_PREFIX) not in defined

    for number in range(math.ceil(size * 1e6 / sum(path.stat().st_size for path in paths))):
        for path, module in zip(paths, modules):
            Path(folder, f"{number}-{path.name}").write_text(
                renamed(module.text, number, stays) if number else module.text
            )
    return sorted(Path(folder).glob("*.ll"))


def check(files):
    def run():
        assert "checked" in subprocess.run([IRLENS, "check", *files], capture_output=True, text=True).stdout

    return seconds(run)


def peak_megabytes(files):
    """A run of its own, since sampling slows it."""
    process, peak = subprocess.Popen([IRLENS, "check", *files], stdout=subprocess.DEVNULL), 0
    while process.poll() is None:
        peak = max(peak, megabytes(process.pid))
        time.sleep(0.05)
    return peak


def cold(measure, files):
    with tempfile.TemporaryDirectory() as os.environ["XDG_CACHE_HOME"]:
        return measure(files)


def after(change, candidates, files):
    """The change is made to the first candidate that has a place for it."""
    file = next(one for one in candidates if change(one.read_text(), 0) != one.read_text())
    original, times = file.read_text(), []
    check(files)
    for run in range(RUNS):
        file.write_text(change(original, run))
        times.append(check(files))
    file.write_text(original)
    return statistics.median(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("modules", nargs="+", type=Path)
    parser.add_argument("--megabytes", type=int, default=125)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        files = copied(arguments.modules, arguments.megabytes, folder)
        by_size = sorted(files, key=lambda file: file.stat().st_size)
        first = statistics.median(cold(check, files) for _ in range(RUNS))
        size, peak = sum(file.stat().st_size for file in files) / 1e6, cold(peak_megabytes, files)
        print(f"{len(files)} modules, {size:.0f} MB. The first check takes {first:.1f} s and {peak:.0f} MB.\n")
        print("| Share of the first, after a change to | in the median module | in the largest |\n|---|--:|--:|")
        os.environ["XDG_CACHE_HOME"] = folder
        for name, change in CHANGES.items():
            shares = [after(change, some, files) / first for some in (by_size[len(files) // 2 :], by_size[::-1])]
            print(f"| {name} | {shares[0]:.2f} | {shares[1]:.2f} |", flush=True)


if __name__ == "__main__":
    main()
