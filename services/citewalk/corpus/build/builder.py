"""From batches of records to a published snapshot."""

from collections.abc import Callable, Iterable

from duckdb import DuckDBPyConnection

from citewalk.api.progress import Progress, no_progress
from citewalk.api.validation import unknown_name
from citewalk.corpus.build.catalog import write_catalog
from citewalk.corpus.build.contexts import CONTEXT_TEXTS, write_contexts
from citewalk.corpus.build.database import DEFAULT_MEMORY_GB, count, scratch_database, skipped
from citewalk.corpus.build.entities import NAMES, write_entities
from citewalk.corpus.build.keywords import STRATEGIES, assign_keywords
from citewalk.corpus.build.records import Batch, ImportReport, Skipped
from citewalk.corpus.build.staging import number_contexts, number_papers, stage
from citewalk.corpus.build.tokens import with_digests, write_tokens
from citewalk.corpus.build.writer import SnapshotWriter
from citewalk.corpus.manifest import Manifest
from citewalk.corpus.snapshot import BYLINE_SEPARATOR, NO_YEAR, UNDATED, Snapshot
from citewalk.corpus.store import Corpus, is_model
from citewalk.corpus.text.library import build_indexes

_MENTIONS = """
    WITH both_ways AS (
        SELECT citing, cited, 1 AS mentions FROM contexts
        UNION ALL SELECT cited, citing, 1 FROM contexts
        UNION ALL SELECT citing, cited, 0 FROM citations
        UNION ALL SELECT cited, citing, 0 FROM citations
    )
    SELECT citing, cited FROM (
        SELECT citing, cited, unnest(range(greatest(sum(mentions), 1)::BIGINT))
        FROM both_ways GROUP BY citing, cited
    )
"""


def build_snapshot(
    corpus: Corpus,
    read: Callable[[Snapshot | None], Iterable[Batch]],
    *,
    append: bool = False,
    keywords: str | None = None,
    memory_gb: float = DEFAULT_MEMORY_GB,
    progress: Progress = no_progress,
    wait: bool = False,
) -> ImportReport:
    """Build a snapshot and make it current. On any failure the corpus stays as it was.

    `read` gives the records. When appending, it is handed the snapshot to start from.
    """
    if keywords and keywords not in STRATEGIES:
        raise unknown_name("keyword strategy", keywords, STRATEGIES)
    with corpus.workspace(wait=wait) as workspace:
        previous = corpus.open(checksums=True) if append else None
        keywords = keywords or (previous.manifest.keyword_strategy if previous else "given")
        with scratch_database(workspace, memory_gb) as database:
            writer = SnapshotWriter(database, workspace / "snapshot")
            staged = stage(database, read(previous), replacing=corpus.exists())
            progress("Ordering papers by day", None)
            number_papers(database, staged)
            left_out = staged.skipped | number_contexts(database)
            size = count(database, "numbering")
            _write_papers(writer)
            progress("Linking citations", None)
            left_out |= _link_citations(database, with_dumps=staged.with_dumps)
            _write_citations(writer, size, with_mentions=count(database, "contexts") > 0)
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
                with_digests("title, abstract, body", "FROM papers ORDER BY paper"),
                CONTEXT_TEXTS,
            ]
            tokenised = write_tokens(writer, texts, previous, workspace / "tokens")
            progress("Indexing text", None)
            with writer.shelf() as shelf:
                build_indexes(shelf)
            progress("Keeping the records", None)
            # Parts share their paper's id, so their text breaks the tie.
            writer.json_lines(
                "source.papers", "kept_records", "id, 1" if staged.with_dumps else "id"
            )
            writer.json_lines("source.contexts", "unique_contexts", "ALL")
            if previous:
                for name in filter(is_model, previous.manifest.files):
                    writer.values(name := name.removesuffix(".bin"), "u1", previous.array(name))
            manifest = Manifest(keyword_strategy=keywords, files=writer.files)
            report = ImportReport(
                snapshot=manifest.snapshot_id,
                papers=size,
                citations=count(database, "citations"),
                authors=entity_counts["authors"],
                venues=entity_counts["venues"],
                keywords=entity_counts["keywords"],
                contexts=count(database, "contexts"),
                texts_tokenised=tokenised,
                undated_papers=count(database, f"numbering WHERE day = {UNDATED}"),
                skipped=left_out,
                merged=staged.merged,
                filtered=staged.filtered,
                notices=staged.notices,
            )
        progress("Verifying", None)
        corpus.publish(workspace / "snapshot", manifest)
    return report


def _write_papers(writer: SnapshotWriter) -> None:
    writer.array("days", "<i4", "SELECT day FROM numbering ORDER BY paper")
    years = f"SELECT coalesce(year, year(date), {NO_YEAR}) FROM papers ORDER BY paper"
    writer.array("years", "<i4", years)
    writer.array("retracted", "u1", "SELECT retracted IS TRUE FROM papers ORDER BY paper")
    writer.strings(
        ["ids", "dois", "titles", "bylines", "abstracts"],
        f"""
        SELECT id, doi, title,
            array_to_string(list_filter(authors, lambda name: trim(name) != ''),
                chr({ord(BYLINE_SEPARATOR)})),
            abstract
        FROM papers ORDER BY paper
        """,
    )
    writer.array("ids.order", "<u4", "SELECT paper FROM numbering ORDER BY id")
    writer.array(
        "dois.order", "<u4", "SELECT paper FROM papers WHERE doi != '' ORDER BY doi, paper"
    )


def _link_citations(database: DuckDBPyConnection, *, with_dumps: bool) -> dict[str, Skipped]:
    """Create `citations (citing, cited)`. A context is a citation even if no list has it."""
    # Each record of a merged paper brings its own list, and what they share is no fault.
    lists = "kept_records JOIN ids ON name = id WHERE cited_only IS NOT TRUE"
    database.execute(f"""
        CREATE TABLE listed AS
        SELECT {"DISTINCT" if with_dumps else ""} citing, names.paper AS cited,
            IF(cited IS NULL, reference, NULL) AS missing
        FROM (
            SELECT paper AS citing, unnest("references") AS reference
            FROM {lists if with_dumps else "papers"}
        )
        LEFT JOIN names ON name = reference;
        CREATE TABLE counted AS
        SELECT citing, cited, count(*)::INTEGER AS times FROM listed WHERE cited != citing
        GROUP BY ALL;
        CREATE TABLE citations AS
        SELECT citing, cited FROM counted UNION SELECT citing, cited FROM contexts
    """)
    named = "JOIN numbering AS citer ON citer.paper = citing"
    dangling = f"SELECT citing, id || ' cites ' || missing FROM listed {named} WHERE cited IS NULL"
    own = f"SELECT citing, id FROM listed {named} WHERE cited = citing"
    repeated = f"""
        SELECT citing, citer.id || ' cites ' || target.id
        FROM (SELECT citing, cited, unnest(range(1, times)) FROM counted WHERE times > 1) {named}
        JOIN numbering AS target ON target.paper = cited
    """
    return {
        "dangling_references": skipped(database, dangling),
        "duplicate_references": skipped(database, repeated),
        "self_citations": skipped(database, own),
    }


def _write_citations(writer: SnapshotWriter, size: int, *, with_mentions: bool) -> None:
    forward, backward = "FROM citations", "SELECT cited, citing FROM citations"
    writer.matrix("references", size, forward)
    writer.matrix("citers", size, backward)
    writer.matrix("links", size, f"{forward} UNION {backward}")
    if with_mentions:
        writer.matrix("mentions", size, _MENTIONS)
