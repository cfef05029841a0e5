"""The snapshots that a worker keeps open."""

from functools import lru_cache

from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus


def open_snapshot(corpus: Corpus, snapshot_id: str | None = None) -> Snapshot:
    """By default, whichever is current at this moment."""
    snapshot_id = snapshot_id or corpus.current_id()
    return _open(corpus, snapshot_id, corpus.written_at(snapshot_id))


@lru_cache(maxsize=4)
def _open(corpus: Corpus, snapshot_id: str, written_at: int | None) -> Snapshot:
    """The time is part of the cache's key, because mending a snapshot keeps its id."""
    return corpus.open(snapshot_id)
