"""Writes when each author first wrote for each venue, which links the venues in any view."""

import numpy as np

from citewalk import _native
from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import Numbers

AUTHORS_AT_ONCE = 200_000


def write_author_venues(store: ArrayStore) -> None:
    """Two matrices whose columns are those first papers, each with the other end as labels."""
    papers, venue_count = len(store.array("days")), store.count("venues.names")
    by_author, venue_of = store.matrix("authors.papers", papers), np.full(papers, -1, np.int32)
    venue_of[np.diff(store.array("venues.of_paper.offsets")) > 0] = store.array(
        "venues.of_paper.targets"
    )
    author_count, parts = store.count("authors.names"), []
    for start in range(0, author_count + 1, AUTHORS_AT_ONCE):
        some = np.arange(start, min(start + AUTHORS_AT_ONCE, author_count), dtype=np.uint32)
        places, written = by_author.entries(some)
        pairs = places.astype(np.int64) << 32 | (venue_of[written] + 1)
        kept = np.sort(np.unique(pairs, return_index=True)[1])
        kept = kept[venue_of[written[kept]] >= 0]
        parts.append((some[places[kept]], written[kept]))
    authors, firsts = (np.concatenate(column) for column in zip(*parts, strict=True))
    parts.clear()
    venues = venue_of[firsts].astype(np.uint32)
    _put(store, "stints.of_author", authors, author_count, firsts, venues)

    # Transposing twice sorts by paper and then by venue, in less memory than NumPy would.
    order = _stable_order(firsts, papers)
    order = order[_stable_order(venues[order], venue_count)]
    _put(store, "stints.of_venue", venues, venue_count, firsts[order], authors[order])


def _stable_order(keys: Numbers, count: int) -> Numbers:
    one_each = _native.Matrix(np.arange(len(keys) + 1, dtype=np.uint64), keys, count)
    _native.transpose(one_each, np.empty(count + 1, np.uint64), order := np.empty_like(keys))
    return order


def _put(
    store: ArrayStore, name: str, rows: Numbers, count: int, papers: Numbers, labels: Numbers
) -> None:
    store.put(f"{name}.offsets", "<u8", np.r_[0, np.cumsum(np.bincount(rows, minlength=count))])
    store.put(f"{name}.targets", "<u4", papers)
    store.put(f"{name}.labels", "<u4", labels)
