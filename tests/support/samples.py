"""IR from real front ends, and what LLVM makes of a text."""

import re
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from llvmlite import binding

from support.tools import ROOT, require

SOURCES = ROOT / "tests/syntax/sources"
RARE = (SOURCES / "rare.ll").read_text()
LINUX, WINDOWS = "--target=x86_64-linux-gnu", "--target=x86_64-pc-windows-msvc"
CLANGS = ("clang-14", "clang-19", "clang-22")
# Each is a compiler, a source and its flags.
BUILDS = [
    *(
        (clang, *rest)
        for clang in CLANGS
        for rest in (
            ("features.c", LINUX, "-g"),
            ("features.c", LINUX, "-O2", "-g"),
            ("features.c", "--target=i686-linux-gnu", "-fno-discard-value-names"),
            ("features.c", "--target=armv7-linux-gnueabihf", "-O1"),
            ("features.cpp", "-std=c++17", LINUX, "-g"),
            ("features.cpp", "-std=c++17", "--target=arm64-apple-macos", "-O2", "-g"),
            ("features.cpp", "-std=c++17", WINDOWS, "-O1", "-g"),
        )
    ),
    ("rustc", "features.rs", "-g"),
    ("rustc", "features.rs", "-O", "-g"),
]

# Without this, invalid IR that has debug info would abort the test run.
binding.set_option("", "-disable-auto-upgrade-debug-info")


@cache
def compiled(compiler, source, *flags):
    require(compiler)
    emit = ["--emit=llvm-ir", "--crate-type=lib"] if compiler == "rustc" else ["-S", "-emit-llvm", "-w"]
    with TemporaryDirectory() as folder:
        output = Path(folder, "out.ll")
        subprocess.run([compiler, *emit, *flags, SOURCES / source, "-o", output], check=True)
        return output.read_text()


def parsed_by_llvm(text):
    """Older vtable addresses carry a mark that LLVM no longer reads, and that bears on no name or type."""
    return binding.parse_assembly(text.replace(", inrange i32", ", i32"), binding.create_context())


def printed_by_llvm(text):
    module = parsed_by_llvm(text)
    module.verify()
    return str(module)


def rewrapped(
    text,
    random=None,
    gaps=(" ", " ", " ", "\t", "\n", "\r\n", "\n\n  ", ' ; "%x = @y }\n', ' /* "@y ;\ndefine %x = } */ '),
):
    """The same tokens, with the comments dropped and other gaps between them."""
    words = re.findall(r';.*|((?:"[^"]*"|[^\s";])+)', text)
    return "".join(word + (random.choice(gaps) if random else gaps[0]) for word in words if word)
