"""Merges each paper's full and partial records into one. docs/corpora.md gives the rules."""

from duckdb import DuckDBPyConnection

from citewalk.ingest.build.database import count, skipped
from citewalk.ingest.build.dump_links import link_records
from citewalk.ingest.build.records import DETAILS, Skipped

# Aggregates over text cannot spill to disk, so they take this many papers at a time.
PAPERS_AT_ONCE = 100_000

# The better source comes first, after native records.
_SOURCES = ["openalex", "s2", "aminer", "table", "snap"]
_RANK = f"part, coalesce(list_position({_SOURCES}, split_part(source, ':', 1)), 0), id"
_FROM_BEST_SOURCE = ("title", "body", "doi", "arxiv", "pmid")
_AS_TEXT = ", ".join(f"{name}::VARCHAR" for name in DETAILS)


def merge_dump_records(database: DuckDBPyConnection) -> tuple[Skipped, Skipped]:
    """From `kept_records`, create `unique_records`, `deduplicated_records` and two kinds of alias.

    `dump_aliases` gives the id of a merged record's paper, and `undescribed_aliases` the best
    known name of a work that is no paper.
    Gives the records that were merged into others, and the ids that no paper has.
    References are not merged: each record's list is linked to its paper later.
    """
    database.execute("CREATE VIEW full_records AS FROM kept_records WHERE dump.part IS NOT TRUE")
    link_records(database)
    _name_papers(database)
    _merge_fields(database)
    database.execute("""
        CREATE VIEW dump_aliases AS SELECT id AS alias, work FROM dump_works WHERE id != work;
        CREATE VIEW undescribed_aliases AS
        FROM (
            SELECT DISTINCT id AS alias, coalesce(
                min(other_id) FILTER (source = 'openalex') OVER same, 'doi:' || min(doi) OVER same,
                'arxiv:' || min(arxiv) OVER same, 'pmid:' || min(pmid) OVER same, component
            ) AS work
            FROM dump_members ANTI JOIN dump_works USING (id)
            WINDOW same AS (PARTITION BY component)
        ) WHERE alias != work;
        CREATE VIEW deduplicated_records AS
        FROM full_records ANTI JOIN dump_merged_ids USING (id) UNION ALL FROM dump_merged;
        CREATE VIEW unique_records AS
        FROM full_records UNION ALL BY NAME
        SELECT id, min(doi) AS doi, min(arxiv) AS arxiv, min(pmid) AS pmid
        FROM kept_records SEMI JOIN dump_works USING (id) ANTI JOIN full_records USING (id)
        GROUP BY id
    """)
    merged = """
        SELECT id || ' into ' || work FROM dump_works SEMI JOIN full_records USING (id)
        WHERE id != work
    """
    undescribed = "SELECT DISTINCT id FROM dump_members ANTI JOIN dump_works USING (id)"
    return skipped(database, merged), skipped(database, undescribed)


def _name_papers(database: DuckDBPyConnection) -> None:
    """Create `dump_works (id, work)`: the id of each record's paper, if it has one."""
    database.execute(f"""
        CREATE TABLE dump_works AS
        WITH described AS (
            FROM dump_members
            SEMI JOIN (SELECT component FROM dump_members WHERE NOT part) USING (component)
        ), alone AS (
            -- A source's citations stand for papers only if nothing describes any of its papers.
            FROM dump_members ANTI JOIN described USING (component)
            WHERE source NOT IN (
                SELECT split_part(source, ':', 1) FROM described WHERE source IS NOT NULL
            )
        )
        SELECT DISTINCT id, first(id) OVER (PARTITION BY component ORDER BY {_RANK}) AS work
        FROM (FROM described UNION ALL FROM alone)
    """)


def _merge_fields(database: DuckDBPyConnection) -> None:
    """Create `dump_merged`, with the best of each field for papers that have several records."""
    rounds = count(database, "dump_works") // PAPERS_AT_ONCE + 1
    database.execute(f"""
        CREATE TABLE dump_merged AS FROM kept_records LIMIT 0;
        CREATE TABLE dump_merged_ids AS
        SELECT id, work FROM dump_works WHERE work IN (
            SELECT work FROM dump_works JOIN kept_records USING (id)
            WHERE id != work
                OR dump.part AND coalesce(doi, arxiv, pmid, abstract, year::VARCHAR, {_AS_TEXT})
                    IS NOT NULL
            UNION ALL SELECT work FROM dump_works ANTI JOIN full_records USING (id)
        );
        CREATE TABLE dump_merge_input AS
        SELECT * EXCLUDE ("references", dump), hash(work) % {rounds} AS round, dump.source,
            dump.part IS TRUE AS part, dump IS NULL AS native,
            -- A native name is its own identity.
            IF(dump IS NULL, authors, dump.author_ids) AS author_ids,
            IF(dump IS NULL, venue, dump.venue_id) AS venue_id
        FROM kept_records JOIN dump_merged_ids USING (id) ORDER BY round
    """)
    best = ", ".join(f"arg_min({f}, rank) FILTER ({f} != '') AS {f}" for f in _FROM_BEST_SOURCE)
    details = ", ".join(f"arg_min({name}, rank) AS {name}" for name in DETAILS)
    fullest_byline = "(NOT native, -len(authors), rank)) FILTER (len(authors) > 0"
    for number in range(rounds):
        database.execute(f"""
            INSERT INTO dump_merged BY NAME
            WITH ranked AS (
                SELECT *, row_number() OVER (
                    PARTITION BY work
                    ORDER BY {_RANK}, date, year, doi, arxiv, pmid, abstract, {", ".join(DETAILS)}
                ) AS rank
                FROM dump_merge_input WHERE round = {number}
            ), dated AS (
                SELECT *, arg_min(coalesce(year, year(date)), rank) OVER (PARTITION BY work)
                    AS best_year
                FROM ranked
            )
            SELECT work AS id, {best}, {details}, any_value(best_year) AS year,
                arg_min(date, rank) FILTER (rank = 1 OR year(date) = best_year) AS date,
                arg_min(abstract, (NOT native, -length(abstract), rank)) FILTER (abstract != '')
                    AS abstract,
                arg_min(keywords, rank) FILTER (len(keywords) > 0) AS keywords,
                bool_or(retracted) AS retracted,
                arg_min(venue, rank) FILTER (venue != '') AS venue,
                arg_min(authors, {fullest_byline}) AS authors,
                {{
                    'author_ids': arg_min_null(author_ids, {fullest_byline}),
                    'venue_id': arg_min_null(venue_id, rank) FILTER (venue != '')
                }} AS dump
            FROM dated GROUP BY work
        """)
    database.execute("DROP TABLE dump_merge_input")
