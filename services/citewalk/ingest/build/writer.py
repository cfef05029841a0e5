"""Streams the rows of a query into a snapshot's flat arrays."""

import hashlib
import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from numpy.typing import ArrayLike, NDArray

from citewalk.corpus.array_store import ArrayStore, map_arrays
from citewalk.corpus.manifest import ArrayFile, Dtype
from citewalk.ingest.build.pairs import Pairs, in_order, is_repeat, packed, unpacked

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


def string_buffers(column: pa.Array) -> tuple[NDArray[np.uint64], NDArray[np.uint8]]:
    """A string column's offsets and bytes as NumPy arrays. Null becomes the empty string."""
    column = column.fill_null("").cast(pa.large_string())
    _, offsets, text = column.buffers()
    bounds = np.frombuffer(offsets, np.uint64, len(column) + 1, 8 * column.offset)
    return bounds, np.frombuffer(text, np.uint8)


class _OpenStrings:
    def __init__(self, offsets: _OpenArray, text: _OpenArray) -> None:
        self._offsets, self._text = offsets, text
        self._end = 0
        offsets.append([0])

    def append(self, column: pa.Array) -> None:
        bounds, text = string_buffers(column)
        self._text.append(text[bounds[0] : bounds[-1]])
        self._offsets.append(bounds[1:] - bounds[0] + self._end)
        self._end += int(bounds[-1] - bounds[0])


class SnapshotWriter:
    """Writes arrays into a new folder, and lists each with its checksum in `files`."""

    def __init__(self, database: DuckDBPyConnection, folder: Path) -> None:
        self._database = database
        self._folder = folder
        self.files: dict[str, ArrayFile] = {}
        folder.mkdir()

    def array(self, name: str, dtype: Dtype, query: str) -> None:
        with self.open(name, dtype) as array:
            for batch in self._batches(query, NUMBER_ROWS_PER_BATCH):
                array.append(batch[0].to_numpy(zero_copy_only=False))

    def strings(self, names: Sequence[str], query: str) -> None:
        """One string column for each column of the query. Null becomes the empty string."""
        with ExitStack() as stack:
            columns = [stack.enter_context(self._open_strings(name)) for name in names]
            for batch in self.text_batches(query):
                for column, values in zip(columns, batch.columns, strict=True):
                    column.append(values)

    def matrix(self, name: str, rows: int, query: str, *, with_repeats: bool = False) -> int:
        """A sparse matrix, from a query for its (row, column) pairs. Gives their number."""
        lengths = np.zeros(rows + 1, np.int64)
        with self.open(f"{name}.targets", "<u4") as targets:
            for pairs in self.sorted_pairs(query):
                own, columns = unpacked(pairs if with_repeats else pairs[~is_repeat(pairs)])
                lengths[own[0] + 1 : own[-1] + 2] += np.bincount(own - own[0])
                targets.append(columns)
        self.values(f"{name}.offsets", "<u8", np.cumsum(lengths, out=lengths))
        return int(lengths[-1])

    def sorted_pairs(self, query: str) -> Iterator[Pairs]:
        batches = self._batches(query, NUMBER_ROWS_PER_BATCH)
        pairs = (packed(batch[0].to_numpy(), batch[1].to_numpy()) for batch in batches)
        return in_order(pairs, self._folder.parent)

    def values(self, name: str, dtype: Dtype, values: ArrayLike) -> None:
        with self.open(name, dtype) as array:
            array.append(values)

    def string_list(self, name: str, values: list[str] | pa.Array) -> None:
        with self._open_strings(name) as column:
            column.append(pa.array(values, pa.large_string()))

    def json_lines(self, name: str, rows: str, order: str) -> None:
        """A table as gzipped JSON Lines."""
        query = f"SELECT to_json(record)::VARCHAR || chr(10) FROM {rows} AS record ORDER BY {order}"
        packer = zlib.compressobj(level=1, wbits=31)
        with self.open(name, "u1") as array:
            for batch in self.text_batches(query):
                bounds, text = string_buffers(batch[0])
                array.append(
                    np.frombuffer(packer.compress(text[bounds[0] : bounds[-1]].data), np.uint8)
                )
            array.append(np.frombuffer(packer.flush(), np.uint8))

    @contextmanager
    def store(self) -> Iterator[ArrayStore]:
        """An `ArrayStore` of the arrays so far. Arrays that are added to it are written too."""
        added: dict[Path, Dtype] = {}

        def allocate(name: str, dtype: Dtype, length: int) -> NDArray[Any]:
            path = self._folder / f"{name}.bin"
            added[path] = dtype
            # Written out, since a full disk would kill the process through a sparse file's map.
            with path.open("wb") as file:
                for start in range(0, length, NUMBER_ROWS_PER_BATCH):
                    file.write(np.zeros(min(NUMBER_ROWS_PER_BATCH, length - start), dtype).data)
            return np.memmap(path, dtype, "r+").view(np.ndarray) if length else np.empty(0, dtype)

        yield ArrayStore(map_arrays(self._folder, self.files), allocate)
        for path, dtype in added.items():
            with path.open("rb") as file:
                os.fsync(file.fileno())
                digest = hashlib.file_digest(file, "sha256").hexdigest()
            self.files[path.name] = ArrayFile(dtype, path.stat().st_size, digest)

    def text_batches(self, query: str) -> Iterator[Any]:
        return self._batches(query, TEXT_ROWS_PER_BATCH)

    @contextmanager
    def _open_strings(self, name: str) -> Iterator[_OpenStrings]:
        with (
            self.open(f"{name}.offsets", "<u8") as offsets,
            self.open(f"{name}.text", "u1") as text,
        ):
            yield _OpenStrings(offsets, text)

    def _batches(self, query: str, rows: int) -> Iterator[Any]:
        return filter(len, self._database.sql(query).to_arrow_reader(rows))

    @contextmanager
    def open(self, name: str, dtype: Dtype) -> Iterator[_OpenArray]:
        path = self._folder / f"{name}.bin"
        with path.open("wb") as file:
            array = _OpenArray(file, dtype)
            yield array
            file.flush()
            os.fsync(file.fileno())
            self.files[path.name] = ArrayFile(dtype, file.tell(), array.digest.hexdigest())
