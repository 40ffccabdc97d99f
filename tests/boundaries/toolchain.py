"""Builds IR with stock tools, and runs it."""

import json
import subprocess

from support.tools import irlens, require

X86_64, AARCH64 = "x86_64-linux-gnu", "aarch64-linux-gnu"


def run(*command, **options):
    require(str(command[0]))
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, timeout=60, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def write(folder, **texts):
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.ll").write_bytes(text.encode())
    return [folder / f"{name}.ll" for name in texts]


def write_bridge(folder, triple, *options):
    made = irlens("bridge", "--target", triple, *options)
    assert made.returncode == 0, made.stderr
    return write(folder, bridge=made.stdout)[0]


def run_with_libffi(triple, sources, *flags, clang="clang-19"):
    require(clang, "ld.lld-19")
    program = sources[0].with_name("program")
    objects = [source.with_suffix(".o") for source in sources]
    for source, made in zip(sources, objects):
        run(clang, f"--target={triple}", "-w", "-fPIC", *flags, "-c", source, "-o", made)
    run("clang-19", f"--target={triple}", "-fuse-ld=lld-19", *flags, *objects, "-lffi", "-o", program)
    return run(*["qemu-aarch64"] * (triple == AARCH64), program)


def findings(*paths):
    """The code of each diagnostic above a hint, with the text of its line."""
    found = json.loads(irlens("check", *paths, "--format", "json").stdout)["diagnostics"]
    lines = {str(path): path.read_text().splitlines() for path in paths}
    return [(one["code"], lines[one["path"]][one["line"] - 1].strip()) for one in found if one["severity"] != "hint"]
