"""Loads records into the scratch database, removes duplicates, and numbers the papers."""

from collections.abc import Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from citewalk.core.errors import InvalidInputError
from citewalk.corpus.snapshot import UNDATED
from citewalk.ingest.build.corrections import add_merged_ids, apply_corrections
from citewalk.ingest.build.database import count, skipped
from citewalk.ingest.build.dump_merging import merge_dump_records
from citewalk.ingest.build.line_counts import LineCounts
from citewalk.ingest.build.macros import MACROS
from citewalk.ingest.build.merging import merge_cited_works
from citewalk.ingest.build.records import (
    CONTEXT_SCHEMA,
    CORRECTION_SCHEMA,
    DETAILS,
    KEPT_SCHEMA,
    REMOVED_SCHEMA,
    Batch,
    Skipped,
)
from citewalk.ingest.build.removed import remove_works

# A small commit copies its rows a second time. An open one keeps its batches in memory.
BATCHES_PER_COMMIT = 16

_TABLES = {
    "records": KEPT_SCHEMA,
    "context_records": CONTEXT_SCHEMA,
    "corrections": CORRECTION_SCHEMA,
}
_CONTEXT_COLUMNS = ", ".join(f'"{name}"' for name in CONTEXT_SCHEMA.names if name != "line")
_FIRST_OF_EACH_ID = """
    FROM records ANTI JOIN (SELECT min(record) AS record FROM records GROUP BY id) USING (record)
"""
# A native record wins, then the newest, then the fullest: an API gives only the fields asked for.
_BEST_OF_EACH_ID = f"""
    FROM records WHERE dump.part IS NOT TRUE
    QUALIFY row_number() OVER (PARTITION BY id ORDER BY
        dump IS NOT NULL, dump.updated DESC NULLS LAST, IF(dump IS NULL, 0, list_count([
            title, abstract, doi, venue, year::VARCHAR, authors[1], keywords[1], "references"[1]
        ])) DESC, IF(dump IS NULL, 0, list_count([{", ".join(f"{it}::VARCHAR" for it in DETAILS)}]))
        DESC, record
    ) > 1
"""


@dataclass
class StagingReport:
    """What loading and merging the records found, for the later steps and the import's report."""

    skipped: dict[str, Skipped]
    with_dumps: bool = False
    filtered: int = 0
    notices: dict[str, None] = field(default_factory=dict)
    line_counts: LineCounts = field(default_factory=LineCounts)
    partial: str | None = None
    changes: dict[str, int] = field(default_factory=dict)
    merged: Skipped = field(default_factory=Skipped)


def stage(
    database: DuckDBPyConnection, batches: Iterable[Batch], *, allow_partial: bool = False
) -> StagingReport:
    """Load the batches and drop removed works. Raises if mostly broken or without papers."""
    database.execute(MACROS)
    staged = _insert(database, batches)
    staged.partial = _refuse_if_partial(staged.line_counts, allow_partial=allow_partial)
    if staged.filtered and not count(database, "records WHERE dump.part IS NOT TRUE"):
        raise InvalidInputError(
            f"There is no paper to import: all {staged.filtered:,} are outside the years or fields "
            "asked for, or are OpenAlex's paratext or xpac works."
        )
    staged.changes, left_out = apply_corrections(database)
    staged.skipped |= left_out
    deleted, staged.merged = remove_works(database)
    if deleted.count:
        staged.skipped["deleted_works"] = deleted
    if not count(database, "records"):
        cause = (
            "the update deletes them all"
            if count(database, "corrections")
            else "the input is empty"
        )
        if count(database, "removed"):
            cause = "there are only deleted and merged works. --append applies them to a corpus"
        raise InvalidInputError(f"There is no paper to import: {cause}.")
    staged.with_dumps = count(database, "records WHERE dump.source IS NOT NULL") > 0
    return staged


def _insert(database: DuckDBPyConnection, batches: Iterable[Batch]) -> StagingReport:
    """Create `removed_records` and the `_TABLES`, whose `record` counts in reading order."""
    broken, unreadable = Skipped(), Skipped()
    staged = StagingReport({"broken_lines": broken, "unreadable_fields": unreadable})
    database.from_arrow(REMOVED_SCHEMA.empty_table()).create("removed_records")
    for table, schema in _TABLES.items():
        database.register("rows", schema.empty_table())
        database.execute(f"""
            CREATE TABLE {table} AS SELECT 0::BIGINT AS record, 0 AS batch, '' AS file, * FROM rows
        """)
    database.begin()
    # One batch is inserted while the next is read.
    with ThreadPoolExecutor(1) as beside:
        inserted: Future[int] = beside.submit(int)
        for number, batch in enumerate(batches):
            inserted = beside.submit(_insert_batch, database, batch, number, inserted.result())
            broken.add(batch.broken.count, batch.broken.examples)
            unreadable.add(batch.unreadable.count, batch.unreadable.examples)
            staged.filtered += batch.filtered
            staged.notices |= dict.fromkeys(batch.notices)
            staged.line_counts.add(batch.line_counts)
        inserted.result()
    database.commit()
    return staged


