"""Turns Parquet rows into JSON records, so that each source needs only its JSON reader."""

from collections.abc import Collection, Iterator
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from citewalk.ingest.build.database import connect
from citewalk.ingest.dumps.parquet_batches import bounded_batches


def column_names(content: IO[bytes]) -> list[str]:
    return list(pq.ParquetFile(content).schema_arrow.names)


def parquet_records(content: IO[bytes], columns: Collection[str]) -> Iterator[tuple[int, str]]:
    """Each row's number, and those of the columns that the file has as a JSON object."""
    present = [name for name in column_names(content) if name in columns]
    first = 1
    with connect() as database:
        for batch in bounded_batches(content, present):
            database.register(
                "batch", pa.table(list(map(_as_text, batch.columns)), batch.schema.names)
            )
            rows = database.sql("SELECT to_json(the_row) FROM batch AS the_row").fetchall()
            yield from enumerate((row for (row,) in rows), first)
            first += len(rows)


def _as_text(column: pa.Array) -> pa.Array:
    """Cast a binary column to text, since older writers do not mark their strings."""
    return column.cast(pa.string()) if pa.types.is_binary(column.type) else column
