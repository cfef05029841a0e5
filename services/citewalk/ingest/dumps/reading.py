"""Recognises a dump's format by its content, and runs its reader."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO, Any, Protocol

import duckdb
import pyarrow as pa

from citewalk.core.errors import InvalidInputError
from citewalk.core.progress import Progress
from citewalk.ingest.dumps import (
    aminer_json,
    aminer_text,
    arxiv_abstracts,
    openalex,
    openalex_removed,
    parquet,
    semantic_scholar,
    snap,
    tables,
)
from citewalk.ingest.dumps.batch_builder import BatchBuilder
from citewalk.ingest.dumps.json_records import json_records, keys_of
from citewalk.ingest.dumps.parquet_batches import TooLargeError
from citewalk.ingest.dumps.table_cells import columns_of
from citewalk.ingest.files import decode_head, has_signature, opened
from citewalk.text.decoding import decode_stream

_RECORDS_TRIED = 10
_RECORDS_BETWEEN_REPORTS = 2048
_HEAD_BYTES = 1 << 16

Reader = Callable[[IO[bytes], BatchBuilder], Iterator[None]]
"""Adds a file's records to a batch builder, and yields after each."""


class _JsonFormat(Protocol):
    """What a module that reads one source's JSON records offers."""

    COLUMNS: tuple[str, ...]

    def recognises(self, fields: Mapping[str, Any]) -> bool: ...
    def read(self, record: str, batch: BatchBuilder, /) -> None: ...


_JSON_FORMATS: tuple[_JsonFormat, ...] = (openalex, semantic_scholar, aminer_json)


def reader_for(
    path: Path, shared_archive: Callable[[], str | None], *, correcting: bool = False
) -> Reader | None:
    """The file's reader, or None if it is no dump. `shared_archive` is SNAP's default archive."""
    # Whichever reader gets the file meets the same fault, and reports it.
    with suppress(InvalidInputError), opened(path) as (content, _):
        start = content.read(_HEAD_BYTES)
        content.seek(0)
        head = decode_head(start)
        if has_signature(start, "parquet"):
            return _read_parquet
        if has_signature(start, "tar"):
            return arxiv_abstracts.read_tar
        if any(line.lstrip("[, \t").startswith("{") for line in head.splitlines()[:_RECORDS_TRIED]):
            text = decode_stream(content)
            records = json_records(text, lambda record: bool(_format_of(keys_of(record))))
            found = [keys_of(record) for _, record in islice(records, _RECORDS_TRIED)]
            kinds = (_format_of(it) for it in found if not (correcting and _is_correction(it)))
            if kind := next(filter(None, kinds), None):
                return partial(_read_json, kind)
            if any(found):
                return None
        if read_removed := openalex_removed.reader_for(path, head):
            return read_removed
        if aminer_text.recognises(head):
            return aminer_text.read
        if arxiv_abstracts.recognises(head) or path.suffix == ".abs":
            return arxiv_abstracts.read
        layout = tables.find_layout(head, correcting=correcting)
        # Under a header that is no comment, the columns may be the other way round.
        if snap.recognises(head) and not (layout and not layout.header.cells[0].startswith("#")):
            return partial(snap.read, head, snap.archive_of(path.name, head) or shared_archive())
        if layout:
            return partial(tables.read_text, layout)
    return None


def archive_among(paths: Iterable[Path]) -> str | None:
    """The arXiv archive, such as `hep-th`, that these SNAP files name, if they name just one."""
    archives = set()
    for path in filter(Path.is_file, paths):
        with suppress(InvalidInputError), opened(path) as (content, _):
            head = decode_head(content.read(_HEAD_BYTES))
            if snap.recognises(head):
                archives.add(snap.archive_of(path.name, head))
            elif arxiv_abstracts.recognises(head):
                archives.add(arxiv_abstracts.archive_of(head))
    archives.discard(None)
    return archives.pop() if len(archives) == 1 else None


def read_dumps(
    files: Iterable[tuple[Path, Reader]], batch: BatchBuilder, progress: Progress
) -> Iterator[None]:
    """One reader for all the files, which also reports its progress."""
    records = 0
    for path, reader in files:
        batch.start_file(path)
        with opened(path) as (content, share_read):
            for _ in reader(content, batch):
                yield
                if (records := records + 1) % _RECORDS_BETWEEN_REPORTS == 0:
                    name = "abstracts" if path.suffix == ".abs" else path.name
                    progress(f"Reading {name}", None if content.closed else share_read())


def _format_of(fields: Mapping[str, Any]) -> _JsonFormat | None:
    return next((it for it in _JSON_FORMATS if it.recognises(fields)), None)


def _is_correction(fields: Mapping[str, Any]) -> bool:
    """Whether only its id, which is a link to OpenAlex, makes a native line look like a dump's."""
    is_dated = fields.keys() & {"publication_year", "publication_date", "updated_date"}
    return "id" in fields and not (is_dated or _format_of({**fields, "id": b""}))


def _read_json(kind: _JsonFormat, content: IO[bytes], batch: BatchBuilder) -> Iterator[None]:
    is_record = aminer_json.may_be_record if kind is aminer_json else kind.recognises
    records = json_records(decode_stream(content), lambda record: is_record(keys_of(record)))
    return batch.read_records(records, kind.read)


def _read_parquet(content: IO[bytes], batch: BatchBuilder) -> Iterator[None]:
    """Read a dump or a table from Parquet. Errors give row numbers in place of lines."""
    try:
        names = parquet.column_names(content)
        if kind := _format_of(dict.fromkeys(names, b"")):
            yield from batch.read_records(parquet.parquet_records(content, kind.COLUMNS), kind.read)
        elif columns_of(names, correcting=batch.correcting):
            yield from tables.read_parquet(names, content, batch)
        else:
            raise InvalidInputError(
                f"{batch.file} has neither papers (id, title) nor citations (citing, cited). Its "
                f"columns are {', '.join(names[:20])}."
            )
    except TooLargeError as error:
        raise InvalidInputError(f"{batch.file} {error}") from None
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise InvalidInputError(f"{batch.file} is a damaged Parquet file ({error}).") from None
    except duckdb.Error as error:
        raise InvalidInputError(
            f"{batch.file} has a column that cannot be read ({error}). Save it as text or integers."
        ) from None
