"""Files that are read again when they change, as a mounted Secret does."""

import logging
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Generic, TypeVar

from citewalk.core.errors import InvalidInputError

T = TypeVar("T")

LOOK_SECONDS = 1.0

log = logging.getLogger(__name__)


class Watched(Generic[T]):
    """A value that is read from files, and read again when they change.

    A fault at the start is raised. After that it is logged, and the last good value stays.
    """

    def __init__(self, paths: Sequence[Path], read: Callable[..., T]) -> None:
        self._paths, self._read = paths, read
        self._version: object = None
        self._complaint = ""
        self._refresh()

    def get(self) -> T:
        if time.monotonic() > self._looked_at + LOOK_SECONDS:
            try:
                self._refresh()
            except InvalidInputError as error:
                if str(error) != self._complaint:
                    log.error("%s The last good version stays in use.", error)
                self._complaint = str(error)
        return self._value

    def _refresh(self) -> None:
        self._looked_at = time.monotonic()
        try:
            version = [(it.st_ino, it.st_ctime_ns) for it in map(Path.stat, self._paths)]
            if version != self._version:
                self._value = self._read(*self._paths)
                self._version, self._complaint = version, ""
        except OSError as error:
            raise InvalidInputError(f"Cannot read {error.filename}: {error.strerror}.") from None
