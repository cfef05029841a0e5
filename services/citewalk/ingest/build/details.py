"""Writes the papers' publication details, such as their types, volumes and pages."""

from duckdb import DuckDBPyConnection

from citewalk.corpus.snapshot import NO_COUNT, TEXT_DETAILS
from citewalk.ingest.build.records import DETAILS
from citewalk.ingest.build.writer import SnapshotWriter


def details_in(database: DuckDBPyConnection, rows: str) -> list[str]:
    """The details that at least one row has."""
    counts = ", ".join(f"count({name})" for name in DETAILS)
    [found] = database.execute(f"SELECT {counts} FROM {rows}").fetchall()
    return [name for name, total in zip(DETAILS, found, strict=True) if total]


def write_details(database: DuckDBPyConnection, writer: SnapshotWriter) -> None:
    """Write an array for each detail that at least one paper has."""
    present = details_in(database, "papers")
    if texts := [name for name in present if name in TEXT_DETAILS]:
        names = [f"details.{name}" for name in texts]
        writer.strings(names, f"SELECT {', '.join(texts)} FROM papers")
    if "worldwide_citations" in present:
        counts = f"SELECT coalesce(worldwide_citations, {NO_COUNT}) FROM papers"
        writer.array("details.worldwide_citations", "<i4", counts)
