"""Times making and calling closures at -O2, under the stub ABI, the stubless ABI and all passes.

    python benchmarks/closures.py [--turns N] [--runs N] [--transport NAME]

It needs clang-19 on x86-64 Linux. docs/rewrites.md explains the figures.
"""

import argparse
import platform
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from irlens.program.targets import TRANSPORTS
from rewrites.harness import module
from support.ir import RUNTIME, rewrite

# Aligning every function keeps a change of layout from passing for a change of speed.
CLANG = ["clang-19", "-O2", "-w", "-mllvm", "-align-all-functions=6"]
BUILDS = {"stub": [], "stubless": ["stubless"], "all passes": ["all"]}

# The makers are a package of their own. In the loops' module, LLVM would inline them and leave nothing to time.
MAKERS = """
define i64 @lib.inc(i64 %x) {
  %r = add i64 %x, 1
  ret i64 %r
}
stub i64 @lib.inc(i64)
define { ptr, ptr } @lib.plain(i64 %n) {
  ret { ptr, ptr } { ptr @__llgo_stub.lib.inc, ptr null }
}

define { ptr, ptr } @lib.constant(i64 %n) {
  %step = call ptr @rt.AllocZ(i64 8)
  store i64 7, ptr %step
  %f = closure @"lib.constant$1"(%step)
  ret { ptr, ptr } %f
}
define i64 @"lib.constant$1"(ptr %env, i64 %x) {
  %all = load { ptr }, ptr %env
  %cell = extractvalue { ptr } %all, 0
  %step = load i64, ptr %cell
  %r = add i64 %x, %step
  ret i64 %r
}

define { ptr, ptr } @lib.values(i64 %n) {
  %a = call ptr @rt.AllocZ(i64 8)
  store i64 %n, ptr %a
  %b = call ptr @rt.AllocZ(i64 8)
  %half = lshr i64 %n, 1
  store i64 %half, ptr %b
  %f = closure @"lib.values$1"(%a, %b)
  ret { ptr, ptr } %f
}
define i64 @"lib.values$1"(ptr %env, i64 %x) {
  %all = load { ptr, ptr }, ptr %env
  %first = extractvalue { ptr, ptr } %all, 0
  %a = load i64, ptr %first
  %second = extractvalue { ptr, ptr } %all, 1
  %b = load i64, ptr %second
  %both = add i64 %a, %b
  %r = add i64 %x, %both
  ret i64 %r
}

define { ptr, ptr } @lib.counter(i64 %n) {
  %count = call ptr @rt.AllocZ(i64 8)
  store i64 %n, ptr %count
  %f = closure @"lib.counter$1"(%count)
  ret { ptr, ptr } %f
}
define i64 @"lib.counter$1"(ptr %env, i64 %x) {
  %all = load { ptr }, ptr %env
  %cell = extractvalue { ptr } %all, 0
  %old = load i64, ptr %cell
  %new = add i64 %old, 1
  store i64 %new, ptr %cell
  %r = add i64 %x, %new
  ret i64 %r
}
"""

# No closure outlives a turn of the ring. Bumping a pointer is the least that an allocation can cost.
DRIVER = f"""
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static _Alignas(16) char ring[1 << 14];
static size_t top, allocations;

void *allocate(size_t size) __asm__("{RUNTIME}AllocU");
void *allocate(size_t size) {{
  size = (size + 15) & -16;
  if (top + size > sizeof ring) top = 0;
  allocations++, top += size;
  return ring + top - size;
}}
void *zeroed(size_t size) __asm__("{RUNTIME}AllocZ");
void *zeroed(size_t size) {{ return memset(allocate(size), 0, size); }}
void assert_not_nil(int is_nil) __asm__("{RUNTIME}AssertNilDeref");
void assert_not_nil(int is_nil) {{ if (is_nil & 1) abort(); }}

long run(long turns) __asm__("main.run");
int main(int count, char **arguments) {{
  clock_t started = clock();
  long sum = run(atol(arguments[1]));
  printf("%f %zu %ld\\n", (double)(clock() - started) / CLOCKS_PER_SEC, allocations, sum);
}}
"""


class Case(NamedTuple):
    """The funcval is made on each `turn`, or `once`, or once and kept in a `global` that other modules may set."""

    title: str
    maker: str
    made: str


CASES = (
    Case("call a plain function, target unknown", "plain", "global"),
    Case("call a closure, target unknown", "values", "global"),
    Case("call a plain function, one target", "plain", "once"),
    Case("call a closure, one target", "values", "once"),
    Case("make and call: a constant capture", "constant", "turn"),
    Case("make and call: two by-value captures", "values", "turn"),
    Case("make and call: a shared variable", "counter", "turn"),
)


