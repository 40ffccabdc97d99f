"""Replaces files all or none."""

import os
import shutil
import signal
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from irlens.limits import InputError

_INTERRUPTS = (signal.SIGINT, signal.SIGTERM)


def _swap(staged: dict[Path, Path]) -> None:
    """Moves every staged file into place, and puts the old ones back if one move fails."""
    moved = []
    try:
        for target, folder in staged.items():
            os.replace(folder / "new", target)
            moved.append(target)
    except OSError:
        for target in moved:
            if (staged[target] / "old").exists():
                os.replace(staged[target] / "old", target)
            else:
                target.unlink()
        raise


def write_all(contents: Mapping[Path, bytes], inputs_replaced: Callable[[], None] | None = None) -> None:
    """Everything is written beside its target first, so a full disk or an interrupt changes no file.

    Where inputs are replaced, they cannot be made again: the disk is waited for, and the callback has the last word.
    """
    try:
        with ExitStack() as cleanup:
            # Being told to end is an interrupt too, so that the staged files are cleared away.
            cleanup.callback(signal.signal, signal.SIGTERM, signal.signal(signal.SIGTERM, signal.default_int_handler))
            staged = {}
            for path, data in contents.items():
                target = path.resolve()
                target.parent.mkdir(parents=True, exist_ok=True)
                folder = staged[target] = Path(
                    cleanup.enter_context(TemporaryDirectory(prefix=".irlens-", dir=target.parent))
                )
                with open(folder / "new", "wb") as file:
                    file.write(data)
                    if inputs_replaced:
                        file.flush()
                        os.fsync(file.fileno())
                if target.exists():
                    shutil.copymode(target, folder / "new")
                    if len(contents) > 1:
                        shutil.copy2(target, folder / "old")
            if inputs_replaced:
                inputs_replaced()
            for number in _INTERRUPTS:
                cleanup.callback(signal.signal, number, signal.signal(number, signal.SIG_IGN))
            _swap(staged)
    except OSError as error:
        raise InputError(
            f"cannot write {error.filename or 'the output'}: {error.strerror}; no file was changed"
        ) from error
