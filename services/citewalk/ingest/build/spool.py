"""Numbers that wait on disk until it is known what to renumber them as."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import IO

import numpy as np

from citewalk.corpus.arrays import Numbers

NUMBERS_AT_ONCE = 1 << 21


class Spool:
    def __init__(self, file: IO[bytes]) -> None:
        self._file = file

    def append(self, numbers: Numbers) -> None:
        self._file.write(np.ascontiguousarray(numbers, np.uint32).data)

    def blocks(self) -> Iterator[Numbers]:
        self._file.seek(0)
        for content in iter(lambda: self._file.read(4 * NUMBERS_AT_ONCE), b""):
            yield np.frombuffer(content, np.uint32)

    def renumbered(self, new_numbers: Numbers) -> Numbers:
        """Renumber them all in place, and give them as one memory-mapped array."""
        self._file.flush()
        if not self._file.tell():
            return np.empty(0, np.uint32)
        numbers = np.memmap(self._file, np.uint32, "r+").view(np.ndarray)
        for start in range(0, len(numbers), NUMBERS_AT_ONCE):
            block = numbers[start : start + NUMBERS_AT_ONCE]
            block[:] = new_numbers.take(block)
        return numbers


@contextmanager
def spool(folder: Path) -> Iterator[Spool]:
    with TemporaryFile(dir=folder) as file:
        yield Spool(file)
