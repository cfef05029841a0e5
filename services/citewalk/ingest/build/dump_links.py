"""Record linkage: finds one paper's records among dumps. docs/corpora.md gives the rules."""

from duckdb import DuckDBPyConnection

from citewalk.ingest.build.database import count
from citewalk.ingest.build.merging import STOCK_TITLES

_JOURNAL_SECTIONS = (
    "(guest |special issue )?(editorial|editors?( s)?)"
    "( (board|notes?|comments?|introduction|preface|foreword|message|corner|page))?"
    "|(a )?(letter|message|note|welcome|word)s? from the .*|from the editors?.*|in this issue"
    "|book reviews?|(front|back) (matter|cover)|table of contents|(author|subject) index"
    "|call for papers|authors?( s)? (reply|response)|in (reply|memoriam)|news and views"
    "|(concluding|opening|closing) remarks|(invited|keynote) (talk|address)|panel discussion"
)


def link_records(database: DuckDBPyConnection) -> None:
    """From `kept_records`, create `dump_members`, in which a paper's records share a `component`.

    A native record has no `source`. Each rule joins what the ones before it left apart, and looks
    at whole components, so that no chain of links can join two DOIs or two native records.
    """
    database.execute("""
        CREATE TABLE dump_members AS
        SELECT DISTINCT id, id AS component, dump.source, dump.part IS TRUE AS part, dump.other_id,
            coalesce(doi, in_id(id, 'doi:')) AS doi,
            bare_arxiv(coalesce(arxiv, in_id(id, 'arxiv:'), in_id(doi, '10.48550/arxiv.')))
                AS arxiv,
            bare_pmid(coalesce(pmid, in_id(id, 'pmid:'))) AS pmid
        FROM kept_records ANTI JOIN (SELECT id FROM kept_records WHERE cited_only) USING (id)
    """)
    for identifier in ("other_id", "doi", "arxiv", "pmid"):
        _link_by_identifier(database, identifier)
    if count(database, "(SELECT DISTINCT source FROM dump_members WHERE NOT part)") > 1:
        _link_by_title(database)


def _shared_keys(keyed: str) -> str:
    """A query for the keys that more than one component has."""
    return f"""
        SELECT key FROM (SELECT DISTINCT key, component FROM {keyed} WHERE key IS NOT NULL)
        GROUP BY key HAVING count(*) > 1
    """


def _link_by_identifier(database: DuckDBPyConnection, identifier: str) -> None:
    keyed = f"(SELECT *, {identifier} AS key FROM dump_members)"
    database.execute(f"""
        CREATE OR REPLACE TABLE dump_keys AS
        FROM {keyed} SEMI JOIN ({_shared_keys(keyed)}) USING (key)
    """)
    if not count(database, "dump_keys"):
        return
    _join_components(
        database,
        """
        WITH unreliable AS (
            -- Such as the DOI of a volume, which a source has given to each paper in it.
            SELECT key FROM dump_keys JOIN full_records USING (id) WHERE NOT part
            GROUP BY key, source HAVING min(folded(title)) != max(folded(title))
        ), summaries AS (
            SELECT component, key, arg_min(doi, (part, doi)) AS doi,
                bool_or(source IS NULL) AS native
            FROM dump_members JOIN (
                SELECT component, min(key) AS key FROM dump_keys ANTI JOIN unreliable USING (key)
                GROUP BY component
            ) USING (component) GROUP BY component, key
        ), sides AS (
            -- A preprint and its publication share an arXiv id. Between two DOIs, no side is taken.
            SELECT *, IF(min(doi) OVER same_key != max(doi) OVER same_key, doi, NULL) AS side
            FROM summaries WINDOW same_key AS (PARTITION BY key)
        )
        SELECT component, min(component) OVER (PARTITION BY key, side) AS target FROM (
            FROM sides QUALIFY NOT native
                OR component = min(component) FILTER (native) OVER (PARTITION BY key, side)
        )
        """,
    )


def _link_by_title(database: DuckDBPyConnection) -> None:
    database.execute(f"""
        CREATE OR REPLACE TABLE dump_keys AS
        SELECT id, component, letters || ' ' || year AS key,
            is_distinctive(words, letters) AS distinctive
        FROM (
            SELECT id, folded(title) AS words, replace(words, ' ', '') AS letters,
                coalesce(year, year(date)) AS year
            FROM full_records
        ) JOIN (FROM dump_members WHERE NOT part) USING (id)
        WHERE (distinctive OR contains(words, ' '))
            AND NOT regexp_full_match(words, '{STOCK_TITLES}|{_JOURNAL_SECTIONS}');
        CREATE OR REPLACE TEMP MACRO name_words(name) AS
            list_filter(string_split(folded(name), ' '), lambda word: length(word) > 1)
    """)
    _join_components(
        database,
        f"""
        WITH titled AS (
            SELECT component, min(key) AS key, arg_min(distinctive, key) AS distinctive,
                arg_max(authors, (len(authors), id)) FILTER (len(authors) > 0) AS authors
            FROM dump_keys SEMI JOIN ({_shared_keys("dump_keys")}) USING (key)
            JOIN full_records USING (id) GROUP BY component
        ), summaries AS (
            SELECT * EXCLUDE (authors), name_words(array_to_string(authors, ' ')) AS names,
                list_transform(authors, lambda name: name_words(split_part(name, ',', 1))[-1])
                    AS surnames
            FROM titled JOIN (
                SELECT component, min(doi) AS doi, min(arxiv) AS arxiv, min(pmid) AS pmid,
                    list(DISTINCT coalesce(source, '')) FILTER (NOT part) AS sources
                FROM dump_members SEMI JOIN titled USING (component) GROUP BY component
            ) USING (component)
        ), compared AS (
            SELECT *, list_has_any(surnames, first(names) OVER same_key)
                OR list_has_any(names, first(surnames) OVER same_key) AS shares_author
            FROM summaries
            WINDOW same_key AS (PARTITION BY key ORDER BY surnames IS NULL, component)
        ), agreeing AS (
            -- Without authors, only a distinctive title that nobody else claims is enough.
            FROM compared QUALIFY coalesce(
                shares_author,
                distinctive AND bool_and(shares_author IS NOT FALSE) OVER (PARTITION BY key)
            )
        ), matches AS (
            SELECT key, min(component) AS target FROM agreeing GROUP BY key
            HAVING (min(doi) != max(doi) OR min(arxiv) != max(arxiv) OR min(pmid) != max(pmid))
                    IS NOT TRUE
                -- What a source lists twice, it takes to be two papers.
                AND list_unique(flatten(list(sources))) = sum(len(sources))
        )
        SELECT component, target FROM agreeing JOIN matches USING (key)
        """,
    )


def _join_components(database: DuckDBPyConnection, moves: str) -> None:
    database.execute(f"""
        UPDATE dump_members SET component = target FROM ({moves}) AS moves
        WHERE moves.component = dump_members.component AND target != moves.component
    """)
