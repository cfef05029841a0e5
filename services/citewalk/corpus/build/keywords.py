"""Gives each paper its keywords, by the strategy chosen for the corpus."""

from duckdb import DuckDBPyConnection

from citewalk.api.progress import Progress, no_progress
from citewalk.corpus.build.mining import mine_labels, stem_into_labels
from citewalk.corpus.build.propagation import propagate_labels
from citewalk.text.stopwords import STOP_WORDS

STRATEGIES = ("given", "titles", "kpminer+titles", "kpminer+propagation")


def assign_keywords(
    database: DuckDBPyConnection, strategy: str, progress: Progress = no_progress
) -> None:
    """Create `keywords (paper, name)`, from `papers`, `numbering` and `citations`."""
    database.execute("CREATE TABLE keywords (paper UINTEGER, name VARCHAR)")
    if strategy in ("given", "titles"):
        if strategy == "given":
            database.execute("""
                INSERT INTO keywords
                FROM (SELECT paper, unnest(keywords) AS name FROM papers) WHERE trim(name) != ''
            """)
        _find_title_words(database, unless_in="keywords")
        database.execute("INSERT INTO keywords FROM title_words")
    else:
        mine_labels(database, progress)
        if strategy == "kpminer+propagation":
            propagate_labels(database, progress)
        progress("Naming keywords", None)
        _find_title_words(database, unless_in="labels")
        stem_into_labels(database, "title_words")
        _name_labels(database)
    database.execute("DROP TABLE title_words")


def _find_title_words(database: DuckDBPyConnection, unless_in: str) -> None:
    """Create `title_words (paper, word)`, for the papers that a table does not have."""
    database.execute(
        rf"""
        CREATE TABLE title_words AS
        FROM (
            SELECT paper, unnest(list_distinct(
                regexp_extract_all(lower(nfc_normalize(title)), '\pL[\pL\pM\pN]{{2,}}')
            )) AS word
            FROM papers ANTI JOIN {unless_in} USING (paper)
        )
        WHERE word NOT IN (SELECT unnest($stop_words))
        """,
        {"stop_words": sorted(STOP_WORDS)},
    )


def _name_labels(database: DuckDBPyConnection) -> None:
    """Turn `labels` into keywords. Equal stems take the spelling that most papers have."""
    database.execute("""
        INSERT INTO keywords
        SELECT paper, spellings.spelling FROM labels JOIN (
            SELECT stems, spelling FROM labels WHERE spelling IS NOT NULL GROUP BY stems, spelling
            QUALIFY row_number() OVER (
                PARTITION BY stems ORDER BY count(*) DESC, length(spelling), spelling
            ) = 1
        ) AS spellings USING (stems);
        DROP TABLE labels
    """)
