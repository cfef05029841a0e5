"""Writes each author's first paper at each venue, from which any view can link its venues."""

import numpy as np

from citewalk import _native
from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import Numbers

AUTHORS_AT_ONCE = 200_000


def write_author_venues(store: ArrayStore) -> None:
    """Write two sparse matrices of those papers: one by author, and one by venue.

    An entry's label is its other end: the venue in `stints.of_author`, and the author in
    `stints.of_venue`. Rows rise by paper, so a past view is a prefix of each.
    """
    papers, venue_count = len(store.array("days")), store.count("venues.names")
    by_author, venue_of = store.matrix("authors.papers", papers), np.full(papers, -1, np.int32)
    venue_of[np.diff(store.array("venues.of_paper.offsets")) > 0] = store.array(
        "venues.of_paper.targets"
    )
    author_count, parts = store.count("authors.names"), []
    for start in range(0, author_count + 1, AUTHORS_AT_ONCE):
        batch = np.arange(start, min(start + AUTHORS_AT_ONCE, author_count), dtype=np.uint32)
        places, authored = by_author.entries(batch)
        pairs = places.astype(np.int64) << 32 | (venue_of[authored] + 1)
        kept = np.sort(np.unique(pairs, return_index=True)[1])
        kept = kept[venue_of[authored[kept]] >= 0]
        parts.append((batch[places[kept]], authored[kept]))
    authors, first_papers = (np.concatenate(column) for column in zip(*parts, strict=True))
    parts.clear()
    venues = venue_of[first_papers].astype(np.uint32)
    _write_matrix(store, "stints.of_author", authors, author_count, first_papers, venues)

    # Transposing twice sorts by paper and then by venue, in less memory than NumPy would.
    order = _stable_order(first_papers, papers)
    order = order[_stable_order(venues[order], venue_count)]
    _write_matrix(
        store, "stints.of_venue", venues, venue_count, first_papers[order], authors[order]
    )


def _stable_order(keys: Numbers, count: int) -> Numbers:
    one_each = _native.Matrix(np.arange(len(keys) + 1, dtype=np.uint64), keys, count)
    _native.transpose(one_each, np.empty(count + 1, np.uint64), order := np.empty_like(keys))
    return order


def _write_matrix(
    store: ArrayStore, name: str, rows: Numbers, count: int, papers: Numbers, labels: Numbers
) -> None:
    store.put(f"{name}.offsets", "<u8", np.r_[0, np.cumsum(np.bincount(rows, minlength=count))])
    store.put(f"{name}.targets", "<u4", papers)
    store.put(f"{name}.labels", "<u4", labels)
