"""Finds the papers that are versions of one work: a preprint and its publication."""

from collections.abc import Iterator
from itertools import combinations, groupby
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from duckdb import DuckDBPyConnection
from numpy.typing import NDArray

from citewalk.documents.bibliography.authors import agreement, people_in
from citewalk.documents.bibliography.matching import PREPRINT_DOI
from citewalk.documents.bibliography.titles import Title
from citewalk.ingest.build.writer import SnapshotWriter

MOST_VERSIONS = 6
"""More papers than this with one title or identifier have it for some other reason."""
MOST_YEARS_APART = 4

_PREPRINT_VENUE = r"(?i)rxiv|preprint|\b(corr|ssrn|research square)\b"
_CANDIDATES = f"""
    CREATE TABLE version_candidates AS
    WITH keyed AS (
        SELECT 'title ' || digest AS key, paper FROM title_digests
        UNION ALL SELECT 'arxiv ' || arxiv, paper FROM identifiers
        WHERE arxiv IN (SELECT arxiv FROM identifiers GROUP BY arxiv HAVING count(*) > 1)
    )
    SELECT key, paper, title, authors, coalesce(year, year(date)) AS year, own.doi, own.arxiv,
        coalesce(
            regexp_matches(own.doi, '^{PREPRINT_DOI}'),
            regexp_matches(nullif(venue, ''), '{_PREPRINT_VENUE}'),
            own.arxiv IS NOT NULL
        ) AS is_preprint
    FROM keyed JOIN identifiers AS own USING (paper) JOIN papers USING (paper)
    QUALIFY count(*) OVER (PARTITION BY key) <= {MOST_VERSIONS}
"""


class _Version(NamedTuple):
    key: str
    paper: int
    title: str | None
    authors: list[str | None] | None
    year: int | None
    doi: str | None
    arxiv: str | None
    is_preprint: bool


def write_versions(
    database: DuckDBPyConnection, writer: SnapshotWriter, digests: NDArray[np.uint64]
) -> None:
    """Write each paper's `versions`, if it has several, and in `works` the version to show."""
    _, kinds, counts = np.unique(digests, return_inverse=True, return_counts=True)
    repeated = np.flatnonzero((counts[kinds] > 1) & (counts[kinds] <= MOST_VERSIONS))
    database.register(
        "title_digests",
        pa.table({"paper": repeated.astype(np.uint32), "digest": digests[repeated]}),
    )
    database.execute(_CANDIDATES)

    groups: dict[int, frozenset[tuple[bool, int]]] = {}
    for pair in _pairs(writer):
        joined = frozenset().union(
            *(groups.get(it.paper, {(it.is_preprint, it.paper)}) for it in pair)
        )
        if len(joined) <= MOST_VERSIONS:
            groups.update({paper: joined for _, paper in joined})
    works = np.arange(len(digests), dtype=np.uint32)
    lengths, targets = np.zeros(len(digests) + 1, np.uint64), []
    for paper, group in sorted(groups.items()):
        works[paper], lengths[paper + 1] = min(group)[1], len(group)
        targets += sorted(other for _, other in group)
    writer.values("works", "<u4", works)
    writer.values("versions.offsets", "<u8", np.cumsum(lengths))
    writer.values("versions.targets", "<u4", targets)
    database.execute("DROP TABLE version_candidates")


def _pairs(writer: SnapshotWriter) -> Iterator[tuple[_Version, _Version]]:
    batches = writer.text_batches("FROM version_candidates ORDER BY key, paper")
    versions = (_Version(**row) for batch in batches for row in batch.to_pylist())
    for _, group in groupby(versions, key=lambda version: version.key):
        yield from (pair for pair in combinations(group, 2) if _are_one_work(*pair))


def _are_one_work(one: _Version, other: _Version) -> bool:
    """Whether two papers that share a title or an arXiv id are versions of one work."""
    if one.arxiv and other.arxiv:
        return one.arxiv == other.arxiv
    if one.doi and one.doi == other.doi:
        return bool(one.title)
    if not (one.is_preprint or other.is_preprint):
        return False
    if one.year and other.year and abs(one.year - other.year) > MOST_YEARS_APART:
        return False
    title = Title(one.title or "")
    authors = agreement(*(people_in(list(filter(None, it.authors or []))) for it in (one, other)))
    if authors is None:
        return title.is_distinctive
    return bool(title.letters) and not title.is_stock and max(authors) >= 0.5
