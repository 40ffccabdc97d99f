"""The editor's settings, under `irlens`. What the command line shares with them is in `irlens.toml`."""

import re
from dataclasses import dataclass, field, fields, is_dataclass
from typing import Any, TypeVar

T = TypeVar("T")


@dataclass(frozen=True)
class InlayHints:
    env_parameters: bool = True
    dynamic_calls: bool = True
    captures: bool = True
    implicit_names: bool = True
    field_offsets: bool = True
    variable_names: bool = True
    demangled_names: bool = True
    source_lines: bool = False


@dataclass(frozen=True)
class Settings:
    inlay_hints: InlayHints = field(default_factory=InlayHints)
    code_lenses: bool = True
    verify: bool = True
    # For each prefix of a path in debug info, the folder that holds those sources here.
    source_map: dict[str, str] = field(default_factory=dict)


def camel_case(name: str) -> str:
    return re.sub(r"_(\w)", lambda match: match[1].upper(), name)


def read_settings(kind: type[T], given: object, complaints: list[str], prefix: str = "irlens") -> T:
    """A value of the wrong type adds a complaint, and leaves the default in place."""
    defaults: Any = kind()
    if not isinstance(given, dict):
        complaints += [] if given in (None, []) else [f"{prefix} must be an object"]
        given = {}
    chosen: dict[str, Any] = {}
    for name in (one.name for one in fields(defaults)):
        key, default = camel_case(name), getattr(defaults, name)
        value: Any = given.get(key)
        if is_dataclass(default):
            chosen[name] = read_settings(type(default), value, complaints, f"{prefix}.{key}")
        elif isinstance(default, dict):
            if isinstance(value, dict) and all(isinstance(one, str) for one in value.values()):
                chosen[name] = value
            elif value not in (None, []):
                complaints.append(f"{prefix}.{key} must map strings to strings; ignoring it")
        elif type(value) is type(default):
            chosen[name] = value
        elif value is not None:
            complaints.append(f"{prefix}.{key} must be true or false; using {str(default).lower()}")
    return kind(**chosen)
