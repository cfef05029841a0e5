"""Writes the arrays that find a paper by its other identifiers."""

from duckdb import DuckDBPyConnection

from citewalk.ingest.build.columns import Digests
from citewalk.ingest.build.database import count
from citewalk.ingest.build.versions import write_versions
from citewalk.ingest.build.writer import SnapshotWriter

# An arXiv id or a PMID may also be the record's own id, or be inside its DOI.
_IDENTIFIERS = """
    CREATE TEMP MACRO identifiers_in(records) AS TABLE
    SELECT paper, id, nullif(doi, '') AS doi,
        coalesce(arxiv_in(arxiv), arxiv_in(doi), arxiv_in(id)) AS arxiv,
        bare_pmid(coalesce(pmid, IF(id ILIKE 'pmid:%', id, NULL))) AS pmid
    FROM query_table(records);
    CREATE TABLE identifiers AS
    SELECT paper, doi, arxiv, pmid FROM identifiers_in('papers');
    CREATE TEMP VIEW merged_records AS
    SELECT own.*, paper FROM unique_records AS own
    JOIN aliases ON alias = own.id JOIN numbering ON numbering.id = aliases.id
    WHERE cited_only IS NOT TRUE AND own.id NOT IN (SELECT id FROM numbering);
    CREATE TABLE other_names AS
    SELECT name, min(paper) AS paper FROM (
        SELECT unnest(['arxiv:' || arxiv, 'pmid:' || pmid]) AS name, paper FROM identifiers
        UNION ALL
        SELECT unnest([id, 'doi:' || doi, 'arxiv:' || arxiv, 'pmid:' || pmid]), paper
        FROM identifiers_in('merged_records')
        UNION ALL FROM merged_ids
        UNION ALL SELECT alias, paper FROM corrected_aliases JOIN numbering USING (id)
    ) WHERE name IS NOT NULL GROUP BY name
"""
_MERGED_IDS = "SELECT 'W' || number, paper FROM removed JOIN ids ON work_number(name) = survivor"


def write_catalog(database: DuckDBPyConnection, writer: SnapshotWriter, titles: Digests) -> None:
    any_merged = count(database, "removed WHERE survivor IS NOT NULL") > 0
    database.execute(f"CREATE TEMP VIEW merged_ids AS {_MERGED_IDS} WHERE {any_merged}")
    database.execute(_IDENTIFIERS)
    writer.strings(["arxiv_ids", "pmids"], "SELECT arxiv, pmid FROM identifiers")
    writer.strings(["aliases"], "SELECT name FROM other_names ORDER BY name")
    writer.array("aliases.papers", "<u4", "SELECT paper FROM other_names ORDER BY name")
    write_versions(database, writer, titles)
    database.execute("DROP TABLE identifiers; DROP TABLE other_names")
