"""Merges the reference-list entries that cite one work. docs/corpora.md gives the rules."""

from duckdb import DuckDBPyConnection

from citewalk.ingest.build.database import count
from citewalk.ingest.build.details import details_in
from citewalk.ingest.build.records import DETAILS

# A preprint and its publication may be this many years apart.
YEARS_APART = 2

STOCK_TITLES = (
    "(a |an |the )?(letters? to the editors?|(reply|response) to (the )?(letter|comment|review)s?"
    "( to the editor)?|(guest )?(editor s |editors |editorial )?(introduction|preface|foreword)"
    "( to)?( the| this)? special (issue|section)|(personal|private) communications?"
    "|(manuscript )?in (preparation|press)|unpublished (data|results|manuscript)|et al)"
)

_FIELDS = ("title", "year", "venue", "doi", "arxiv", "pmid")
_SCRATCH = ("candidates", "keys", "components", "matches", "summaries", "clusters", "groups")


def merge_cited_works(database: DuckDBPyConnection, records: str = "unique_records") -> None:
    """From the records, create `works` and `aliases (alias, id)`."""
    database.execute(f"""
        CREATE TABLE aliases (alias VARCHAR, id VARCHAR);
        CREATE TABLE cited_works AS FROM {records} LIMIT 0;
        CREATE VIEW works AS
        FROM {records} WHERE cited_only IS NOT TRUE UNION ALL FROM cited_works
    """)
    if not count(database, f"(SELECT 1 FROM {records} WHERE cited_only LIMIT 1)"):
        return
    _list_candidates(database, records)
    _connect_by_identifier(database)
    _cluster_by_title(database)
    _name_groups(database)
    _describe_works(database)
    for table in _SCRATCH:
        database.execute(f"DROP TABLE merge_{table}")


def _list_candidates(database: DuckDBPyConnection, records: str) -> None:
    """Create `merge_candidates`, with each identifier in one spelling, and `merge_keys`."""
    details = ", ".join(DETAILS)
    database.execute(f"""
        CREATE TABLE merge_candidates AS
        SELECT id, whole, nullif(trim(title), '') AS title, year, authors, venue, pmid, {details},
            -- arXiv's own DOI must not count as a conflict with the journal's.
            IF(in_id(doi, '10.48550/arxiv.') IS NULL, doi, NULL) AS doi,
            coalesce(arxiv, bare_arxiv(in_id(doi, '10.48550/arxiv.'))) AS arxiv
        FROM (
            SELECT id, cited_only IS NOT TRUE AS whole, title, nullif(venue, '') AS venue,
                coalesce(year, year(date)) AS year, IF(len(authors) > 0, authors, NULL) AS authors,
                IF(whole, id, '') AS own_id, {details},
                coalesce(nullif(doi, ''), in_id(own_id, 'doi:')) AS doi,
                bare_arxiv(coalesce(arxiv, in_id(own_id, 'arxiv:'))) AS arxiv,
                bare_pmid(coalesce(pmid, in_id(own_id, 'pmid:'))) AS pmid
            FROM {records}
        );
        CREATE TABLE merge_keys AS
        SELECT id, whole, key FROM (
            SELECT id, whole, unnest(['doi:' || doi, 'arxiv:' || arxiv, 'pmid:' || pmid]) AS key
            FROM merge_candidates
        ) WHERE key IS NOT NULL
    """)


def _connect_by_identifier(database: DuckDBPyConnection) -> None:
    """Create `merge_components`, in which records linked by identifiers share their least id."""
    database.execute(
        "CREATE TABLE merge_components AS SELECT id, id AS component FROM merge_candidates"
    )
    spread = """
        UPDATE merge_components SET component = least_seen FROM (
            SELECT id, min(least_of_key) AS least_seen FROM merge_keys JOIN (
                SELECT key, min(component) AS least_of_key
                FROM merge_keys JOIN merge_components USING (id) GROUP BY key
            ) USING (key) GROUP BY id
        ) AS seen WHERE seen.id = merge_components.id AND least_seen < component
    """
    while database.execute(spread).fetchall()[0][0]:
        pass
    # Full records stay apart even if linked, so an entry goes to the one that it names itself.
    database.execute("""
        CREATE TABLE merge_matches AS
        SELECT id, arg_min(target, (NOT starts_with(key, 'doi:'), key)) AS target
        FROM merge_keys
        JOIN (SELECT key, min(id) AS target FROM merge_keys WHERE whole GROUP BY key)
        USING (key) WHERE NOT whole GROUP BY id
    """)


