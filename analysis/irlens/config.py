"""`irlens.toml`, which the server and the command line share."""

import tomllib
from collections.abc import Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from irlens.limits import InputError
from irlens.program.targets import TRANSPORTS

FILE_NAME = "irlens.toml"
SEVERITIES = ("error", "warning", "information", "hint")


class Config(NamedTuple):
    folder: Path = Path()
    # Globs, relative to `folder`, that name the modules of one program.
    modules: tuple[str, ...] = ()
    closed: bool = False
    target: str = ""
    transport: str = ""
    # A severity, or "off", for each diagnostic code that is not to have its own.
    diagnostics: Mapping[str, str] = MappingProxyType({})


def _complaint(key: str, value: Any) -> str:
    match key:
        case "modules":
            relative = isinstance(value, list) and all(
                isinstance(glob, str) and glob and not Path(glob).is_absolute() for glob in value
            )
            return "" if relative else "must be a list of relative globs"
        case "closed":
            return "" if isinstance(value, bool) else "must be true or false"
        case "target":
            return "" if isinstance(value, str) else "must be a target triple"
        case "transport":
            return "" if value in TRANSPORTS else f"must be one of {', '.join(TRANSPORTS)}"
        case "diagnostics":
            levels = (*SEVERITIES, "off")
            known = isinstance(value, dict) and all(level in levels for level in value.values())
            return "" if known else f"must map codes to one of {', '.join(levels)}"
    return "is not a setting"


def read_config(file: Path) -> Config:
    try:
        given = tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        raise InputError(f"{file}: {error}") from error
    for key, value in given.items():
        if complaint := _complaint(key, value):
            raise InputError(f"{file}: `{key}` {complaint}")
    return Config(file.parent, **{**given, "modules": tuple(given.get("modules", ()))})


def find_config(path: Path) -> Config:
    """The nearest config at or above a path, or the defaults."""
    start = path.absolute()
    for folder in (start, *start.parents):
        if (folder / FILE_NAME).is_file():
            return read_config(folder / FILE_NAME)
    return Config()
