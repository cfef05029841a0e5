"""Gives each paper its keywords, by the strategy chosen for the corpus."""

from duckdb import DuckDBPyConnection

from citewalk.text.stopwords import STOP_WORDS

STRATEGIES = ("given", "titles")


def assign_keywords(database: DuckDBPyConnection, strategy: str) -> None:
    """Create `keywords (paper, name)`."""
    database.execute("CREATE TABLE keywords (paper UINTEGER, name VARCHAR)")
    if strategy == "given":
        database.execute("""
            INSERT INTO keywords
            FROM (SELECT paper, unnest(keywords) AS name FROM papers) WHERE trim(name) != ''
        """)
    _add_title_words(database)


def _add_title_words(database: DuckDBPyConnection) -> None:
    """For the papers that have no keywords yet."""
    database.execute(
        r"""
        INSERT INTO keywords
        FROM (
            SELECT paper, unnest(regexp_extract_all(lower(title), '\pL[\pL\pM\pN]{2,}')) AS name
            FROM papers ANTI JOIN keywords USING (paper)
        )
        WHERE name NOT IN (SELECT unnest($stop_words))
        """,
        {"stop_words": sorted(STOP_WORDS)},
    )