def _cluster_by_title(database: DuckDBPyConnection) -> None:
    """Create `merge_clusters (component, cluster)` for the components that a title may join."""
    database.execute(f"""
        CREATE TABLE merge_summaries AS
        WITH voted AS (
            SELECT *, count(*) OVER (PARTITION BY component, words) AS votes FROM (
                SELECT *, nullif(folded(title), '') AS words
                FROM merge_candidates JOIN merge_components USING (id)
            )
        ), summed AS (
            SELECT component, min(id) FILTER (whole) AS whole_id,
                min(doi) AS doi, min(arxiv) AS arxiv, min(pmid) AS pmid,
                arg_min(words, (NOT whole, authors IS NULL, -votes, words)) AS words,
                arg_min(year, (NOT whole, -votes, year)) AS year,
                arg_min(authors, (NOT whole, -len(authors), id)) AS authors
            FROM voted GROUP BY component
        )
        SELECT * EXCLUDE (words, authors), replace(words, ' ', '') AS letters,
            string_split(folded(split_part(authors[1], ',', 1)), ' ')[-1] AS surname,
            list_filter(
                string_split(folded(array_to_string(authors, ' ')), ' '),
                lambda word: length(word) > 1
            ) AS names,
            CASE
                WHEN regexp_full_match(words, '{STOCK_TITLES}') THEN NULL
                WHEN is_distinctive(words, letters) THEN letters
                WHEN contains(words, ' ') THEN letters || ' ' || surname || ' ' || year
            END AS title_key
        FROM summed
    """)
    database.execute(f"""
        CREATE TABLE merge_clusters AS
        WITH by_authors AS (
            -- Those who share no name with the best-known record wrote another work.
            SELECT * EXCLUDE (names), title_key || IF(
                len(names) > 0 AND NOT list_has_any(names, first(names) OVER (
                    PARTITION BY title_key
                    ORDER BY coalesce(len(names), 0) = 0, whole_id IS NULL, doi IS NULL, component
                )), ' by ' || coalesce(surname, component), ''
            ) AS family
            FROM merge_summaries WHERE title_key IS NOT NULL
        ), gaps AS (
            SELECT *, year - lag(year) OVER (PARTITION BY family ORDER BY year, component) AS gap
            FROM by_authors
        ), eras AS (
            SELECT *, count(*) FILTER (gap > {YEARS_APART})
                    OVER (PARTITION BY family ORDER BY year NULLS LAST) AS breaks,
                -- An undated record joins only where there is one era to join.
                IF(year IS NULL AND breaks > 0, -1, breaks) AS era
            FROM gaps
        ), spans AS (
            SELECT family, era, min(year) AS since,
                coalesce(max(year) - min(year) > {YEARS_APART}, false) AS is_too_long
            FROM eras GROUP BY family, era
        ), dated AS (
            SELECT *, concat(family, ' in ', IF(is_too_long, year, since)) AS cluster
            FROM eras JOIN spans USING (family, era)
        ), conflicting AS (
            SELECT cluster FROM dated GROUP BY cluster
            HAVING min(doi) != max(doi) OR min(arxiv) != max(arxiv) OR min(pmid) != max(pmid)
                OR count(whole_id) > 1
        )
        SELECT component, cluster FROM dated ANTI JOIN conflicting USING (cluster)
        UNION ALL
        -- Nothing says which of these works a bare title means, so it joins none.
        SELECT component, concat(cluster, ' of ', year)
        FROM dated SEMI JOIN conflicting USING (cluster)
        WHERE coalesce(whole_id, doi, arxiv, pmid) IS NULL
    """)


def _name_groups(database: DuckDBPyConnection) -> None:
    """Fill `aliases`, by way of `merge_groups`."""
    database.execute("""
        CREATE TABLE merge_groups AS
        SELECT component, min(whole_id) OVER together AS whole_id, coalesce(
            min(whole_id) OVER together,
            'doi:' || min(doi) OVER together,
            'arxiv:' || min(arxiv) OVER together,
            'pmid:' || min(pmid) OVER together,
            't:' || md5(coalesce(cluster, ' ' || component))[:20]
        ) AS work
        FROM merge_summaries LEFT JOIN merge_clusters USING (component)
        WINDOW together AS (PARTITION BY coalesce(cluster, ' ' || component))
    """)
    avoid_taken_ids = """
        UPDATE merge_groups SET work = work || '+'
        WHERE whole_id IS NULL AND work IN (SELECT id FROM merge_candidates WHERE whole)
    """
    while database.execute(avoid_taken_ids).fetchall()[0][0]:
        pass
    database.execute("""
        INSERT INTO aliases
        SELECT id, coalesce(target, work)
        FROM merge_candidates JOIN merge_components USING (id) JOIN merge_groups USING (component)
        LEFT JOIN merge_matches USING (id) WHERE NOT whole
    """)


def _describe_works(database: DuckDBPyConnection) -> None:
    """Fill `cited_works`. A field takes its commonest value. Parsed entries outrank raw ones."""
    fields = [*_FIELDS, *details_in(database, "merge_candidates WHERE NOT whole")]
    votes = ", ".join(f"count(*) OVER (PARTITION BY work, {f}) AS {f}_votes" for f in fields)
    best = ", ".join(f"arg_min({f}, (authors IS NULL, -{f}_votes, {f})) AS {f}" for f in fields)
    database.execute(f"""
        INSERT INTO cited_works BY NAME
        SELECT work AS id, true AS cited_only, {best},
            arg_min(authors, (-len(authors), -length(authors::VARCHAR), authors)) AS authors
        FROM (
            SELECT *, {votes}
            FROM merge_candidates JOIN merge_components USING (id)
            JOIN merge_groups USING (component) WHERE whole_id IS NULL
        ) GROUP BY work
    """)
