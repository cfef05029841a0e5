"""Builds a snapshot from batches of records, and publishes it."""

from collections.abc import Callable, Collection, Iterable, Sequence

from duckdb import DuckDBPyConnection

from citewalk.core.progress import Progress, no_progress
from citewalk.core.validation import unknown_name
from citewalk.corpus.manifest import Manifest
from citewalk.corpus.snapshot import BYLINE_SEPARATOR, NO_YEAR, UNDATED, Snapshot
from citewalk.corpus.store import Corpus, is_model
from citewalk.corpus.text.build import build_indexes
from citewalk.ingest.build.author_venues import write_author_venues
from citewalk.ingest.build.catalog import write_catalog
from citewalk.ingest.build.citations import link_citations, write_citations
from citewalk.ingest.build.contexts import CONTEXT_TEXTS, write_contexts
from citewalk.ingest.build.database import count, fit_memory, scratch_database
from citewalk.ingest.build.details import details_in, write_details
from citewalk.ingest.build.entities import NAMES, write_entities
from citewalk.ingest.build.keywords import STRATEGIES, assign_keywords
from citewalk.ingest.build.outside import write_outside
from citewalk.ingest.build.records import DETAILS, Batch, ImportReport
from citewalk.ingest.build.references import resolve_references
from citewalk.ingest.build.removed import write_removed
from citewalk.ingest.build.staging import number_contexts, number_papers, stage
from citewalk.ingest.build.tokens import with_digests, write_tokens
from citewalk.ingest.build.vectors import try_to_write_vectors
from citewalk.ingest.build.writer import SnapshotWriter


