"""Open buffers laid over the modules on disk, and the program that each belongs to."""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from irlens.checks.registry import validate
from irlens.config import Config, find_config
from irlens.limits import InputError
from irlens.program.files import read_module
from irlens.program.linking import can_link, linked_with
from irlens.program.program import Program
from irlens.syntax.module import Module


@dataclass(frozen=True)
class Document:
    """One version of an open buffer."""

    uri: str
    version: int
    module: Module


class Workspace:
    """Only the event loop changes `documents`. The other methods may run on any thread."""

    def __init__(self) -> None:
        self.documents: dict[str, Document] = {}
        self.folders: list[Path] = []
        self.complaints: list[str] = []
        self._on_disk: dict[str, tuple[tuple[int, int], Module | None]] = {}

    def document_at(self, path: str) -> Document | None:
        return next((one for one in list(self.documents.values()) if one.module.path == path), None)

    def module_at(self, path: Path) -> Module | None:
        """The open buffer, or else the file as it is now. None if it cannot be read."""
        if document := self.document_at(str(path)):
            return document.module
        try:
            status = path.stat()
        except OSError:
            self._on_disk.pop(str(path), None)
            return None
        stamp, known = (status.st_mtime_ns, status.st_size), self._on_disk.get(str(path))
        if known is None or known[0] != stamp:
            known = stamp, None
            with suppress(InputError):
                known = stamp, read_module(path)
            self._on_disk[str(path)] = known
        return known[1]

    def config(self, module: Module) -> Config:
        try:
            validate(config := find_config(Path(module.path)))
            return config
        except InputError as error:
            self.complaints += [] if str(error) in self.complaints else [str(error)]
            return Config()

    def _read(self, paths: set[Path]) -> list[Module]:
        return [module for path in sorted(paths) if (module := self.module_at(path))]

    def program(self, module: Module) -> Program:
        """The modules that link with this one. It reads those that it has not seen, so it may take a while."""
        path, config = Path(module.path), self.config(module)
        if not path.is_absolute():
            return Program([module], triple=config.target)
        listed = {found for glob in config.modules for found in config.folder.glob(glob)}
        beside = {Path(one.module.path) for one in list(self.documents.values())} | set(path.parent.glob("*.ll"))
        others = self._read((listed if path in listed else {p for p in beside if p.parent == path.parent}) - {path})
        if path in listed and can_link([module, *others]):
            return Program(sorted([module, *others], key=lambda one: one.path), config.closed, config.target)
        return Program(linked_with(module, others), config.closed and not listed, config.target)
