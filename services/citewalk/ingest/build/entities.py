"""Writes the authors, venues and keywords, and which papers have each."""

from duckdb import DuckDBPyConnection

from citewalk.corpus.snapshot import EntityKind
from citewalk.ingest.build.database import count, joins_as_written
from citewalk.ingest.build.writer import SnapshotWriter

NAMES: dict[EntityKind, str] = {
    "authors": "SELECT paper, unnest(authors) AS name FROM papers",
    "venues": "SELECT paper, venue AS name FROM papers",
    "keywords": "FROM keywords",
}

# Words are sorted, so that "Li, Ann" is "Ann Li". Initials keep their order: A. J. is not J. A.
_PERSON = """array_to_string(list_concat(
    list_sort(list_filter(string_split(folded(name), ' '), lambda word: length(word) > 1)),
    list_filter(string_split(folded(name), ' '), lambda word: length(word) = 1)
), ' ')"""
_KEYED_NAMES: dict[EntityKind, str] = {
    "authors": f"""
        SELECT paper, name, coalesce(key, '~' || coalesce(nullif({_PERSON}, ''), name)) AS key
        FROM (
            SELECT paper, unnest(authors) AS name,
                unnest(IF(dump IS NULL, authors, dump.author_ids)) AS key
            FROM papers
        )
    """,
    "venues": """
        SELECT paper, venue AS name,
            coalesce(IF(dump IS NULL, venue, dump.venue_id), '~' || folded(venue)) AS key
        FROM papers
    """,
}


def write_entities(
    database: DuckDBPyConnection,
    writer: SnapshotWriter,
    kind: EntityKind,
    size: int,
    *,
    with_dumps: bool,
) -> int:
    """Write one kind of entity, and count them. Dumps' names match by id, or else when folded."""
    # Numbering by first appearance keeps a past view's numbers the same as the corpus grows.
    if with_dumps and kind in _KEYED_NAMES:
        database.execute(f"""
            CREATE TABLE named AS FROM ({_KEYED_NAMES[kind]}) WHERE trim(name) != '';
            CREATE OR REPLACE TABLE entities AS
            SELECT *, (row_number() OVER (ORDER BY paper, name, key) - 1)::UINTEGER AS entity
            FROM (FROM named QUALIFY row_number() OVER (PARTITION BY key ORDER BY paper, name) = 1);
            CREATE OR REPLACE TABLE members AS
            SELECT named.paper, entity FROM named JOIN entities USING (key);
            DROP TABLE named
        """)
    else:
        number_entities(database, NAMES[kind])
    write_members(database, writer, kind, size)
    return count(database, "entities")


def number_entities(database: DuckDBPyConnection, named: str) -> None:
    """From a query for `paper` and `name`, create `entities` and `members (paper, entity)`."""
    with joins_as_written(database):
        database.execute(f"""
            CREATE OR REPLACE TABLE entities AS
            SELECT (row_number() OVER (ORDER BY first, name) - 1)::UINTEGER AS entity, name
            FROM (SELECT name, min(paper) AS first FROM ({named}) GROUP BY name)
            WHERE trim(name) != '';
            CREATE OR REPLACE TABLE members AS
            SELECT paper, entity FROM ({named}) JOIN entities USING (name)
        """)


def write_members(
    database: DuckDBPyConnection, writer: SnapshotWriter, kind: str, size: int
) -> int:
    """Write `entities` and `members`, and give the number of distinct members."""
    total = count(database, "entities")
    writer.strings([f"{kind}.names"], "SELECT name FROM entities ORDER BY entity")
    writer.matrix(f"{kind}.of_paper", size, "SELECT paper, entity FROM members")
    return writer.matrix(f"{kind}.papers", total, "SELECT entity, paper FROM members")
