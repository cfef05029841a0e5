"""Writes the works that papers cite but that are not in the corpus."""

from duckdb import DuckDBPyConnection

from citewalk.core import limits
from citewalk.ingest.build.database import count, skipped
from citewalk.ingest.build.entities import write_named
from citewalk.ingest.build.records import Skipped
from citewalk.ingest.build.writer import SnapshotWriter

# Shared by unrelated papers, a placeholder or a piece of a reference ("et al.") would couple them.
IS_IDENTIFIER = rf"""
    length(name) <= {limits.IDENTIFIER_CHARACTERS} AND NOT regexp_full_match(
        lower(name),
        '[^\pL\pN]*|#?n/?a|nan|null|none|unknown|-1|(doi|pmid|arxiv):|\D*\s\D*|\(\d+\)'
    )
"""


def write_outside(
    database: DuckDBPyConnection, writer: SnapshotWriter, size: int
) -> dict[str, Skipped]:
    """Write the outside works that reference lists or contexts cite, if there are any.

    Gives the references that were dropped.
    """
    if not count(database, "unresolved"):
        return {}
    database.execute(f"""
        CREATE VIEW outside_names AS FROM unresolved WHERE {IS_IDENTIFIER};
        CREATE TABLE outside_references AS
        SELECT paper, name FROM (
            SELECT citing AS paper, missing AS spelling FROM listed WHERE missing IS NOT NULL
            UNION ALL SELECT paper, cited FROM unique_contexts JOIN names ON name = citing
        ) JOIN outside_names USING (spelling)
    """)
    if count(database, "outside_references"):
        write_named(writer, "outside", size, "FROM outside_references")
    database.execute("DROP TABLE outside_references")
    left_out = {
        "references_without_an_identifier": _references_to(database, f"NOT ({IS_IDENTIFIER})"),
        "references_to_deleted_works": _references_to(database, "name IS NULL"),
    }
    return {kind: it for kind, it in left_out.items() if it.count}


def _references_to(database: DuckDBPyConnection, condition: str) -> Skipped:
    query = f"""
        SELECT citing, id || ' cites ' || missing
        FROM listed JOIN (FROM unresolved WHERE {condition}) ON missing = spelling
        JOIN numbering ON paper = citing
    """
    return skipped(database, query)
