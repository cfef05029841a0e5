"""Writes the arrays that find a paper: its other identifiers, and the title index."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from citewalk import _native
from citewalk.ingest.build.database import count, drop_cache
from citewalk.ingest.build.versions import write_versions
from citewalk.ingest.build.writer import SnapshotWriter, string_buffers

INDEXED_AUTHORS = 12

# An arXiv id or a PMID may also be the record's own id, or be inside its DOI.
_IDENTIFIERS = r"""
    CREATE TEMP MACRO arxiv_in(text) AS nullif(regexp_replace(regexp_extract(
        lower(trim(text)),
        '^(?:arxiv:\s*|.*arxiv\.org/(?:abs|pdf)/|(?:doi:)?10\.48550/arxiv\.)?'
        '(\d\d[01]\d\.\d{4,5}|(?:cs|[a-z-]{4,8})(?:\.[a-z]{2})?/\d{7})(?:v\d+)?$', 1
    ), '\.[a-z]{2}/', '/'), '');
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
    ) WHERE name IS NOT NULL GROUP BY name
"""
_MERGED_IDS = "SELECT 'W' || number, paper FROM removed JOIN ids ON work_number(name) = survivor"
_TITLE_INDEX_TEXTS = f"""
    SELECT title, concat(array_to_string(authors[:{INDEXED_AUTHORS}], ' '), ' ',
        coalesce(year, year(date)))
    FROM papers
"""


def write_catalog(database: DuckDBPyConnection, writer: SnapshotWriter) -> None:
    any_merged = count(database, "removed WHERE survivor IS NOT NULL") > 0
    database.execute(f"CREATE TEMP VIEW merged_ids AS {_MERGED_IDS} WHERE {any_merged}")
    database.execute(_IDENTIFIERS)
    writer.strings(["arxiv_ids", "pmids"], "SELECT arxiv, pmid FROM identifiers")
    writer.strings(["aliases"], "SELECT name FROM other_names ORDER BY name")
    writer.array("aliases.papers", "<u4", "SELECT paper FROM other_names ORDER BY name")
    write_versions(database, writer, _write_title_index(database, writer))
    database.execute("DROP TABLE identifiers; DROP TABLE other_names")


def _write_title_index(database: DuckDBPyConnection, writer: SnapshotWriter) -> NDArray[np.uint64]:
    """Write the inverted index of titles, authors and years. Gives a digest of each title."""
    drop_cache(database)
    vocabulary = _native.Vocabulary([])
    parts = [
        vocabulary.encode_headings(string_buffers(batch[0]), string_buffers(batch[1]))
        for batch in writer.text_batches(_TITLE_INDEX_TEXTS)
    ]
    drop_cache(database)
    words = pa.array(vocabulary.words(), pa.large_string())
    del vocabulary
    order = pc.sort_indices(words).to_numpy()
    writer.string_list("headings.words", words.take(order))
    renumbered = np.empty(len(words), np.uint32)
    renumbered[order] = np.arange(len(words))
    for _, tokens, _ in parts:
        tokens[:] = renumbered[tokens]
    lengths, tokens, digests = (np.concatenate(column) for column in zip(*parts, strict=True))
    parts.clear()
    words_of = _native.Matrix(np.cumsum(np.r_[0, lengths], dtype=np.uint64), tokens, len(words))
    offsets, targets = np.empty(len(words) + 1, np.uint64), np.empty_like(tokens)
    _native.transpose(words_of, offsets, targets)
    writer.values("headings.papers.offsets", "<u8", offsets)
    writer.values("headings.papers.targets", "<u4", targets)
    return digests
