"""Reads a Parquet file in batches of bounded size, and refuses one that unpacks to too much.

A file states the size of its pages. That is not enough, since a page holds a repeated text once.
"""

import io
from collections.abc import Iterator, Sequence
from typing import IO

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from citewalk.core import limits

_MOST_ROWS = 2048
_BATCH_BYTES = 32 << 20
_BUFFER_BYTES = 1 << 20
_MEASURED_BYTES = 32 << 20
"""A column of a row group is measured in one piece, and so only up to this size."""
_VALUE_BYTES = 4
"""The least that a value counts, even a null: a short number, or the offset of a text."""


class TooLargeError(Exception):
    """Its text follows the file's name in a message."""


def bounded_batches(content: IO[bytes], columns: Sequence[str]) -> Iterator[pa.RecordBatch]:
    """The rows of these columns. Raises `TooLargeError`, where possible before giving any."""
    size = content.seek(0, io.SEEK_END)
    allowed = max(limits.PARQUET_UNPACKED_BYTES, limits.PARQUET_RATIO * size)
    file = pq.ParquetFile(content, buffer_size=_BUFFER_BYTES, pre_buffer=False)
    unpacked = 0
    for group, rows in enumerate(_batch_sizes(content, file, columns, allowed)):
        for batch in file.iter_batches(rows, [group], columns):
            unpacked += batch.nbytes
            _check_total(unpacked, allowed)
            yield batch


def _batch_sizes(
    content: IO[bytes], file: pq.ParquetFile, columns: Sequence[str], allowed: int
) -> list[int]:
    """How many rows of each row group to read at once."""
    leaves = [at for at, path in enumerate(file.reader.column_paths) if path[0] in columns]
    texts = [at for at in leaves if file.schema.column(at).physical_type == "BYTE_ARRAY"]
    packed = pq.ParquetReader()
    packed.open(content, metadata=file.metadata, read_dictionary=texts)
    sizes, total = [], 0
    for number in range(file.num_row_groups):
        group = file.metadata.row_group(number)
        unpacked = unmeasured = 0
        for leaf in leaves:
            chunk = group.column(leaf)
            values = chunk.num_values * max(_VALUE_BYTES, file.schema.column(leaf).length)
            stated = max(values, chunk.total_uncompressed_size)
            _check_total(total + unpacked + stated, allowed)
            # Only these two encodings hold less text than they unpack to.
            has_prefixes = "DELTA_BYTE_ARRAY" in chunk.encodings
            if leaf in texts and (has_prefixes or chunk.has_dictionary_page):
                if has_prefixes or chunk.total_uncompressed_size > _MEASURED_BYTES:
                    unmeasured += chunk.total_uncompressed_size
                else:
                    stated = max(stated, values + _text_bytes(packed, number, leaf))
            unpacked += stated
        total += unpacked
        _check_total(total, allowed)
        row_bytes = unpacked // max(1, group.num_rows)
        if row_bytes > limits.LINE_CHARACTERS:
            raise TooLargeError(f"has a row of more than {limits.LINE_CHARACTERS:,} bytes.")
        # One text may be all of an unmeasured column, and be repeated in every row.
        rows = min(_MOST_ROWS, _BATCH_BYTES // (row_bytes or 1), allowed // (unmeasured or 1))
        sizes.append(max(1, rows))
    return sizes


def _text_bytes(packed: pq.ParquetReader, group: int, leaf: int) -> int:
    """The length of a column's texts with all their repeats, found without unpacking them."""
    table = packed.read_row_group(group, column_indices=[leaf], use_threads=False)
    return sum(map(_repeated_bytes, table.column(0).chunks))


def _repeated_bytes(values: pa.Array) -> int:
    if isinstance(values, pa.DictionaryArray):
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    if isinstance(values, pa.StructArray):
        return sum(map(_repeated_bytes, values.flatten()))
    if isinstance(values, pa.ExtensionArray):
        return _repeated_bytes(values.storage)
    return _repeated_bytes(values.values) if pa.types.is_nested(values.type) else int(values.nbytes)


def _check_total(unpacked: int, allowed: int) -> None:
    if unpacked > allowed:
        raise TooLargeError(
            f"unpacks to more than {limits.PARQUET_UNPACKED_BYTES >> 20} MiB, and to more than "
            f"{limits.PARQUET_RATIO:,} times its size. Remove its repeated rows, or save it as CSV "
            "or JSON lines."
        )
