"""Applies OpenAlex's lists of deleted and merged works, and keeps them for later appends."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection

from citewalk.corpus.snapshot import Snapshot
from citewalk.ingest.build.database import count, skipped
from citewalk.ingest.build.records import REMOVED_SCHEMA, Batch, Skipped
from citewalk.ingest.build.writer import NUMBER_ROWS_PER_BATCH, SnapshotWriter

# Each round doubles the length of the chains of merges that have been followed.
_ROUNDS = 10


def remove_works(database: DuckDBPyConnection) -> tuple[Skipped, Skipped]:
    """Take the listed works out of `records`, and give those that were deleted and merged.

    Creates `removed (number, survivor)`, in which a deleted work has no survivor.
    """
    # A work that was merged away is in the list of deleted ones too.
    database.execute("""
        CREATE TABLE removed AS SELECT number, min(survivor) AS survivor FROM removed_records
        WHERE number IS DISTINCT FROM survivor GROUP BY number
    """)
    if not count(database, "removed"):
        return Skipped(), Skipped()
    _follow_chains(database)
    database.execute("""
        CREATE TABLE removed_rows AS
        SELECT record, id, 'W' || survivor AS survivor, dump.part IS TRUE AS part
        FROM records JOIN removed ON number = work_number(id);
        -- A merged work's citations in files of their own go to its survivor.
        UPDATE records SET id = survivor FROM removed_rows AS gone
        WHERE gone.record = records.record AND part AND survivor IS NOT NULL;
        DELETE FROM records
        WHERE record IN (SELECT record FROM removed_rows WHERE survivor IS NULL OR NOT part)
    """)
    papers = "FROM removed_rows WHERE NOT part AND survivor IS"
    return (
        skipped(database, f"SELECT DISTINCT id {papers} NULL"),
        skipped(database, f"SELECT DISTINCT id || ' into ' || survivor {papers} NOT NULL"),
    )


def _follow_chains(database: DuckDBPyConnection) -> None:
    """Point each merged work at the end of its chain of merges. Cycles are dropped."""
    step = """
        UPDATE removed SET survivor = later.survivor FROM removed AS later
        WHERE removed.survivor = later.number
    """
    for _ in range(_ROUNDS):
        if not database.execute(step).fetchall()[0][0]:
            return
    database.execute("DELETE FROM removed WHERE survivor IN (SELECT number FROM removed)")


def write_removed(database: DuckDBPyConnection, writer: SnapshotWriter) -> None:
    """Store the lists for later appends, as arrays of id numbers such as 123 for W123."""
    for name, column, is_merged in (
        ("deleted_ids", "number", "IS NULL"),
        ("merged_ids", "number", "IS NOT NULL"),
        ("survivors", "survivor", "IS NOT NULL"),
    ):
        rows = f"removed_records WHERE survivor {is_merged}"
        if count(database, rows):
            query = (
                f"SELECT {column} FROM (SELECT DISTINCT * FROM {rows}) ORDER BY number, survivor"
            )
            writer.array(f"source.{name}", "<u8", query)


def read_removed(snapshot: Snapshot) -> Iterator[Batch]:
    for name in ("source.deleted_ids", "source.merged_ids"):
        numbers = snapshot.array(name) if name in snapshot else np.empty(0)
        for start in range(0, len(numbers), NUMBER_ROWS_PER_BATCH):
            span = slice(start, start + NUMBER_ROWS_PER_BATCH)
            survivors = (
                snapshot.array("source.survivors")[span]
                if name == "source.merged_ids"
                else pa.nulls(len(numbers[span]))
            )
            yield Batch(name, removed=pa.table([numbers[span], survivors], schema=REMOVED_SCHEMA))
