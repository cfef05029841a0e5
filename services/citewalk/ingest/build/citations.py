"""Writes the citation graph."""

import pyarrow as pa
from duckdb import DuckDBPyConnection

from citewalk.ingest.build.database import count, skipped
from citewalk.ingest.build.matrices import write_citers_and_links
from citewalk.ingest.build.pairs import in_order, is_repeat, unpacked
from citewalk.ingest.build.records import Skipped
from citewalk.ingest.build.writer import SnapshotWriter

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


def write_citations(
    database: DuckDBPyConnection, writer: SnapshotWriter, size: int, *, with_dumps: bool
) -> dict[str, Skipped]:
    """Create `citations (citing, cited)`, with repeats, and write the graph's sparse matrices.

    A context counts even if no list has it. Gives the references that did not count.
    """
    resolved = "SELECT citing, cited FROM listed WHERE cited != citing"
    database.execute(f"""
        CREATE VIEW citations AS {resolved} UNION ALL SELECT citing, cited FROM contexts;
        CREATE TABLE repeated (citing UINTEGER, cited UINTEGER)
    """)
    distinct = writer.matrix("references", size, writer.pairs("FROM citations"))
    write_citers_and_links(writer)
    if count(database, "contexts"):
        writer.matrix("mentions", size, writer.pairs(_MENTIONS), with_repeats=True)
    # Each record of a merged paper brings its own list, and what they share is no fault.
    if not with_dumps and distinct < count(database, "citations"):
        for pairs in in_order(writer.pairs(resolved), writer.folder.parent):
            repeats = pa.table(list(unpacked(pairs[is_repeat(pairs)])), ["citing", "cited"])
            database.from_arrow(repeats).insert_into("repeated")
    named = "JOIN numbering AS citer ON citer.paper = citing"
    dangling = f"SELECT citing, id || ' cites ' || missing FROM listed {named} WHERE cited IS NULL"
    own = f"SELECT citing, id FROM listed {named} WHERE cited = citing"
    repeated = f"""
        SELECT citing, citer.id || ' cites ' || target.id
        FROM repeated {named} JOIN numbering AS target ON target.paper = cited
    """
    return {
        "dangling_references": skipped(database, dangling),
        "duplicate_references": skipped(database, repeated),
        "self_citations": skipped(database, own),
    }
