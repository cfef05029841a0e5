"""Tells dumps apart by their content, and runs their readers."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any

import pyarrow as pa

from citewalk.api.progress import Progress
from citewalk.corpus.build.records import Batch
from citewalk.errors import InvalidInputError
from citewalk.sources.dumps import openalex, parquet
from citewalk.sources.dumps.json_records import json_records, keys_of
from citewalk.sources.dumps.rows import Rows
from citewalk.sources.dumps.values import BrokenRecordError
from citewalk.sources.files import as_text, opened

_RECORDS_TRIED = 10
_RECORDS_BETWEEN_REPORTS = 2048
_HEAD_BYTES = 1 << 16

Reader = Callable[[IO[bytes], Rows], Iterator[None]]
"""Adds a file's records to the rows, and pauses after each."""


@dataclass(frozen=True)
class _JsonFormat:
    recognises: Callable[[Mapping[str, Any]], bool]
    read: Callable[[str, Rows], None]
    columns: Collection[str]


_JSON_FORMATS = [_JsonFormat(it.recognises, it.read, it.COLUMNS) for it in (openalex,)]


def reader_for(path: Path) -> Reader | None:
    # Whichever reader gets the file meets the same fault, and reports it.
    with suppress(InvalidInputError), opened(path) as (content, _):
        head = content.read(_HEAD_BYTES)
        content.seek(0)
        if head.startswith(parquet.MAGIC):
            return _read_parquet
        if b"{" in head:
            records = json_records(as_text(content), lambda record: bool(_format_of(record)))
            for _line, record in islice(records, _RECORDS_TRIED):
                if found := _format_of(record):
                    return partial(_read_json, found)
    return None


def read_dumps(
    files: Iterable[tuple[Path, Reader]], rows: Rows, progress: Progress
) -> Iterator[Batch]:
    for path, reader in files:
        rows.start(path)
        with opened(path) as (content, share_read):
            for number, _ in enumerate(reader(content, rows), 1):
                if rows.full:
                    yield rows.take()
                if number % _RECORDS_BETWEEN_REPORTS == 0:
                    progress(f"Reading {path.name}", share_read())
    yield rows.take()


def _format_of(record: str) -> _JsonFormat | None:
    fields = keys_of(record)
    return next((it for it in _JSON_FORMATS if it.recognises(fields)), None)


def _read_json(kind: _JsonFormat, content: IO[bytes], rows: Rows) -> Iterator[None]:
    records = json_records(as_text(content), lambda record: kind.recognises(keys_of(record)))
    return rows.each(records, kind.read)


def _read_parquet(content: IO[bytes], rows: Rows) -> Iterator[None]:
    try:
        names = dict.fromkeys(parquet.column_names(content), b"")
        kind = next(it for it in _JSON_FORMATS if it.recognises(names))
        yield from rows.each(parquet.parquet_records(content, kind.columns), kind.read)
    except pa.ArrowException as error:
        raise InvalidInputError(f"{rows.file} is a damaged Parquet file ({error}).") from None
