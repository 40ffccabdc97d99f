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


def link_wasm(sources, flags, *options, anchor_flags=None):
    """The first source is the table's module."""
    objects = [source.with_suffix(".o") for source in sources]
    for source, made in zip(sources, objects):
        own = anchor_flags if anchor_flags and source is sources[0] else flags
        run("clang-19", "--target=wasm32-unknown-unknown", "-w", *own, "-c", source, "-o", made)
    run("wasm-ld-19", "--fatal-warnings", "--no-entry", *options, *objects, "-o", sources[0].with_name("out.wasm"))
    return sources[0].with_name("out.wasm")


def run_wasm(path, expression, imports="{}"):
    """The value of a JavaScript expression, in which `wasm` holds the exports."""
    load = "new WebAssembly.Module(require('fs').readFileSync(process.argv[1]))"
    script = f"const imports = {imports}, wasm = new WebAssembly.Instance({load}, imports).exports;"
    return json.loads(run("node", "-e", f"{script} console.log(JSON.stringify({expression}))", path))


def edges(*paths):
    graph = json.loads(irlens("graph", *paths, "--format", "json").stdout)
    return {(edge["source"], edge["target"]) for edge in graph["edges"]}
