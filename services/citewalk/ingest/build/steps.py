"""Turns batches of records into the arrays of a snapshot."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from duckdb import DuckDBPyConnection

from citewalk.core.progress import Progress, no_progress
from citewalk.corpus.snapshot import BYLINE_SEPARATOR, NO_YEAR, Snapshot
from citewalk.corpus.text.build import build_indexes
from citewalk.ingest.build.array_writer import ArrayWriter
from citewalk.ingest.build.catalog import write_catalog
from citewalk.ingest.build.citations import write_citations
from citewalk.ingest.build.contexts import CONTEXT_TEXTS, write_contexts
from citewalk.ingest.build.database import count, fit_memory, leave_memory, scratch_database
from citewalk.ingest.build.details import write_details
from citewalk.ingest.build.entities import NAMES, write_entities
from citewalk.ingest.build.headings import write_headings
from citewalk.ingest.build.kept_records import keep_records, only_source
from citewalk.ingest.build.keywords import assign_keywords
from citewalk.ingest.build.matrices import write_author_venues
from citewalk.ingest.build.outside import write_outside
from citewalk.ingest.build.records import Batch
from citewalk.ingest.build.references import resolve_references
from citewalk.ingest.build.staging import StagingReport, number_contexts, number_papers, stage
from citewalk.ingest.build.tokens import write_tokens
from citewalk.ingest.build.writer import SnapshotWriter

T = TypeVar("T")


@dataclass(frozen=True)
class Settings:
    """How to build. `build_snapshot` and `citewalk import --help` explain these."""

    keywords: str = "given"
    memory_gb: float | None = None
    allow_partial: bool = False
    progress: Progress = no_progress


@dataclass(frozen=True)
class Built:
    writer: ArrayWriter
    staged: StagingReport
    texts_tokenised: int


def write_arrays(
    folder: Path,
    batches: Iterable[Batch],
    settings: Settings,
    *,
    tokens_from: Snapshot | None = None,
    after_resolving: Callable[[DuckDBPyConnection], None] = lambda _: None,
) -> Built:
    """Write all arrays but notices, vectors and models into a new folder, with scratch beside it.

    `after_resolving` may take references out of the tables of `resolve_references`.
    """
    progress = settings.progress
    with scratch_database(folder.parent, settings.memory_gb) as database:
        writer = SnapshotWriter(database, folder)
        staged = stage(database, batches, allow_partial=settings.allow_partial)
        if settings.memory_gb is None:
            fit_memory(database, count(database, "records"))
        progress("Ordering papers by day", None)
        number_papers(database, staged)
        size, with_dumps = count(database, "numbering"), staged.with_dumps
        if settings.memory_gb:
            leave_memory(database, settings.memory_gb, size)
        source = only_source(database, settings.keywords)
        # Text takes as long as the rest, and is mostly work outside the database.
        with ThreadPoolExecutor(1) as beside:
            try:
                titles = beside.submit(_on_own_connection, writer, write_headings)
                _write_papers(writer)
                write_details(database, writer)
                progress("Linking citations", None)
                resolve_references(database, with_dumps=with_dumps)
                after_resolving(database)
                staged.skipped |= number_contexts(database)
                write_contexts(writer)
                tokenised = beside.submit(
                    _on_own_connection, writer, lambda own: _write_text(own, tokens_from)
                )
                staged.skipped |= write_citations(database, writer, size, with_dumps=with_dumps)
                staged.skipped |= write_outside(database, writer, size)
                progress("Choosing keywords", None)
                assign_keywords(database, settings.keywords, progress)
                for kind in NAMES:
                    progress(f"Indexing {kind}", None)
                    write_entities(database, writer, kind, size, with_dumps=with_dumps)
                write_author_venues(writer)
                progress("Indexing titles", None)
                write_catalog(database, writer, titles.result())
                progress("Keeping the records", None)
                keep_records(database, writer, source, with_dumps=with_dumps)
                if source:
                    writer.values("source.titles", "<u8", titles.result())
                progress("Indexing text", None)
                return Built(writer, staged, tokenised.result())
            except BaseException:
                writer.deadline.expire()
                raise


def _on_own_connection(writer: SnapshotWriter, step: Callable[[SnapshotWriter], T]) -> T:
    with writer.for_another_thread() as own:
        return step(own)


def _write_text(writer: SnapshotWriter, tokens_from: Snapshot | None) -> int:
    texts = ["SELECT [title, abstract, body] AS texts FROM papers", CONTEXT_TEXTS]
    tokenised = write_tokens(writer, texts, tokens_from)
    with writer.store() as store:
        build_indexes(store)
    return tokenised


def _write_papers(writer: SnapshotWriter) -> None:
    writer.array("days", "<i4", "SELECT day FROM papers")
    years = f"SELECT coalesce(year, year(date), {NO_YEAR}) FROM papers"
    writer.array("years", "<i4", years)
    writer.array("retracted", "u1", "SELECT retracted IS TRUE FROM papers")
    writer.strings(
        ["ids", "dois", "titles", "bylines", "abstracts"],
        f"""
        SELECT id, doi, title,
            array_to_string(list_filter(authors, lambda name: has_text(name)),
                chr({ord(BYLINE_SEPARATOR)})),
            abstract
        FROM papers
        """,
    )
    writer.array("ids.order", "<u4", "SELECT paper FROM numbering ORDER BY id")
    writer.array(
        "dois.order", "<u4", "SELECT paper FROM papers WHERE doi != '' ORDER BY doi, paper"
    )
