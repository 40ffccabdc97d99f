"""Results kept on disk between runs. Whatever is missing, stale or damaged is worked out again."""

import hashlib
import os
import pickle
import time
import zlib
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any

from irlens.syntax.module import Module

_UNUSED_DAYS = 14
_LEAST_CHARACTERS = 500_000


@cache
def _folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("irlens")


@cache
def _version() -> bytes:
    """Changes with any file of the library, so that no entry outlives the code that made it."""
    files = sorted(Path(__file__).parent.rglob("*.py"))
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).digest()


def is_worthwhile(modules: Sequence[Module]) -> bool:
    """One module alone is seldom checked again unchanged, and a small program is done before a cache would help."""
    return len(modules) > 1 and sum(module.starts[-1] for module in modules) > _LEAST_CHARACTERS


def fingerprint(module: Module) -> bytes:
    if fingerprint not in module.memo:
        module.memo[fingerprint] = hashlib.sha256(module.text.encode(errors="surrogatepass")).digest()
    found: bytes = module.memo[fingerprint]
    return found


def _file(kind: str, name: str) -> Path:
    return _folder() / f"{kind}-{hashlib.sha256(os.fsencode(os.path.abspath(name))).hexdigest()[:32]}"


def load(kind: str, name: str, key: bytes) -> Any:
    """What was saved under a kind and a file's name with this key, or None."""
    with suppress(OSError):
        data, head = _file(kind, name).read_bytes(), _version() + key
        body = memoryview(data)[len(head) + 4 :]
        if data.startswith(head + zlib.crc32(body).to_bytes(4)):
            return pickle.loads(body)
    return None


def save(kind: str, name: str, key: bytes, value: object) -> None:
    """There is one entry for each kind and name, so editing a file does not make the cache grow."""
    body = pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
    with suppress(OSError):
        _prepare_folder()
        with NamedTemporaryFile(dir=_folder(), delete=False) as file:
            file.write(_version() + key + zlib.crc32(body).to_bytes(4) + body)
        os.replace(file.name, _file(kind, name))


@cache
def _prepare_folder() -> None:
    _folder().mkdir(mode=0o700, parents=True, exist_ok=True)
    for file in _folder().iterdir():
        status = file.stat()
        if max(status.st_atime, status.st_mtime) < time.time() - _UNUSED_DAYS * 86400:
            file.unlink(missing_ok=True)
