"""Streams the rows of a query into a snapshot's flat arrays."""

import hashlib
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from numpy.typing import ArrayLike

from citewalk.corpus.manifest import ArrayFile, Dtype

NUMBER_ROWS_PER_BATCH = 1 << 20
TEXT_ROWS_PER_BATCH = 1 << 13


class _OpenArray:
    def __init__(self, file: BinaryIO, dtype: Dtype) -> None:
        self._file = file
        self._dtype = dtype
        self.digest = hashlib.sha256()

    def append(self, values: ArrayLike) -> None:
        content = np.ascontiguousarray(values, self._dtype).data
        self._file.write(content)
        self.digest.update(content)


class _OpenStrings:
    def __init__(self, offsets: _OpenArray, text: _OpenArray) -> None:
        self._offsets, self._text = offsets, text
        self._end = 0
        offsets.append([0])

    def append(self, column: pa.Array) -> None:
        _, offsets, text = column.fill_null("").cast(pa.large_string()).buffers()
        bounds = np.frombuffer(offsets, np.int64, len(column) + 1, 8 * column.offset)
        self._text.append(np.frombuffer(text, np.uint8)[bounds[0] : bounds[-1]])
        self._offsets.append(bounds[1:] - bounds[0] + self._end)
        self._end += int(bounds[-1] - bounds[0])


class SnapshotWriter:
    def __init__(self, database: DuckDBPyConnection, folder: Path) -> None:
        self._database = database
        self._folder = folder
        self.files: dict[str, ArrayFile] = {}
        folder.mkdir()

    def array(self, name: str, dtype: Dtype, query: str) -> None:
        with self._open(name, dtype) as array:
            for batch in self._batches(query, NUMBER_ROWS_PER_BATCH):
                array.append(batch[0].to_numpy(zero_copy_only=False))

    def strings(self, names: Sequence[str], query: str) -> None:
        """One string column for each column of the query. Null becomes the empty string."""
        with ExitStack() as stack:
            columns = [
                _OpenStrings(
                    stack.enter_context(self._open(f"{name}.offsets", "<u8")),
                    stack.enter_context(self._open(f"{name}.text", "u1")),
                )
                for name in names
            ]
            for batch in self._batches(query, TEXT_ROWS_PER_BATCH):
                for column, values in zip(columns, batch.columns, strict=True):
                    column.append(values)

    def matrix(self, name: str, rows: int, pairs: str) -> None:
        """A sparse matrix, from a query for its (row, column) pairs."""
        lengths = np.zeros(rows + 1, np.uint64)
        with self._open(f"{name}.targets", "<u4") as targets:
            for batch in self._batches(f"FROM ({pairs}) ORDER BY ALL", NUMBER_ROWS_PER_BATCH):
                row_numbers = batch[0].to_numpy()
                counts = np.bincount(row_numbers - row_numbers[0]).astype(np.uint64)
                lengths[row_numbers[0] + 1 : row_numbers[-1] + 2] += counts
                targets.append(batch[1].to_numpy())
        with self._open(f"{name}.offsets", "<u8") as offsets:
            offsets.append(np.cumsum(lengths, out=lengths))

    def _batches(self, query: str, rows: int) -> Iterator[Any]:
        return filter(len, self._database.sql(query).to_arrow_reader(rows))

    @contextmanager
    def _open(self, name: str, dtype: Dtype) -> Iterator[_OpenArray]:
        path = self._folder / f"{name}.bin"
        with path.open("wb") as file:
            array = _OpenArray(file, dtype)
            yield array
            file.flush()
            os.fsync(file.fileno())
            self.files[path.name] = ArrayFile(dtype, file.tell(), array.digest.hexdigest())
