"""`irlens bridge`, run against the system's own libffi."""

import re
from functools import cache

import pytest

from boundaries.toolchain import AARCH64, X86_64, findings, run, run_with_libffi, write, write_bridge
from support.tools import ROOT, irlens

ROUTES = [
    ("nest", [], "ffi_call_go"),
    ("nest", ["--trampoline"], "trampoline"),
    ("swiftself", [], "trampoline"),
    ("explicit", [], "explicit"),
]


@cache
def caller(triple):
    source = ROOT / "tests/boundaries/sources/caller.c"
    flags = ["-O1", "-Xclang", "-disable-llvm-passes", "-fPIC", "-S", "-emit-llvm"]
    return run("clang-19", f"--target={triple}", *flags, source, "-o", "-")


def with_transport(text, transport):
    if transport == "explicit":
        return text
    return re.sub(r"(?m)^(define .*@with_\w+\((?:[^,]*sret[^,]*, )?ptr)", rf"\1 {transport}", text)


@pytest.mark.parametrize("level", ["-O0", "-O2"])
@pytest.mark.parametrize(("transport", "options", "route"), ROUTES)
@pytest.mark.parametrize("triple", [X86_64, AARCH64])
def test_every_route_calls_every_shape_of_entry(tmp_path, triple, transport, options, route, level):
    bridge = write_bridge(tmp_path, triple, "--transport", transport, *options)
    assert f"Route: {route}." in bridge.read_text()
    sources = write(tmp_path, caller=with_transport(caller(triple), transport))
    assert run_with_libffi(triple, [*sources, bridge], level) == "done\n"


def test_the_trampoline_survives_link_time_optimisation(tmp_path):
    bridge = write_bridge(tmp_path, X86_64, "--transport", "swiftself")
    sources = write(tmp_path, caller=with_transport(caller(X86_64), "swiftself"))
    assert run_with_libffi(X86_64, [*sources, bridge], "-O2", "-flto") == "done\n"


@pytest.mark.parametrize("options", [[], ["--trampoline"]])
def test_aarch64_serves_an_llvm_that_puts_nest_in_x15(tmp_path, options):
    sources = [
        *write(tmp_path, caller=with_transport(caller(AARCH64), "nest")),
        write_bridge(tmp_path, AARCH64, *options),
    ]
    assert run_with_libffi(AARCH64, sources, "-O0", clang="clang-22") == "done\n"


@pytest.mark.parametrize(
    ("triple", "options", "route"),
    [
        ("i386-linux-gnu", [], "ffi_call_go"),
        ("riscv64-linux-gnu", [], "ffi_call_go"),
        ("x86_64-pc-windows-msvc", ["--transport", "nest"], "ffi_call_go"),
        ("x86_64-apple-macosx", [], "trampoline"),
        ("arm64-apple-macosx", [], "trampoline"),
        ("aarch64-linux-android", [], "trampoline"),
        ("arm64-apple-macosx", ["--transport", "explicit"], "explicit"),
        ("armv7-linux-gnueabihf", ["--transport", "explicit"], "explicit"),
        ("aarch64-pc-windows-msvc", [], "explicit"),
        ("wasm32-unknown-emscripten", [], "explicit"),
        ("powerpc64le-linux-gnu", [], "explicit"),
    ],
)
def test_other_targets_get_a_module_that_compiles(tmp_path, triple, options, route):
    bridge = write_bridge(tmp_path, triple, *options)
    assert f"Route: {route}." in bridge.read_text()
    run("clang-19", f"--target={triple}", "-w", "-O2", "-c", bridge, "-o", tmp_path / "bridge.o")


def test_irlens_finds_no_fault_in_its_own_bridge(tmp_path):
    for transport, options, _ in ROUTES:
        sources = write(tmp_path, caller=with_transport(caller(X86_64), transport))
        assert findings(*sources, write_bridge(tmp_path, X86_64, "--transport", transport, *options)) == []


@pytest.mark.parametrize(
    ("arguments", "status", "words"),
    [
        ("armv7-linux-gnueabihf", 1, "has none for armv7"),
        ("riscv64-linux-gnu --trampoline", 1, "Leave out --trampoline"),
        ("wasm32-unknown-unknown --transport nest", 1, "no register on wasm"),
        ("wasm32-unknown-unknown --trampoline", 1, "Leave out --trampoline"),
        ("arm64-apple-macosx --transport nest", 1, "Use the `swiftself` transport"),
        ("aarch64-pc-windows-msvc --transport swiftself", 1, "Use the `explicit` transport"),
        ("arm64e-apple-ios", 1, "plain 64-bit pointers"),
        ("s390x-linux-gnu --transport nest", 1, "knows no register"),
        ("avr-unknown-unknown", 1, "variadic call on avr"),
        ('x86_64"', 2, "is not a triple"),
    ],
)
def test_what_cannot_be_served_is_refused(arguments, status, words):
    refused = irlens("bridge", "--target", *arguments.split())
    assert (refused.returncode, refused.stdout) == (status, "")
    assert words in refused.stderr
