"""Spreads mined keywords along citations to the papers that have none.

Labels only move forward in time. Otherwise a paper's keywords would mark its references, and give
away the ones that an evaluation hides.
"""

from duckdb import DuckDBPyConnection

from citewalk.core.progress import Progress
from citewalk.ingest.build.database import count

ROUNDS = 5
LABELS_PER_PAPER = 10
# Votes number links times labels, so they are counted for one slice of the papers at a time.
PAPERS_PER_SLICE = 1 << 19


def propagate_labels(database: DuckDBPyConnection, progress: Progress) -> None:
    """Add to `labels`. A paper takes its labels in the first round that reaches it."""
    database.execute("""
        CREATE TABLE links AS
        FROM (
            SELECT DISTINCT least(citing, cited) AS source, greatest(citing, cited) AS paper
            FROM citations
            JOIN numbering AS citer ON citer.paper = citing
            JOIN numbering AS target ON target.paper = cited
            WHERE citer.day != target.day  -- Papers are numbered by day: the lesser is earlier.
        ) ANTI JOIN labels USING (paper)
        ORDER BY paper
    """)
    size = count(database, "numbering")
    for hops in range(1, ROUNDS + 1):
        for first in range(0, size, PAPERS_PER_SLICE):
            progress("Propagating keywords", (hops - 1 + first / size) / ROUNDS)
            _vote(database, hops, first, first + PAPERS_PER_SLICE - 1)
    database.execute("DROP TABLE links")


def _vote(database: DuckDBPyConnection, hops: int, first: int, last: int) -> None:
    database.execute(
        """
        INSERT INTO labels BY NAME
        SELECT paper, stems, $hops AS hops,
            row_number() OVER (PARTITION BY paper ORDER BY votes DESC, places, stems) - 1 AS place
        FROM (
            SELECT waiting.paper, stems, count(*) AS votes, sum(place) AS places
            FROM (
                FROM links ANTI JOIN labels USING (paper) WHERE paper BETWEEN $first AND $last
            ) AS waiting
            JOIN labels AS offered ON offered.paper = source AND offered.hops = $hops - 1
            GROUP BY ALL
        )
        QUALIFY place < $most
        """,
        {"hops": hops, "first": first, "last": last, "most": LABELS_PER_PAPER},
    )
