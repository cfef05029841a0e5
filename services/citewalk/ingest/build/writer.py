"""Streams the rows of a query into a snapshot's flat arrays."""

import zlib
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from copy import copy
from pathlib import Path
from typing import Any, Self

import numpy as np
from duckdb import DuckDBPyConnection

from citewalk.corpus.manifest import Dtype
from citewalk.ingest.build.array_writer import ArrayWriter
from citewalk.ingest.build.columns import string_buffers
from citewalk.ingest.build.pairs import Pairs, in_order, is_repeat, packed, unpacked

NUMBER_ROWS_PER_BATCH = 1 << 20
TEXT_ROWS_PER_BATCH = 1 << 13


class SnapshotWriter(ArrayWriter):
    """An `ArrayWriter` that also writes what a database gives."""

    def __init__(self, database: DuckDBPyConnection, folder: Path) -> None:
        super().__init__(folder)
        self._database = database

    @contextmanager
    def for_another_thread(self) -> Iterator[Self]:
        """The same writer with a connection of its own, which lacks temporary tables and macros."""
        twin = copy(self)
        with self._database.cursor() as twin._database:
            yield twin

    def array(self, name: str, dtype: Dtype, query: str) -> None:
        with self.open(name, dtype) as array:
            for batch in self.batches(query, NUMBER_ROWS_PER_BATCH):
                array.append(batch[0].to_numpy(zero_copy_only=False))

    def strings(self, names: Sequence[str], query: str) -> None:
        """One string column for each column of the query. Null becomes the empty string."""
        with ExitStack() as stack:
            columns = [stack.enter_context(self.open_rows(name)) for name in names]
            for batch in self.text_batches(query):
                for column, values in zip(columns, batch.columns, strict=True):
                    column.append_strings(values)

    def matrix(
        self, name: str, rows: int, pairs: Iterable[Pairs], *, with_repeats: bool = False
    ) -> int:
        """A sparse matrix, from its (row, column) pairs in any order. Gives their number."""
        lengths = np.zeros(rows + 1, np.int64)
        with self.open(f"{name}.targets", "<u4") as targets:
            for part in in_order(pairs, self.folder.parent):
                own, columns = unpacked(part if with_repeats else part[~is_repeat(part)])
                lengths[own[0] + 1 : own[-1] + 2] += np.bincount(own - own[0])
                targets.append(columns)
        self.values(f"{name}.offsets", "<u8", np.cumsum(lengths, out=lengths))
        return int(lengths[-1])

    def pairs(self, query: str) -> Iterator[Pairs]:
        batches = self.batches(query, NUMBER_ROWS_PER_BATCH)
        return (packed(batch[0].to_numpy(), batch[1].to_numpy()) for batch in batches)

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

    def text_batches(self, query: str) -> Iterator[Any]:
        return self.batches(query, TEXT_ROWS_PER_BATCH)

    def batches(self, query: str, rows: int) -> Iterator[Any]:
        return filter(len, self._database.sql(query).to_arrow_reader(rows))