class Sample(NamedTuple):
    seconds: float
    allocations: int
    sum: int


def loop(case: Case) -> str:
    """Like any real module it names the runtime, whose nil check a direct call needs."""
    make = f"call {{ ptr, ptr }} @lib.{case.maker}"
    before, inside = {
        "turn": ("", f"%f = {make}(i64 %turn)"),
        "once": (f"%f = {make}(i64 %turns)", ""),
        "global": (
            f"%made = {make}(i64 %turns)\nstore {{ ptr, ptr }} %made, ptr @main.Hook",
            "%f = load { ptr, ptr }, ptr @main.Hook",
        ),
    }[case.made]
    return f"""
    @main.Hook = global {{ ptr, ptr }} zeroinitializer
    declare void @rt.AssertNilDeref(i1)
    declare {{ ptr, ptr }} @lib.{case.maker}(i64)
    define i64 @main.run(i64 %turns) {{
    _llgo_0:
      {before}
      br label %_llgo_1
    _llgo_1:
      %turn = phi i64 [ 0, %_llgo_0 ], [ %next, %_llgo_1 ]
      %sum = phi i64 [ 0, %_llgo_0 ], [ %result, %_llgo_1 ]
      {inside}
      %result = dynamic i64 %f(i64 %sum)
      %next = add i64 %turn, 1
      %more = icmp slt i64 %next, %turns
      br i1 %more, label %_llgo_1, label %_llgo_2
    _llgo_2:
      ret i64 %result
    }}
    """


def build(case: Case, passes: list[str], transport: str, folder: Path) -> Path:
    texts = [module(MAKERS), module(loop(case))]
    makers, main = rewrite(*texts, passes=passes, transport=transport) if passes else texts
    if "all" in passes and ("call i64 @" in main) == (case.made == "global"):
        sys.exit(f"the passes did not leave the call that this case is meant to time: {case.title}")
    sources = {folder / "lib.ll": makers, folder / "main.ll": main, folder / "driver.c": DRIVER}
    folder.mkdir()
    for path, text in sources.items():
        path.write_text(text)
    subprocess.run([*CLANG, *sources, "-o", folder / "program"], check=True)
    return folder / "program"


def sample(program: Path, turns: int) -> Sample:
    seconds, allocations, total = subprocess.check_output([program, str(turns)]).split()
    return Sample(float(seconds), int(allocations), int(total))


def measure(case: Case, arguments: argparse.Namespace) -> list[Sample]:
    """The best run of each build. They take turns, so that a busy spell slows them all."""
    with tempfile.TemporaryDirectory() as folder:
        programs = [build(case, passes, arguments.transport, Path(folder, name)) for name, passes in BUILDS.items()]
        rounds = [[sample(program, arguments.turns) for program in programs] for _ in range(arguments.runs)]
    if len({one.sum for samples in rounds for one in samples}) != 1:
        sys.exit(f"the builds disagree on the result of: {case.title}")
    return [min(samples) for samples in zip(*rounds)]


def main() -> None:
    parser = argparse.ArgumentParser(description="Times making and calling closures.")
    parser.add_argument("--turns", type=int, default=30_000_000, help="calls in one run (default: %(default)s)")
    parser.add_argument("--runs", type=int, default=15, help="runs to take the best of (default: %(default)s)")
    parser.add_argument("--transport", choices=TRANSPORTS, default="nest")
    arguments = parser.parse_args()
    if arguments.turns < 100_000 or arguments.runs < 1:
        parser.error("it takes at least 100000 turns and one run to time anything")
    if (sys.platform, platform.machine()) != ("linux", "x86_64") or not shutil.which(CLANG[0]):
        parser.error(f"this needs {CLANG[0]} on x86-64 Linux")
    print("| Each turn | stub, ns | stubless / stub | all passes / stub | Allocations, stub → all passes |")
    print("|---|--:|--:|--:|--:|")
    for case in CASES:
        stub, *others = measure(case, arguments)
        ratios = " | ".join(f"{one.seconds / stub.seconds:.2f}" for one in others)
        allocations = " → ".join(str(one.allocations // arguments.turns) for one in (stub, others[-1]))
        print(f"| {case.title} | {stub.seconds / arguments.turns * 1e9:.2f} | {ratios} | {allocations} |", flush=True)


if __name__ == "__main__":
    main()
