"""Gives each paper its keywords, by the strategy chosen for the corpus."""

from duckdb import DuckDBPyConnection

from citewalk.core.progress import Progress, no_progress
from citewalk.ingest.build.mining import mine_labels, stem_into_labels
from citewalk.ingest.build.propagation import propagate_labels
from citewalk.text.stopwords import STOP_WORDS

STRATEGIES = ("given", "titles", "kpminer+titles", "kpminer+propagation")


def assign_keywords(
    database: DuckDBPyConnection, strategy: str, progress: Progress = no_progress
) -> None:
    """Create `keywords (paper, name)`, from `papers` and `citations`. A name may be blank."""
    if strategy == "given":
        named = "list_filter(keywords, lambda name: has_text(name))"
        _find_title_words(database, f"papers WHERE coalesce(len({named}), 0) = 0")
        database.execute("""
            CREATE VIEW keywords AS
            SELECT paper, unnest(papers.keywords) AS name FROM papers UNION ALL FROM title_words
        """)
    elif strategy == "titles":
        _find_title_words(database, "papers")
        database.execute("CREATE VIEW keywords AS SELECT paper, word AS name FROM title_words")
    else:
        mine_labels(database, progress)
        if strategy == "kpminer+propagation":
            propagate_labels(database, progress)
        progress("Naming keywords", None)
        _find_title_words(database, "papers ANTI JOIN labels USING (paper)")
        stem_into_labels(database, "title_words")
        _name_labels(database)


def _find_title_words(database: DuckDBPyConnection, papers: str) -> None:
    """Create `title_words (paper, word)`, for some of the papers."""
    database.execute(
        rf"""
        CREATE TABLE title_words AS
        FROM (
            SELECT paper, unnest(list_distinct(
                regexp_extract_all(lower(nfc_normalize(title)), '\pL[\pL\pM\pN]{{2,}}')
            )) AS word
            FROM {papers}
        )
        WHERE word NOT IN (SELECT unnest($stop_words))
        """,
        {"stop_words": sorted(STOP_WORDS)},
    )


def _name_labels(database: DuckDBPyConnection) -> None:
    """Turn `labels` into keywords. Equal stems take the spelling that most papers have."""
    database.execute("""
        CREATE TABLE keywords AS
        SELECT paper, spellings.spelling AS name FROM labels JOIN (
            SELECT stems, spelling FROM labels WHERE spelling IS NOT NULL GROUP BY stems, spelling
            QUALIFY row_number() OVER (
                PARTITION BY stems ORDER BY count(*) DESC, length(spelling), spelling
            ) = 1
        ) AS spellings USING (stems);
        DROP TABLE labels
    """)