def _insert_batch(database: DuckDBPyConnection, batch: Batch, number: int, before: int) -> int:
    """Gives the number of rows so far."""
    for table, rows in zip(_TABLES, (batch.papers, batch.contexts, batch.corrections), strict=True):
        if len(rows):
            records = np.arange(before, before := before + len(rows)) + 1
            database.register("rows", rows.append_column("record", pa.array(records)))
            file = "" if "file" in rows.column_names else ", $file AS file"
            database.execute(
                f"INSERT INTO {table} BY NAME SELECT {number} AS batch, * {file} FROM rows",
                {"file": batch.file} if file else {},
            )
    if len(batch.removed):
        database.register("rows", batch.removed)
        database.execute("INSERT INTO removed_records FROM rows")
    if number % BATCHES_PER_COMMIT == BATCHES_PER_COMMIT - 1:
        database.commit().begin()
    return before


def _refuse_if_partial(line_counts: LineCounts, *, allow_partial: bool) -> str | None:
    """Raise if most lines were rejected, or with `allow_partial` give the corpus's notice of it."""
    if not (rejected := line_counts.mostly_rejected()):
        return None
    if allow_partial and line_counts.accepted.total():
        return f"This corpus may lack papers: an import into it rejected {rejected}."
    advice = ", or keep the rest with --allow-partial" if line_counts.accepted.total() else ""
    raise InvalidInputError(
        f"Most lines are broken ({rejected}), so nothing was imported. "
        f"{line_counts.commonest_cause()}. Mend them{advice}."
    )


def number_papers(database: DuckDBPyConnection, staged: StagingReport) -> None:
    """Create `papers`, numbered by day and then id, and stored in that order.

    On the way come `kept_records`, which an append starts from, and `unique_records`, with one row
    for each id. They differ only in the parts that dumps give.
    """
    database.execute(f"""
        CREATE TABLE repeats AS
        SELECT record, batch, file, line, id, cited_only, dump.source
        {_BEST_OF_EACH_ID if staged.with_dumps else _FIRST_OF_EACH_ID};
        CREATE VIEW kept_records AS
        SELECT * EXCLUDE (record, batch, file, line) REPLACE (bare_doi(doi) AS doi)
        FROM records ANTI JOIN repeats USING (record)
    """)
    if staged.with_dumps:
        merged, staged.skipped["undescribed_ids"] = merge_dump_records(database)
        staged.merged.add(merged.count, merged.examples)
        merge_cited_works(database, "deduplicated_records")
        database.execute("INSERT INTO aliases FROM dump_aliases")
    else:
        database.execute("CREATE VIEW unique_records AS FROM kept_records")
        merge_cited_works(database)
    add_merged_ids(database)
    database.execute(f"""
        CREATE TABLE papers AS
        SELECT (row_number() OVER () - 1)::UINTEGER AS paper, * FROM (
            SELECT coalesce(
                coalesce(date, make_date(year, 12, 31)) - DATE '1970-01-01', {UNDATED}
            )::INTEGER AS day, *
            FROM works ORDER BY day, id
        );
        CREATE VIEW numbering AS SELECT paper, day, id FROM papers;
        CREATE VIEW ids AS
        SELECT id AS name, paper FROM numbering ANTI JOIN aliases ON alias = numbering.id
        UNION ALL SELECT alias, paper FROM aliases JOIN numbering USING (id)
    """)
    if not (staged.with_dumps or count(database, "records WHERE cited_only")):
        # The records are the papers, so one copy frees half of the memory.
        database.execute("""
            CREATE OR REPLACE VIEW kept_records AS SELECT * EXCLUDE (paper, day) FROM papers;
            CREATE OR REPLACE TABLE records AS SELECT record, batch, file, line, id FROM records
        """)
    repeats = """
        SELECT record, format('{} line {}: {}', file, line, id) FROM repeats
        WHERE cited_only IS NOT TRUE
    """
    staged.skipped["duplicate_papers"] = skipped(database, repeats)


def number_contexts(database: DuckDBPyConnection) -> dict[str, Skipped]:
    """Create `unique_contexts`, and `contexts`: those between two papers of the corpus."""
    # A second copy of an article may number its references otherwise, so its contexts go with it.
    database.execute(f"""
        CREATE TABLE unique_contexts AS
        SELECT DISTINCT {_CONTEXT_COLUMNS} FROM context_records AS own
        ANTI JOIN (
            FROM repeats ANTI JOIN (FROM records ANTI JOIN repeats USING (record))
            USING (batch, file, line, id) WHERE source IS NULL
        ) AS repeats
        ON (own.batch, own.file, own.line, own.citing)
            = (repeats.batch, repeats.file, repeats.line, repeats.id);
        CREATE TABLE contexts AS
        SELECT DISTINCT own.* REPLACE (source.paper AS citing, target.paper AS cited)
        FROM unique_contexts AS own
        JOIN names AS source ON source.name = citing JOIN names AS target ON target.name = cited
        WHERE source.paper != target.paper
    """)
    dangling = """
        SELECT citing || ' cites ' || cited FROM unique_contexts
        WHERE citing NOT IN (SELECT name FROM names) OR cited NOT IN (SELECT name FROM names)
    """
    return {"dangling_contexts": skipped(database, dangling)}
