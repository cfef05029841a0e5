"""Lets a step run alone on its worker, so that one that kills the worker takes all the blame."""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile

_QUEUE, _WORK = 0, 1


class StepLock:
    """A lock among a worker's processes, which steps share or hold alone.

    Made before the worker forks. A process that dies gives up its locks.
    """

    def __init__(self) -> None:
        self._file = TemporaryFile()  # noqa: SIM115

    @contextmanager
    def entered(self, *, alone: bool) -> Iterator[None]:
        # Whoever waits for its turn holds the first lock, so that later steps cannot starve it.
        self._lock(_QUEUE, fcntl.LOCK_EX)
        self._lock(_WORK, fcntl.LOCK_EX if alone else fcntl.LOCK_SH)
        self._lock(_QUEUE, fcntl.LOCK_UN)
        try:
            yield
        finally:
            self._lock(_WORK, fcntl.LOCK_UN)

    def _lock(self, byte: int, how: int) -> None:
        fcntl.lockf(self._file, how, 1, byte)
