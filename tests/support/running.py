"""Compiles LLGo modules with a small runtime, and runs them on the processor that they name."""

import re
import subprocess
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from support.tools import require

PROGRAMS = Path(__file__).parents[1] / "programs"
_SCRATCH = TemporaryDirectory()
_LEVELS = {"O0": ["-O0"], "O2": ["-O2"], "lto": ["-O2", "-flto"]}
_NODE = """
const fs = require("fs");
const env = {
  host_write: (to, at, count) => void fs.writeSync(to, Buffer.from(exported.memory.buffer, at, count)),
  host_exit: (status) => process.exit(status),
};
const exported = new WebAssembly.Instance(new WebAssembly.Module(fs.readFileSync(process.argv[1])), { env }).exports;
exported._start();
"""


class Machine(NamedTuple):
    """`trap` makes a Linux system call, whose number and arguments go in `registers`."""

    flags: str
    launcher: tuple[str, ...]
    trap: str = ""
    registers: str = ""
    write: int = 0
    exit: int = 0


_AARCH64 = Machine("--target=aarch64-linux-gnu", ("qemu-aarch64",), "svc 0", "x8 x0 x1 x2", 64, 93)
_MACHINES = {
    "x86_64": Machine("--target=x86_64-linux-gnu", (), "syscall", "rax rdi rsi rdx", 1, 60),
    "i386": Machine("--target=i386-linux-gnu", ("qemu-i386",), "int $0x80", "eax ebx ecx edx", 4, 1),
    "aarch64": _AARCH64,
    "arm64": _AARCH64,
    "armv7": Machine("--target=armv7-linux-gnueabihf -mcpu=cortex-a15", ("qemu-arm",), "svc 0", "r7 r0 r1 r2", 4, 1),
    "riscv64": Machine("--target=riscv64-linux-gnu -mno-relax", ("qemu-riscv64",), "ecall", "a7 a0 a1 a2", 64, 93),
    "wasm32": Machine("--target=wasm32-unknown-unknown", ("node", "-e", _NODE)),
}


def _host(machine):
    if not machine.trap:
        return ""
    bound = "".join(
        f'register size_t r{n} __asm__("{name}") = a{n};' for n, name in enumerate(machine.registers.split())
    )
    clobbered = ', "rcx", "r11"' * (machine.trap == "syscall")
    return f"""
    static void trap(size_t a0, size_t a1, size_t a2, size_t a3) {{
      {bound} __asm__ volatile("{machine.trap}" : "+r"(r0), "+r"(r1) : "r"(r2), "r"(r3) : "memory"{clobbered});
    }}
    void host_write(size_t to, const char *bytes, size_t count) {{ trap({machine.write}, to, (size_t)bytes, count); }}
    void host_exit(size_t status) {{ trap({machine.exit}, status, 0, 0); }}
    """


def _compile(machine, language, text, output, *flags):
    command = ["clang-19", *machine.flags.split(), "-w", "-fno-pic", *flags, "-x", language, "-c", "-", "-o", output]
    subprocess.run(command, input=text.encode(), check=True)
    return output


@cache
def _runtime(machine, indirect):
    text = "#define INDIRECT\n" * indirect + Path(__file__).with_name("runtime.c").read_text() + _host(machine)
    output = Path(_SCRATCH.name) / f"{abs(hash((machine, indirect)))}.o"
    return _compile(machine, "c", text, output, "-O1", "-ffreestanding", "-fomit-frame-pointer", "-fno-stack-protector")


def execute(modules, level="O0"):
    """Each module is a path or text. Apple and Windows modules run as Linux ones."""
    texts = [module if isinstance(module, str) else module.read_text(encoding="utf-8-sig") for module in modules]
    named = re.search(r'target triple = "(\w+)', texts[0])
    machine = _MACHINES[named[1] if named else "x86_64"]
    linker = ["ld.lld-19", "-static"] if machine.trap else ["wasm-ld-19", "--import-undefined", "--export-table"]
    linker += ["-mllvm", "-mattr=+m,+f,+d", "-mllvm", "-target-abi=lp64d"] * ("riscv" in machine.flags)
    require("clang-19", linker[0], *machine.launcher[:1])
    with TemporaryDirectory() as folder:
        objects = [_runtime(machine, not machine.trap and any("ptr byval" in text for text in texts))]
        for number, text in enumerate(texts):
            portable = re.sub(r"(?m)^target .*", "", text)
            objects.append(_compile(machine, "ir", portable, f"{folder}/{number}.o", *_LEVELS[level]))
        subprocess.run([*linker, *objects, "-o", f"{folder}/program"], check=True)
        return subprocess.run(
            [*machine.launcher, f"{folder}/program"], capture_output=True, text=True, errors="replace", timeout=20
        )


def run_ir(modules, level="O0"):
    """What a program prints. It must end normally."""
    result = execute(modules, level)
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout
