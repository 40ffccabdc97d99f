"""Open buffers laid over the modules on disk, and the program that each belongs to."""

from contextlib import suppress
from dataclasses import dataclass
from glob import iglob
from os.path import normpath
from pathlib import Path

from pygls.uris import to_fs_path

from irlens.checks.registry import validate
from irlens.config import Config, find_config
from irlens.limits import InputError
from irlens.program.files import read_module
from irlens.program.linking import can_link, linked_with
from irlens.program.program import Program
from irlens.syntax.module import Module

Stamp = tuple[int, int, int] | None


def stamp_of(path: Path) -> Stamp:
    """What changes when a file does. None if it is missing."""
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_ctime_ns, status.st_size


def path_of(uri: str) -> str:
    """A buffer with no file is known by its URI."""
    return (uri.startswith("file:") and to_fs_path(uri)) or uri


@dataclass(frozen=True)
class Document:
    """One version of an open buffer, or with no version, a file as it is on disk."""

    uri: str
    version: int | None
    module: Module


class Workspace:
    """Only the event loop changes `documents`. The other methods may run on any thread."""

    def __init__(self) -> None:
        self.documents: dict[str, Document] = {}
        self.folders: list[Path] = []
        self.complaints: list[str] = []
        self._on_disk: dict[str, tuple[Stamp, Module | None]] = {}
        # For each module whose program was sought, the files that were considered.
        self._candidates: dict[str, set[Path]] = {}

    def document_at(self, path: str) -> Document | None:
        return next((one for one in list(self.documents.values()) if one.module.path == path), None)

    def module_at(self, path: Path) -> Module | None:
        """The open buffer, or else the file as it is now. None if it cannot be read."""
        if document := self.document_at(str(path)):
            return document.module
        stamp, known = stamp_of(path), self._on_disk.get(str(path))
        if known is None or known[0] != stamp:
            known = stamp, None
            with suppress(InputError):
                known = stamp, read_module(path)
            self._on_disk[str(path)] = known
        return known[1]

    def close(self, uri: str) -> None:
        """Lets go of the files that no other buffer may link with."""
        self.documents.pop(uri, None)
        paths = [document.module.path for document in self.documents.values()]
        self._candidates = {path: self._candidates.get(path, set()) for path in paths}
        needed = {str(path) for found in self._candidates.values() for path in found}
        self._on_disk = {path: known for path, known in self._on_disk.copy().items() if path in needed}

    def config(self, module: Module) -> Config:
        try:
            validate(config := find_config(Path(module.path)))
            return config
        except (InputError, OSError) as error:
            self.complaints += [] if str(error) in self.complaints else [str(error)]
            return Config()

    def program(self, module: Module) -> Program:
        """The modules that link with this one. It reads those that it has not seen, so it may take a while."""
        path, config = Path(module.path), self.config(module)
        if not path.is_absolute():
            return Program([module], triple=config.target)
        matches = (
            found
            for one in config.modules
            for found in iglob(one, root_dir=config.folder, recursive=True, include_hidden=True)
        )
        listed = {Path(normpath(config.folder / found)) for found in matches}
        beside = {Path(one.module.path) for one in list(self.documents.values())} | set(path.parent.glob("*.ll"))
        candidates = listed if path in listed else {one for one in beside if one.parent == path.parent}
        self._candidates[module.path] = candidates
        others = [other for one in sorted(candidates - {path}) if (other := self.module_at(one))]
        if path in listed and can_link([module, *others]):
            return Program(sorted([module, *others], key=lambda one: one.path), config.closed, config.target)
        return Program(linked_with(module, others), config.closed and not listed, config.target)
