"""Recognises each file's format by its content, and runs its reader."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Literal

import msgspec
import pyarrow as pa
import pyarrow.compute as pc

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.core.progress import Progress, no_progress
from citewalk.ingest import native
from citewalk.ingest.build.records import Batch
from citewalk.ingest.dumps.batch_builder import BatchBuilder
from citewalk.ingest.dumps.json_records import KEYS
from citewalk.ingest.dumps.openalex_layout import files_of_works, is_snapshot_data, is_update_before
from citewalk.ingest.dumps.reading import Reader, archive_among, read_dumps, reader_for
from citewalk.ingest.dumps.selection import EVERYTHING, NO_FIELDS, Selection
from citewalk.ingest.files import decode_head, opened
from citewalk.ingest.fulltext.markup import root_name
from citewalk.ingest.fulltext.unarxive import read_unarxive
from citewalk.ingest.fulltext.xml_files import HEAD_BYTES, read_xml
from citewalk.text.decoding import decode_stream, replace_surrogates

ARTICLE_BATCH_ROWS = 20_000

_XML_SUFFIXES = (".xml", ".nxml", ".tei")
_SUFFIXES = (*_XML_SUFFIXES, ".jsonl", ".ndjson")
_DUMP_SUFFIXES = (".json", ".txt", ".csv", ".tsv", ".parquet", ".abs", ".tar", ".tgz")
_LINES_TRIED = 10
_NOTHING_IN = "{} holds no file of papers or citations in a known format."

_Format = Literal["native", "unarxive", "xml", "dump"]


@dataclass(frozen=True)
class _File:
    number: int
    path: Path
    kind: _Format
    reader: Reader | None = None


def read_files(
    paths: Sequence[Path],
    progress: Progress = no_progress,
    selection: Selection = EVERYTHING,
    *,
    shared_archive: Callable[[], str | None] | None = None,
    correcting: bool = False,
) -> Iterator[Batch]:
    """The records of the files in order. A directory stands for the files under it.

    Where these are only some of an import's files, `shared_archive` is `archive_finder` of all.
    With `correcting`, native records and tables are read for `with_corrections`.
    """
    shared_archive = shared_archive or archive_finder(paths)
    files = files_to_read(paths, selection)
    if since := selection.updated_since:
        yield Batch("", notices=(f"OpenAlex's updates are read from {since} on.",))
    named = set(paths)
    passed_over: list[Path] = []

    def sniff() -> Iterator[_File]:
        for number, path in enumerate(files):
            # A pipe cannot be read twice.
            reader = (
                reader_for(path, shared_archive, correcting=correcting)
                if path.is_file() and not is_xml_name(path)
                else None
            )
            if reader:
                yield _File(number, path, "dump", reader)
            elif path in named or _named(path, _SUFFIXES) or is_snapshot_data(path):
                yield _File(number, path, _format_of(path))
            else:
                passed_over.append(path)

    def read_articles(run: Iterable[_File], builder: BatchBuilder) -> Iterator[None]:
        for file in run:
            builder.start_file(file.path)
            if file.kind == "unarxive":
                yield from read_unarxive(file.path, builder, progress)
            else:
                yield from read_xml(file.path, builder, partial(report_xml, file.number))

    def report_xml(number: int, share: float | None) -> None:
        progress("Reading articles", (number + (share or 0)) / len(files))

    for kind, run in groupby(sniff(), key=lambda file: file.kind.replace("unarxive", "xml")):
        if kind == "dump":
            dumps = ((file.path, file.reader) for file in run if file.reader)
            builder = BatchBuilder(selection, correcting=correcting)
            yield from builder.batches(read_dumps(dumps, builder, progress))
            continue
        read: Iterator[Batch]
        if kind == "native":
            reader = native.read_corrections if correcting else native.read_papers
            read = (batch for file in run for batch in reader(file.path, progress))
        else:
            builder = BatchBuilder(most_rows=ARTICLE_BATCH_ROWS)
            read = builder.batches(read_articles(run, builder))
        yield from (_selected(batch, selection) for batch in read)
    if files and len(passed_over) == len(files):
        raise InvalidInputError(_NOTHING_IN.format(paths[0]))
    if passed_over:
        more = f" and {len(passed_over) - 1:,} more" if len(passed_over) > 1 else ""
        name = replace_surrogates(str(passed_over[0]))
        yield Batch("", notices=(f"In no known format, and so not read: {name}{more}.",))


def files_to_read(paths: Sequence[Path], selection: Selection) -> list[Path]:
    files, since = [file for path in paths for file in _files_of(path)], selection.updated_since
    return [file for file in files if not (since and is_update_before(file, since))]


def archive_finder(paths: Sequence[Path]) -> Callable[[], str | None]:
    """A function for the arXiv archive that these SNAP files name. It reads them on first call."""
    return cache(lambda: archive_among(file for path in paths for file in _files_of(path)))


def _selected(batch: Batch, selection: Selection) -> Batch:
    """Apply the filters to native records or articles. The readers of dumps do so themselves."""
    if selection.fields:
        batch = replace(batch, notices=(NO_FIELDS,))
    if not selection.limits_years:
        return batch
    years = pc.coalesce(batch.papers["year"], pc.year(batch.papers["date"])).to_pylist()
    is_kept = pa.array(map(selection.has_year, years), pa.bool_())
    if "deleted" in batch.papers.column_names:
        # An update's filters choose among new papers, and which those are is known only later.
        return replace(batch, papers=batch.papers.append_column("is_filtered", pc.invert(is_kept)))
    kept = batch.papers.filter(is_kept)
    return replace(batch, papers=kept, filtered=len(batch.papers) - len(kept))


def _files_of(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = sorted(
        file
        for file in path.rglob("*")
        if (_named(file, _SUFFIXES + _DUMP_SUFFIXES) or file.suffix in ("", ".gz"))
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not (files := files_of_works(found)):
        raise InvalidInputError(_NOTHING_IN.format(path))
    return files


def is_one_paper(path: Path) -> bool:
    """Whether the file's suffix is that of a single article or abstract."""
    return _named(path, (*_XML_SUFFIXES, ".abs"))


def is_xml_name(path: Path) -> bool:
    return _named(path, _XML_SUFFIXES)


def _named(path: Path, suffixes: tuple[str, ...]) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(suffixes)


def _format_of(path: Path) -> _Format:
    # A pipe cannot be read twice.
    if not path.is_file():
        return "native"
    is_xml = is_xml_name(path)
    # The reader meets the same fault, and reports it.
    with suppress(InvalidInputError), opened(path) as (content, _):
        head = content.read(HEAD_BYTES).lstrip()
        is_xml = is_xml or decode_head(head).lstrip().startswith("<") or bool(root_name(head))
        content.seek(0)
        text = decode_stream(content)
        for _ in range(_LINES_TRIED):
            line = text.readline(HEAD_BYTES)
            if line.lstrip().startswith("{"):
                line += "" if line.endswith("\n") else text.readline(limits.LINE_CHARACTERS)
                with suppress(msgspec.DecodeError, RecursionError):
                    keys = KEYS.decode(replace_surrogates(line)).keys()
                    return "unarxive" if {"paper_id", "body_text"} <= keys else "native"
    return "xml" if is_xml else "native"
