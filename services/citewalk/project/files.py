"""Writes a project's files so that a crash leaves the old content or the new."""

import os
import shutil
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

CACHE = ".citewalk-cache"
"""The folder of what can be made again. Git ignores it, and no other program uses it."""


def read_if_there(path: Path) -> bytes:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return b""


def replace_file(path: Path, content: bytes, only_if: Callable[[], bool] = lambda: True) -> bool:
    """Replace a file at the top of a project. The caller holds the project's lock.

    `only_if` is asked at the last moment, and its answer is returned.
    """
    temporary = path.parent / CACHE / f"{path.name}.new"
    temporary.unlink(missing_ok=True)
    with temporary.open("wb") as file:
        with suppress(OSError):  # It may be new, or on a disk without permissions.
            shutil.copymode(path, temporary)
        file.write(content)
        file.flush()
        os.fsync(file.fileno())
    if is_wanted := only_if():
        temporary.replace(path)
    return is_wanted


def append_lines(path: Path, lines: bytes, *, durable: bool = True) -> None:
    """Append, starting a new line if a crash cut the last one short."""
    with path.open("a+b") as file:
        if file.seek(0, os.SEEK_END):
            file.seek(-1, os.SEEK_END)
            lines = lines if file.read(1) == b"\n" else b"\n" + lines
        file.write(lines)
        file.flush()
        if durable:
            os.fsync(file.fileno())