def build_snapshot(
    corpus: Corpus,
    read: Callable[[Snapshot | None], Iterable[Batch]],
    *,
    append: bool = False,
    replacing: Callable[[], Snapshot | None] = lambda: None,
    keywords: str | None = None,
    memory_gb: float | None = None,
    progress: Progress = no_progress,
    wait: bool = False,
    notices: Sequence[str] = (),
    unavailable: Collection[str] = (),
    allow_partial: bool = False,
    embeddings: bool = False,
) -> ImportReport:
    """Build a snapshot and make it current. On any failure the corpus stays as it was.

    `read` gives the records. When appending, it is handed the snapshot to start from.
    Otherwise `replacing` is called once the corpus is locked, and may raise to leave it as it is.
    A snapshot that it gives passes on its keyword strategy, its models and whether it has vectors.
    `notices` are repeated with every answer from the snapshot, and outlast an append.
    `unavailable` are outside works that their source could not give, and so not worth fetching.
    Input whose lines are mostly broken is refused, unless `allow_partial` is set.
    With `embeddings`, or when appending to a snapshot with vectors, each paper gets a vector if the
    embedding model is installed. The report has a notice if it is not.
    """
    if keywords and keywords not in STRATEGIES:
        raise unknown_name("keyword strategy", keywords, STRATEGIES)
    with corpus.workspace(wait=wait) as workspace:
        previous = corpus.open(checksums=True) if append else None
        replaced = previous or replacing()
        keywords = keywords or (replaced.manifest.keyword_strategy if replaced else "given")
        with scratch_database(workspace, memory_gb) as database:
            writer = SnapshotWriter(database, workspace / "snapshot")
            staged = stage(database, read(previous), allow_partial=allow_partial)
            if memory_gb is None:
                fit_memory(database, count(database, "records"))
            progress("Ordering papers by day", None)
            number_papers(database, staged)
            size = count(database, "numbering")
            _write_papers(writer)
            write_details(database, writer)
            all_notices = [*(previous.notices if previous else ()), *notices, staged.partial]
            if kept := list(dict.fromkeys(filter(None, all_notices))):
                writer.string_list("notices", kept)
            if unavailable:
                writer.string_list("unavailable", sorted(unavailable))
            progress("Linking citations", None)
            resolve_references(database, with_dumps=staged.with_dumps)
            left_out = staged.skipped | number_contexts(database)
            left_out |= link_citations(database, writer, with_dumps=staged.with_dumps)
            citations = write_citations(database, writer, size)
            outside = write_outside(database, writer, size)
            progress("Choosing keywords", None)
            assign_keywords(database, keywords, progress)
            entity_counts = {}
            for kind in NAMES:
                progress(f"Indexing {kind}", None)
                entity_counts[kind] = write_entities(
                    database, writer, kind, size, with_dumps=staged.with_dumps
                )
            progress("Indexing titles", None)
            write_catalog(database, writer)
            progress("Tokenising", None)
            write_contexts(writer)
            texts = [
                with_digests("title, abstract, body", "FROM papers"),
                CONTEXT_TEXTS,
            ]
            tokenised = write_tokens(writer, texts, previous, workspace / "tokens")
            progress("Keeping the records", None)
            _keep_records(database, writer, with_dumps=staged.with_dumps)
            contexts = count(database, "contexts")
            undated = count(database, f"numbering WHERE day = {UNDATED}")
        # The database is closed first, which frees its memory.
        progress("Indexing text", None)
        with writer.store() as store:
            build_indexes(store)
        # A new store, so that the text's pages are no longer mapped.
        with writer.store() as store:
            write_author_venues(store)
        without_vectors = ""
        if embeddings or (replaced and replaced.vectors):
            without_vectors = try_to_write_vectors(writer, corpus, progress)
        if replaced:
            for name in filter(is_model, replaced.manifest.files):
                writer.values(name := name.removesuffix(".bin"), "u1", replaced.array(name))
        manifest = Manifest(keyword_strategy=keywords, files=writer.files)
        progress("Verifying", None)
        corpus.publish(workspace / "snapshot", manifest)
    return ImportReport(
        snapshot=manifest.snapshot_id,
        papers=size,
        citations=citations,
        authors=entity_counts["authors"],
        venues=entity_counts["venues"],
        keywords=entity_counts["keywords"],
        contexts=contexts,
        texts_tokenised=tokenised,
        undated_papers=undated,
        skipped=left_out | outside.skipped,
        merged=staged.merged,
        filtered=staged.filtered,
        notices=list(filter(None, [*staged.notices, staged.partial, without_vectors])),
        outside_works=outside.works,
        outside_references=outside.references,
    )


def _keep_records(
    database: DuckDBPyConnection, writer: SnapshotWriter, *, with_dumps: bool
) -> None:
    """Store the records as they were before merging, for a later append to start from."""
    present = details_in(database, "kept_records")
    absent = ", ".join(name for name in DETAILS if name not in present)
    records = f"(SELECT * EXCLUDE ({absent}) FROM kept_records)" if absent else "kept_records"
    # Parts share their paper's id, so their text breaks the tie.
    writer.json_lines("source.papers", records, "id, 1" if with_dumps else "id")
    writer.json_lines("source.contexts", "unique_contexts", "ALL")
    write_removed(database, writer)


def _write_papers(writer: SnapshotWriter) -> None:
    writer.array("days", "<i4", "SELECT day FROM papers")
    years = f"SELECT coalesce(year, year(date), {NO_YEAR}) FROM papers"
    writer.array("years", "<i4", years)
    writer.array("retracted", "u1", "SELECT retracted IS TRUE FROM papers")
    writer.strings(
        ["ids", "dois", "titles", "bylines", "abstracts"],
        f"""
        SELECT id, doi, title,
            array_to_string(list_filter(authors, lambda name: trim(name) != ''),
                chr({ord(BYLINE_SEPARATOR)})),
            abstract
        FROM papers
        """,
    )
    writer.array("ids.order", "<u4", "SELECT paper FROM numbering ORDER BY id")
    writer.array(
        "dois.order", "<u4", "SELECT paper FROM papers WHERE doi != '' ORDER BY doi, paper"
    )
