"""From batches of records to a published snapshot."""

from collections.abc import Iterable

from duckdb import DuckDBPyConnection

from citewalk.api.progress import Progress, no_progress
from citewalk.api.validation import unknown_name
from citewalk.corpus.build.database import DEFAULT_MEMORY_GB, count, scratch_database, skipped
from citewalk.corpus.build.keywords import STRATEGIES, assign_keywords
from citewalk.corpus.build.records import PAPER_SCHEMA, Batch, ImportReport, Skipped
from citewalk.corpus.build.writer import SnapshotWriter
from citewalk.corpus.lookup import DOI_PREFIX
from citewalk.corpus.manifest import Manifest
from citewalk.corpus.snapshot import BYLINE_SEPARATOR, NO_YEAR, UNDATED, EntityKind
from citewalk.corpus.store import Corpus
from citewalk.errors import InvalidInputError

_ENTITY_NAMES: dict[EntityKind, str] = {
    "authors": "SELECT paper, unnest(authors) AS name FROM papers",
    "venues": "SELECT paper, venue AS name FROM papers",
    "keywords": "FROM keywords",
}


def build_snapshot(
    corpus: Corpus,
    batches: Iterable[Batch],
    *,
    keywords: str = "given",
    memory_gb: float = DEFAULT_MEMORY_GB,
    progress: Progress = no_progress,
    wait: bool = False,
) -> ImportReport:
    """Build a snapshot and make it current. On any failure the corpus stays as it was."""
    if keywords not in STRATEGIES:
        raise unknown_name("keyword strategy", keywords, STRATEGIES)
    with corpus.workspace(wait=wait) as workspace:
        with scratch_database(workspace, memory_gb) as database:
            writer = SnapshotWriter(database, workspace / "snapshot")
            left_out = _stage(database, batches, replacing=corpus.exists())
            progress("Ordering papers by day", None)
            left_out |= _number_papers(database)
            size = count(database, "numbering")
            _write_papers(writer)
            progress("Linking citations", None)
            left_out |= _link_citations(database)
            _write_citations(writer, size)
            progress("Choosing keywords", None)
            assign_keywords(database, keywords, progress)
            entity_counts = {}
            for kind, names in _ENTITY_NAMES.items():
                progress(f"Indexing {kind}", None)
                entity_counts[kind] = _write_entities(database, writer, kind, names, size)
            manifest = Manifest(keyword_strategy=keywords, files=writer.files)
            report = ImportReport(
                snapshot=manifest.snapshot_id,
                papers=size,
                citations=count(database, "citations"),
                authors=entity_counts["authors"],
                venues=entity_counts["venues"],
                keywords=entity_counts["keywords"],
                undated_papers=count(database, f"numbering WHERE day = {UNDATED}"),
                skipped=left_out,
            )
        progress("Verifying", None)
        corpus.publish(workspace / "snapshot", manifest)
    return report


def _stage(
    database: DuckDBPyConnection, batches: Iterable[Batch], *, replacing: bool
) -> dict[str, Skipped]:
    """Create `records`, in which `record` counts in the order of reading."""
    broken, unreadable = Skipped(), Skipped()
    database.register("batch", PAPER_SCHEMA.empty_table())
    database.execute("CREATE TABLE records AS SELECT 0::BIGINT AS record, '' AS file, * FROM batch")
    staged = 0
    for batch in batches:
        database.register("batch", batch.papers)
        database.execute(
            "INSERT INTO records BY NAME "
            "SELECT $staged + row_number() OVER () AS record, $file AS file, * FROM batch",
            {"staged": staged, "file": batch.file},
        )
        staged += len(batch.papers)
        broken.add(batch.broken.count, batch.broken.examples)
        unreadable.add(batch.unreadable.count, batch.unreadable.examples)
    if not staged:
        cause = broken.examples[0] if broken.count else "the input is empty"
        raise InvalidInputError(
            f"No paper could be read, so nothing was imported ({cause}). The native format has "
            'one JSON object a line, such as {"id": "a", "title": "T", "references": ["b"]}.'
        )
    if replacing and broken.count > staged:
        raise InvalidInputError(
            f"Most lines are broken ({broken.count:,}, starting with {broken.examples[0]}), so the "
            "corpus was not replaced. Mend them, or import into a new folder."
        )
    return {"broken_lines": broken, "unreadable_fields": unreadable}


def _number_papers(database: DuckDBPyConnection) -> dict[str, Skipped]:
    """Create `papers`: the first record of each id, numbered by day and then id."""
    database.execute(f"""
        CREATE TABLE numbering AS
        SELECT (row_number() OVER (ORDER BY day, id) - 1)::UINTEGER AS paper, record, day, id
        FROM (
            SELECT record, id, coalesce(
                coalesce(date, make_date(year, 12, 31)) - DATE '1970-01-01', {UNDATED}
            )::INTEGER AS day
            FROM records SEMI JOIN (SELECT min(record) AS record FROM records GROUP BY id)
            USING (record)
        );
        CREATE VIEW papers AS
        SELECT paper, day, records.* REPLACE (
            regexp_replace(lower(trim(doi)), '{DOI_PREFIX}', '') AS doi
        )
        FROM numbering JOIN records USING (record)
    """)
    repeats = """
        SELECT record, format('{} line {}: {}', file, line, id)
        FROM records ANTI JOIN numbering USING (record)
    """
    return {"duplicate_papers": skipped(database, repeats)}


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


def _link_citations(database: DuckDBPyConnection) -> dict[str, Skipped]:
    """Create `citations (citing, cited)`."""
    database.execute("""
        CREATE TABLE listed AS
        SELECT citing, numbering.paper AS cited, IF(cited IS NULL, reference, NULL) AS missing
        FROM (SELECT paper AS citing, unnest("references") AS reference FROM papers)
        LEFT JOIN numbering ON numbering.id = reference;
        CREATE TABLE counted AS
        SELECT citing, cited, count(*)::INTEGER AS times FROM listed WHERE cited != citing
        GROUP BY ALL;
        CREATE VIEW citations AS SELECT citing, cited FROM counted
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


def _write_citations(writer: SnapshotWriter, size: int) -> None:
    forward, backward = "FROM citations", "SELECT cited, citing FROM citations"
    writer.matrix("references", size, forward)
    writer.matrix("citers", size, backward)
    writer.matrix("links", size, f"{forward} UNION {backward}")


def _write_entities(
    database: DuckDBPyConnection, writer: SnapshotWriter, kind: EntityKind, names: str, size: int
) -> int:
    # Numbering by first appearance keeps a past view's numbers the same as the corpus grows.
    database.execute(f"""
        CREATE OR REPLACE TABLE entities AS
        SELECT (row_number() OVER (ORDER BY min(paper), name) - 1)::UINTEGER AS entity, name
        FROM ({names}) WHERE trim(name) != '' GROUP BY name;
        CREATE OR REPLACE TABLE members AS
        SELECT DISTINCT paper, entity FROM ({names}) JOIN entities USING (name)
    """)
    total = count(database, "entities")
    writer.strings([f"{kind}.names"], "SELECT name FROM entities ORDER BY entity")
    writer.matrix(f"{kind}.of_paper", size, "SELECT paper, entity FROM members")
    writer.matrix(f"{kind}.papers", total, "SELECT entity, paper FROM members")
    return total
