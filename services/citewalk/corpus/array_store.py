"""Named flat arrays, and the string columns and matrices that are stored in them."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citewalk._native import Matrix, Strings
from citewalk.core.errors import CorpusError
from citewalk.corpus.manifest import REMEDY, ArrayFile, Dtype
from citewalk.corpus.mapped_file import map_file

_WALKED = re.compile(r"(links|citers|references|\w+\.of_paper|\w+\.papers)\.(offsets|targets)")

Allocate = Callable[[str, Dtype, int], NDArray[Any]]


def _in_memory(name: str, dtype: Dtype, length: int) -> NDArray[Any]:
    return np.empty(length, dtype)


class ArrayStore:
    """Arrays by name. New ones are made by `allocate`: in memory, or in a builder's files."""

    def __init__(self, arrays: dict[str, NDArray[Any]], allocate: Allocate = _in_memory) -> None:
        self._arrays = arrays
        self._allocate = allocate

    def __contains__(self, name: str) -> bool:
        return name in self._arrays

    def array(self, name: str) -> NDArray[Any]:
        try:
            return self._arrays[name]
        except KeyError:
            raise CorpusError(f"The snapshot lacks the array {name}. {REMEDY}") from None

    def strings(self, name: str) -> Strings:
        return Strings(self.array(f"{name}.offsets"), self.array(f"{name}.text"))

    def matrix(self, name: str, columns: int) -> Matrix:
        return Matrix(self.array(f"{name}.offsets"), self.array(f"{name}.targets"), columns)

    def count(self, name: str) -> int:
        """The number of strings in a column, or of rows in a matrix."""
        return len(self.array(f"{name}.offsets")) - 1

    def allocate(self, name: str, dtype: Dtype, length: int) -> NDArray[Any]:
        self._arrays[name] = self._allocate(name, dtype, length)
        return self._arrays[name]

    def put(self, name: str, dtype: Dtype, values: NDArray[Any]) -> None:
        self.allocate(name, dtype, len(values))[:] = values


def map_arrays(folder: Path, files: Mapping[str, ArrayFile]) -> dict[str, NDArray[Any]]:
    """Memory-map a snapshot's files, all at once so that they outlive their folder's removal."""
    return {name.removesuffix(".bin"): _map(folder / name, it.dtype) for name, it in files.items()}


def _map(path: Path, dtype: str) -> NDArray[Any]:
    try:
        # Huge pages save a walk a third of its time.
        return map_file(path, dtype, huge_pages=bool(_WALKED.match(path.name)))
    except OSError as error:
        raise CorpusError(f"Cannot open {path}: {error.strerror}.") from None
