"""Decides what each reference means: a paper of the corpus, or a work outside it."""

from duckdb import DuckDBPyConnection

from citewalk.ingest.build.database import count, joins_as_written

IDENTIFIERS = """[
    'doi:' || doi, 'arxiv:' || regexp_replace(lower(trim(arxiv)), '^arxiv:', ''),
    'pmid:' || regexp_replace(lower(trim(pmid)), '^pmid:', '')
]"""
"""What else a reference may call a record."""
_IDENTIFIERS = f"unnest({IDENTIFIERS}) AS name, unnest([1, 2, 3]) AS rank"


def resolve_references(database: DuckDBPyConnection, *, with_dumps: bool) -> None:
    """Create three tables.

    `names (name, paper)` has what references and contexts call the papers. `listed (citing, cited,
    missing)` has the reference lists, with `missing` where `cited` is no paper. `unresolved
    (spelling, name)` gives each missing work's identifier in one spelling, or null for a deleted
    work.
    """
    database.execute("CREATE TABLE names AS FROM ids")
    lists = "kept_records JOIN ids ON name = id WHERE cited_only IS NOT TRUE"
    with joins_as_written(database):
        database.execute(f"""
            CREATE TABLE listed AS
            SELECT {"DISTINCT" if with_dumps else ""} citing, names.paper AS cited,
                IF(cited IS NULL, reference, NULL) AS missing
            FROM (
                SELECT paper AS citing, unnest("references") AS reference
                FROM {lists if with_dumps else "papers"}
            )
            LEFT JOIN names ON name = reference
        """)
    _list_unresolved(database, with_dumps=with_dumps)
    if count(database, "unresolved"):
        _find_by_identifier(database)


def _list_unresolved(database: DuckDBPyConnection, *, with_dumps: bool) -> None:
    database.execute("""
        CREATE TABLE unresolved AS
        SELECT spelling, normal_id(spelling) AS name FROM (
            SELECT missing AS spelling FROM listed WHERE missing IS NOT NULL
            UNION SELECT name FROM (
                SELECT citing AS name FROM context_records UNION SELECT cited FROM context_records
            ) ANTI JOIN names USING (name)
        )
    """)
    if with_dumps:
        database.execute("""
            UPDATE unresolved SET name = normal_id(work) FROM undescribed_aliases
            WHERE spelling = alias
        """)
    if count(database, "removed"):
        database.execute("""
            UPDATE unresolved SET name = 'W' || survivor FROM removed
            WHERE work_number(name) = number
        """)


def _find_by_identifier(database: DuckDBPyConnection) -> None:
    """Link the references that spell a paper's id otherwise, or give its DOI, arXiv id or PMID."""
    database.execute(f"""
        CREATE TABLE found AS
        WITH known AS (
            SELECT name, 0 AS rank, paper FROM names
            UNION ALL SELECT {_IDENTIFIERS}, paper FROM papers
            WHERE coalesce(doi, arxiv, pmid) IS NOT NULL
            UNION ALL SELECT name, rank + 3, paper FROM (
                SELECT {_IDENTIFIERS}, paper FROM (
                    SELECT doi, arxiv, pmid, paper FROM unique_records AS own
                    JOIN aliases ON alias = own.id JOIN numbering ON numbering.id = aliases.id
                )
            )
        )
        SELECT spelling, arg_min(paper, (rank, paper)) AS paper
        FROM unresolved JOIN (
            SELECT normal_id(name) AS name, rank, paper FROM known WHERE name IS NOT NULL
        ) USING (name) GROUP BY spelling
    """)
    if count(database, "found"):
        database.execute("""
            INSERT INTO names FROM found;
            INSERT INTO listed
            SELECT citing, paper, NULL FROM listed JOIN found ON missing = spelling;
            DELETE FROM listed WHERE missing IN (SELECT spelling FROM found);
            DELETE FROM unresolved WHERE spelling IN (SELECT spelling FROM found)
        """)
    database.execute("DROP TABLE found")
