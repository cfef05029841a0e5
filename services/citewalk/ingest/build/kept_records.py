"""Stores the records as they were before merging, for later updates to start from."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from citewalk.ingest.build.columns import Digests, digests_of, string_buffers
from citewalk.ingest.build.database import count
from citewalk.ingest.build.details import details_in
from citewalk.ingest.build.record_blocks import (
    FIRST_RECORD,
    FURTHER_RECORD,
    NAME,
    block_starts,
    compressed,
)
from citewalk.ingest.build.records import DETAILS, KEPT_SCHEMA
from citewalk.ingest.build.references import IDENTIFIERS
from citewalk.ingest.build.removed import write_removed
from citewalk.ingest.build.writer import SnapshotWriter

KEYWORDS_OF_ONE_PAPER = ("given", "titles")
"""The strategies under which a paper's keywords depend on no other paper."""
NATIVE = "native"
NAMES = f"list_transform(list_concat([id], {IDENTIFIERS}, merged_ids), lambda it: normal_id(it))"
"""All that references may call a record, each in its one spelling."""

_FIELDS = ", ".join(
    f"""',"{name}":' || to_json("{name}")::VARCHAR"""
    for name in KEPT_SCHEMA.names
    if name not in ("line", "id")
)
_OTHER_KEYS = """[
    'other:' || dump.other_id, 'doi:' || in_id(id, 'doi:'),
    'arxiv:' || coalesce(arxiv_in(arxiv), arxiv_in(doi), arxiv_in(id)),
    'arxiv:' || bare_arxiv(coalesce(arxiv, in_id(id, 'arxiv:'), in_id(doi, '10.48550/arxiv.'))),
    'pmid:' || bare_pmid(coalesce(pmid, IF(id ILIKE 'pmid:%', id, NULL)))
]"""
# Most records have none, and this test is quicker than the patterns.
_MAY_HAVE_OTHER_KEYS = """coalesce(arxiv, pmid, dump.other_id) IS NOT NULL
    OR starts_with(doi, '10.48550/') OR NOT is_bare_id(id) OR may_be_arxiv(doi)"""


def only_source(database: DuckDBPyConnection, keywords: str) -> str | None:
    """The one source of all records, if what each paper is depends only on records like its own.

    It is None for contexts, mined keywords, partial records, entries of reference lists, and for
    several sources, which merge by title. Then an update builds everything again.
    """
    query = f"SELECT DISTINCT coalesce(dump.source, '{NATIVE}') FROM kept_records LIMIT 2"
    sources = database.execute(query).fetchall()
    is_simple = (
        len(sources) == 1
        and keywords in KEYWORDS_OF_ONE_PAPER
        and not count(database, "context_records")
        and not count(database, "kept_records WHERE cited_only OR dump.part")
    )
    return str(sources[0][0]) if is_simple else None


def keep_records(
    database: DuckDBPyConnection, writer: SnapshotWriter, source: str | None, *, with_dumps: bool
) -> None:
    """With a `source`, they are stored by paper, with what an update needs to find the papers."""
    if source:
        writer.string_list("source.origin", [source])
        _write_by_paper(writer, with_dumps=with_dumps)
    else:
        present = details_in(database, "kept_records")
        absent = [name for name in DETAILS if name not in present]
        if not count(database, "kept_records WHERE merged_ids IS NOT NULL"):
            absent.append("merged_ids")
        columns = f"* EXCLUDE ({', '.join(absent)})" if absent else "*"
        # Parts share their paper's id, so their text breaks the tie.
        order = "id, 1" if with_dumps else "id"
        writer.json_lines("source.papers", f"(SELECT {columns} FROM kept_records)", order)
    if with_dumps:
        day = "try_cast(dump.updated[:10] AS DATE) - DATE '1970-01-01'"
        query = f"SELECT coalesce(IF(dump.source = 'openalex', {day}, 0), 0) FROM papers"
        writer.array("source.updated", "<i4", query)
    writer.json_lines("source.contexts", "unique_contexts", "ALL")
    write_removed(database, writer)


def _write_by_paper(writer: SnapshotWriter, *, with_dumps: bool) -> None:
    """Write `source.records`, and as digests `source.names` and `source.keys`.

    Names are what references may call a paper, and keys are what else may join it to another.
    """
    with writer.store() as store:
        starts = block_starts(store)
    records = "kept_records JOIN ids ON name = id" if with_dumps else "papers"
    is_first = "id = min(id) OVER (PARTITION BY paper)" if with_dumps else "true"
    query = f"""
        SELECT paper, concat(
            IF({is_first}, '{FIRST_RECORD}', '{FURTHER_RECORD}'), 'id":', to_json(id)::VARCHAR,
            {_FIELDS}, '}}', chr(10)
        ),
        {NAMES},
        IF({_MAY_HAVE_OTHER_KEYS}, {_OTHER_KEYS}, [])
        FROM {records} {"ORDER BY paper, id" if with_dumps else ""}
    """
    with (
        writer.open_rows(NAME) as blocks,
        writer.open(f"{NAME}.sizes", "<u8") as sizes,
        writer.open_rows("source.names") as names,
        writer.open_rows("source.keys") as keys,
    ):
        for batch in _whole_blocks(writer.text_batches(query), starts):
            papers = batch[0].to_numpy()
            bounds, text = string_buffers(batch[1])
            first, last = np.searchsorted(starts, [papers[0], papers[-1] + 1])
            cuts = bounds[np.searchsorted(papers, starts[first : last + 1])].tolist()
            packed = compressed(text[start:end].tobytes() for start, end in pairwise(cuts))
            blocks.append(packed.offsets[1:], packed.text)
            sizes.append(packed.sizes)
            for rows, lists in ((names, batch[2]), (keys, batch[3])):
                owners, digests = _digests_in(lists)
                lengths = np.bincount(
                    papers[owners] - papers[0], minlength=papers[-1] - papers[0] + 1
                )
                rows.append(np.cumsum(lengths) * digests.itemsize, digests.view(np.uint8))


def _whole_blocks(
    batches: Iterator[pa.RecordBatch], starts: np.ndarray
) -> Iterator[pa.RecordBatch]:
    """The same rows, cut only where a block starts."""
    waiting: list[pa.RecordBatch] = []
    for batch in batches:
        papers = batch[0].to_numpy()
        last_start = starts[np.searchsorted(starts, papers[-1], side="right") - 1]
        if cut := int(np.searchsorted(papers, last_start)):
            yield pa.concat_batches([*waiting, batch[:cut]])
            waiting.clear()
        waiting.append(batch[cut:])
    yield pa.concat_batches(waiting)


def _digests_in(lists: pa.Array) -> tuple[np.ndarray, Digests]:
    """The digest of each text in the lists, and the list that it is in."""
    texts = lists.flatten()
    owners = pc.list_parent_indices(lists).filter(texts.is_valid())
    return owners.to_numpy(), digests_of(texts.drop_null())
