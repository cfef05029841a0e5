"""Writes a snapshot's flat arrays into a folder, and takes their checksums."""

import hashlib
from collections.abc import Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from numpy.typing import ArrayLike, NDArray

from citewalk._native import Deadline
from citewalk.corpus.array_store import ArrayStore, map_arrays
from citewalk.corpus.manifest import ArrayFile, Dtype
from citewalk.corpus.store import sync
from citewalk.ingest.build.columns import string_buffers

_ZEROS_AT_ONCE = 1 << 20


class OpenArray:
    def __init__(self, file: BinaryIO, dtype: Dtype, deadline: Deadline) -> None:
        self._file, self._dtype, self._deadline = file, dtype, deadline
        self.digest = hashlib.sha256()

    def append(self, values: ArrayLike) -> None:
        self._deadline.check()
        content = np.ascontiguousarray(values, self._dtype).data
        self._file.write(content)
        self.digest.update(content)


class OpenRows:
    """A ragged array: the items of all rows, and the offset at which each row starts."""

    def __init__(self, offsets: OpenArray, items: OpenArray) -> None:
        self._offsets, self._items = offsets, items
        self._end = 0
        offsets.append([0])

    def append(self, ends: NDArray[Any], items: NDArray[Any]) -> None:
        """Add rows, given where each ends in `items`."""
        self._items.append(items)
        self._offsets.append(ends + self._end)
        self._end += len(items)

    def append_strings(self, column: pa.Array) -> None:
        bounds, text = string_buffers(column)
        self.append(bounds[1:] - bounds[0], text[bounds[0] : bounds[-1]])


class ArrayWriter:
    """Writes arrays into a new folder, and lists each in `files`. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.files: dict[str, ArrayFile] = {}
        self.deadline = Deadline()
        """Once it has expired, every thread stops at its next write."""
        self._saving = ThreadPoolExecutor(1)
        self._saves: list[Future[None]] = []
        folder.mkdir()

    def values(self, name: str, dtype: Dtype, values: ArrayLike) -> None:
        with self.open(name, dtype) as array:
            array.append(values)

    def string_list(self, name: str, values: list[str] | pa.Array) -> None:
        with self.open_rows(name) as column:
            is_list = isinstance(values, list)
            column.append_strings(pa.array(values, pa.large_string()) if is_list else values)

    @contextmanager
    def open(self, name: str, dtype: Dtype) -> Iterator[OpenArray]:
        path = self.folder / f"{name}.bin"
        with path.open("wb") as file:
            array = OpenArray(file, dtype, self.deadline)
            yield array
        self._finish(path.name, ArrayFile(dtype, path.stat().st_size, array.digest.hexdigest()))

    @contextmanager
    def open_rows(self, name: str, items: str = "text", dtype: Dtype = "u1") -> Iterator[OpenRows]:
        """A ragged array, by default a string column."""
        with (
            self.open(f"{name}.offsets", "<u8") as offsets,
            self.open(f"{name}.{items}", dtype) as values,
        ):
            yield OpenRows(offsets, values)

    @contextmanager
    def store(self) -> Iterator[ArrayStore]:
        """An `ArrayStore` of the arrays so far. Arrays that are added to it are written too."""
        added: dict[str, tuple[Dtype, NDArray[Any]]] = {}

        def allocate(name: str, dtype: Dtype, length: int) -> NDArray[Any]:
            self.deadline.check()
            path = self.folder / f"{name}.bin"
            # Written out, since a full disk would kill the process through a sparse file's map.
            with path.open("wb") as file:
                for start in range(0, length, _ZEROS_AT_ONCE):
                    file.write(np.zeros(min(_ZEROS_AT_ONCE, length - start), dtype).data)
            array = np.memmap(path, dtype, "r+").view(np.ndarray) if length else np.empty(0, dtype)
            added[path.name] = dtype, array
            return array

        yield ArrayStore(map_arrays(self.folder, self.files.copy()), allocate)
        for name, (dtype, array) in added.items():
            self._finish(
                name, ArrayFile(dtype, array.nbytes, hashlib.sha256(array.data).hexdigest())
            )

    def saved_files(self) -> dict[str, ArrayFile]:
        """The files, once the disk has them all."""
        for saved in self._saves:
            saved.result()
        return self.files

    def _finish(self, name: str, file: ArrayFile) -> None:
        self.files[name] = file
        self._saves.append(self._saving.submit(sync, self.folder / name))
