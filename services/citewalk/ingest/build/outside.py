"""Writes the works that papers cite but that are not in the corpus."""

from dataclasses import dataclass, field

from duckdb import DuckDBPyConnection

from citewalk.core import limits
from citewalk.ingest.build.database import count, skipped
from citewalk.ingest.build.entities import number_entities, write_members
from citewalk.ingest.build.records import Skipped
from citewalk.ingest.build.writer import SnapshotWriter

# Shared by unrelated papers, a placeholder or a piece of a reference ("et al.") would couple them.
_IS_IDENTIFIER = rf"""
    length(name) <= {limits.IDENTIFIER_CHARACTERS} AND NOT regexp_full_match(
        lower(name),
        '[^\pL\pN]*|#?n/?a|nan|null|none|unknown|-1|(doi|pmid|arxiv):|\D*\s\D*|\(\d+\)'
    )
"""


@dataclass(frozen=True)
class Outside:
    works: int = 0
    references: int = 0
    skipped: dict[str, Skipped] = field(default_factory=dict)


def write_outside(database: DuckDBPyConnection, writer: SnapshotWriter, size: int) -> Outside:
    """Write the outside works that reference lists or contexts cite, if there are any."""
    if not count(database, "unresolved"):
        return Outside()
    database.execute(f"""
        CREATE VIEW outside_names AS FROM unresolved WHERE {_IS_IDENTIFIER};
        CREATE TABLE outside_references AS
        SELECT paper, name FROM (
            SELECT citing AS paper, missing AS spelling FROM listed WHERE missing IS NOT NULL
            UNION ALL SELECT paper, cited FROM unique_contexts JOIN names ON name = citing
        ) JOIN outside_names USING (spelling)
    """)
    number_entities(database, "FROM outside_references")
    works = count(database, "entities")
    references = write_members(database, writer, "outside", size) if works else 0
    database.execute("DROP TABLE outside_references")
    left_out = {
        "references_without_an_identifier": _references_to(database, f"NOT ({_IS_IDENTIFIER})"),
        "references_to_deleted_works": _references_to(database, "name IS NULL"),
    }
    return Outside(works, references, {kind: it for kind, it in left_out.items() if it.count})


def _references_to(database: DuckDBPyConnection, condition: str) -> Skipped:
    query = f"""
        SELECT citing, id || ' cites ' || missing
        FROM listed JOIN (FROM unresolved WHERE {condition}) ON missing = spelling
        JOIN numbering ON paper = citing
    """
    return skipped(database, query)
