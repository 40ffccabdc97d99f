"""Reads modules from disk."""

import os
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path

from irlens.limits import MAX_MODULE_BYTES, InputError
from irlens.llvm.process import Worker, WorkerDied
from irlens.program.linking import can_link, partition
from irlens.syntax.module import Module

# Plain bitcode, and the wrapper that Apple's targets put around it.
_BITCODE_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")


def encode(text: str) -> bytes:
    """The inverse of reading: bytes that are not UTF-8 come back as they were."""
    return text.encode(errors="surrogateescape")


def is_bitcode(module: Module) -> bool:
    """Whether a module's file is bitcode, which must not be overwritten with its text."""
    try:
        with open(module.path, "rb") as file:
            return file.read(4) in _BITCODE_MAGIC
    except OSError:
        return False


def _disassembled(path: Path, data: bytes) -> str:
    with closing(Worker()) as worker:
        try:
            answer: dict[str, str] = worker.ask("disassemble", data)
        except WorkerDied as death:
            answer = {"error": str(death)}
    if "error" in answer:
        raise InputError(f"{path}: LLVM cannot read this bitcode: {answer['error']}")
    return answer["text"]


def read_module(path: Path) -> Module:
    """Bitcode is read as the text that LLVM prints for it."""
    try:
        if path.stat().st_size > MAX_MODULE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_MODULE_BYTES >> 20} MB")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if data.startswith(_BITCODE_MAGIC):
        return Module.parse(_disassembled(path, data), str(path))
    if b"\0" in data:
        raise InputError(f"{path}: holds NUL bytes, so it is not LLVM IR saved as UTF-8 text")
    return Module.parse(data.decode(errors="surrogateescape"), str(path))


def modules_in(folder: Path, suffixes: tuple[str, ...] = (".ll",)) -> list[Path]:
    """The module files under a folder, outside hidden folders."""
    found = []
    for parent, folders, names in os.walk(folder):
        folders[:] = [name for name in folders if not name.startswith(".")]
        found += [Path(parent, name) for name in names if name.endswith(suffixes) and not name.startswith(".")]
    return sorted(filter(os.path.isfile, found))


def _text_or_bitcode_in(folder: Path) -> list[Path]:
    """Bitcode beside a text file of the same name is taken to be that module again."""
    found = modules_in(folder, (".ll", ".bc"))
    return [path for path in found if path.suffix == ".ll" or not path.with_suffix(".ll").is_file()]


def read_programs(paths: Sequence[Path]) -> list[list[Module]]:
    """Files named together are one program if they can link. Folders may hold several."""
    files: dict[str, Path] = {}
    for path in paths:
        found = _text_or_bitcode_in(path) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: holds no .ll or .bc files")
        for file in found:
            files.setdefault(os.path.realpath(file), file)
    modules = [read_module(file) for file in files.values()]
    if not any(path.is_dir() for path in paths) and can_link(modules):
        return [modules]
    return partition(modules)
