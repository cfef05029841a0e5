"""Finds what is new in OpenAlex's lists of deleted and merged works, which updates repeat."""

from collections.abc import Iterable

import pyarrow as pa
import pyarrow.compute as pc

from citewalk.corpus.snapshot import Snapshot
from citewalk.ingest.build.columns import Digests, digests_of
from citewalk.ingest.build.records import REMOVED_SCHEMA, Batch
from citewalk.ingest.build.removed import read_removed


def newly_removed(base: Snapshot, batches: Iterable[Batch]) -> tuple[Digests, Digests] | None:
    """The digests of the ids that go, and of their survivors.

    It is None if a new merge names a work that was removed before, since nothing lists the papers
    that cite such a work.
    """
    new = _table(batches)
    if len(new):
        known = _table(read_removed(base))
        merges = new.drop_null().join(known, REMOVED_SCHEMA.names, join_type="left anti")
        if any(pc.any(pc.is_in(column, known["number"])).as_py() for column in merges.columns):
            return None
        new = new.filter(pc.invert(pc.is_in(new["number"], known["number"])))
    return _digests(new["number"]), _digests(new["survivor"])


def _table(batches: Iterable[Batch]) -> pa.Table:
    return pa.concat_tables([REMOVED_SCHEMA.empty_table(), *(it.removed for it in batches)])


def _digests(works: pa.ChunkedArray) -> Digests:
    digits = works.drop_null().combine_chunks().cast(pa.string())
    return digests_of(pc.binary_join_element_wise("W", digits, ""))
