"""Writes the matrices that follow from others: transposes, links, and authors' venues."""

import numpy as np

from citewalk import _native
from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import Numbers
from citewalk.ingest.build.array_writer import ArrayWriter

ROWS_AT_ONCE = 1 << 16


def write_transpose(
    store: ArrayStore, name: str, matrix: _native.Matrix, shape: tuple[int, int]
) -> None:
    """`shape` is the transpose's numbers of rows and of entries."""
    offsets = store.allocate(f"{name}.offsets", "<u8", shape[0] + 1)
    _native.transpose(matrix, offsets, store.allocate(f"{name}.targets", "<u4", shape[1]))


def write_citers_and_links(writer: ArrayWriter) -> None:
    """From `references`."""
    with writer.store() as store, writer.open_rows("links", "targets", "<u4") as links:
        size, citations = store.count("references"), len(store.array("references.targets"))
        write_transpose(store, "citers", store.matrix("references", size), (size, citations))
        for start in range(0, size, ROWS_AT_ONCE):
            rows = np.arange(start, min(size, start + ROWS_AT_ONCE), dtype=np.uint32)
            cited, citing = (
                ((store.array(f"{name}.offsets"), store.array(f"{name}.targets"), rows), None, None)
                for name in ("references", "citers")
            )
            links.append(*_native.merge_numbers(cited, citing, rising=True)[:2])


def write_author_venues(writer: ArrayWriter) -> None:
    """Write each author's first paper at each venue, from which any view can link its venues.

    There are two sparse matrices of those papers: one by author, and one by venue. An entry's
    label is its other end: the venue in `stints.of_author`, and the author in `stints.of_venue`.
    Rows rise by paper, so a past view is a prefix of each.
    """
    with writer.store() as store:
        size, venue_count = len(store.array("days")), store.count("venues.names")
        offsets, papers, venues = _native.first_with_each_label(
            store.matrix("authors.papers", size), store.matrix("venues.of_paper", venue_count)
        )
        _write_labelled(writer, "stints.of_author", offsets, papers, venues)
        # Each paper's authors, for the papers of each venue in turn.
        by_paper = np.empty(size + 1, np.uint64), np.empty_like(papers)
        _native.transpose(_native.Matrix(offsets, papers, size), *by_paper)
        in_venues = store.array("venues.papers.targets")
        places, authors = _native.Matrix(*by_paper, len(offsets) - 1).entries(in_venues)
        bounds = np.searchsorted(places, store.array("venues.papers.offsets").astype(np.uint32))
        _write_labelled(writer, "stints.of_venue", bounds, in_venues[places], authors)


def _write_labelled(
    writer: ArrayWriter, name: str, offsets: np.ndarray, papers: Numbers, labels: Numbers
) -> None:
    writer.values(f"{name}.offsets", "<u8", offsets)
    writer.values(f"{name}.targets", "<u4", papers)
    writer.values(f"{name}.labels", "<u4", labels)
