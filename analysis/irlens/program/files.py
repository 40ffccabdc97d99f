"""Reads modules from disk."""

from collections.abc import Sequence
from pathlib import Path

from irlens.limits import MAX_MODULE_BYTES, InputError
from irlens.program.linking import can_link, partition
from irlens.syntax.module import Module

SUFFIXES = (".ll",)


def encode(text: str) -> bytes:
    """The inverse of reading: bytes that are not UTF-8 come back as they were."""
    return text.encode(errors="surrogateescape")


def read_module(path: Path) -> Module:
    try:
        if path.stat().st_size > MAX_MODULE_BYTES:
            raise InputError(f"{path}: larger than the limit of {MAX_MODULE_BYTES >> 20} MB")
        data = path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error
    if b"\0" in data:
        raise InputError(f"{path}: holds NUL bytes, so it is not LLVM IR saved as UTF-8 text")
    return Module.parse(data.decode(errors="surrogateescape"), str(path))


def modules_in(folder: Path) -> list[Path]:
    """The module files under a folder, outside hidden folders."""
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix in SUFFIXES
        and path.is_file()
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def read_programs(paths: Sequence[Path]) -> list[list[Module]]:
    """Files named together are one program if they can link. Folders may hold several."""
    files: dict[Path, Path] = {}
    for path in paths:
        found = modules_in(path) if path.is_dir() else [path]
        if not found:
            raise InputError(f"{path}: holds no {' or '.join(SUFFIXES)} files")
        for file in found:
            files.setdefault(file.resolve(), file)
    modules = [read_module(file) for file in files.values()]
    if not any(path.is_dir() for path in paths) and can_link(modules):
        return [modules]
    return partition(modules)
