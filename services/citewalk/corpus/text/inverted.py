"""An inverted index: for each term, the documents that have it and how often."""

import numpy as np
from numpy.typing import NDArray

from citewalk._native import Bags, Postings
from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.corpus.text.texts import Parts


class Inverted:
    def __init__(self, store: ArrayStore, name: str, end: int | None = None) -> None:
        """With `end`, only the documents below it are found. IDF stays that of them all."""
        self._store, self._name = store, name
        self._offsets, documents, counts, self.lengths, (self.size, self.mean_length) = (
            store.array(f"{name}.{part}")
            for part in ("offsets", "documents", "counts", "lengths", "summary")
        )
        self.term_totals = store.array(f"{name}.term_totals")
        self.postings = Postings(
            self._offsets, documents, counts, len(self.lengths) if end is None else end
        )

    @classmethod
    def build(
        cls, store: ArrayStore, name: str, bags: Bags, parts: Parts, documents: int
    ) -> "Inverted":
        offsets = bags.posting_offsets(parts)
        store.put(f"{name}.offsets", "<u8", offsets)
        arrays = (
            store.allocate(f"{name}.documents", "<u4", int(offsets[-1])),
            store.allocate(f"{name}.counts", "<f4", int(offsets[-1])),
        )
        bags.invert(parts, offsets, *arrays)
        lengths = Postings(offsets, *arrays, documents).totals(np.ones(len(offsets) - 1), 1)
        return cls.summarise(store, name, lengths)

    @classmethod
    def summarise(cls, store: ArrayStore, name: str, lengths: Floats) -> "Inverted":
        """Complete an index whose postings are stored, given each document's count of terms."""
        offsets, counts = store.array(f"{name}.offsets"), store.array(f"{name}.counts")
        present = np.flatnonzero(np.diff(offsets))
        term_totals = store.allocate(f"{name}.term_totals", "<f4", len(offsets) - 1)
        term_totals[:] = 0
        term_totals[present] = np.add.reduceat(counts, offsets[present].astype(np.intp))
        size = np.count_nonzero(lengths)
        mean_length = lengths.sum() / size if size else 1.0
        store.put(f"{name}.lengths", "<f4", lengths / mean_length)
        store.put(f"{name}.summary", "<f8", np.array([size, mean_length]))
        return cls(store, name)

    def up_to(self, end: int) -> "Inverted":
        return Inverted(self._store, self._name, end)

    def frequencies(self, terms: Numbers | None = None) -> NDArray[np.uint64]:
        """How many documents have each term, or every term."""
        if terms is None:
            return np.diff(self._offsets)
        counts: NDArray[np.uint64] = self._offsets[terms + 1] - self._offsets[terms]
        return counts

    def idf(self, terms: Numbers | None = None) -> Floats:
        """Lucene's inverse document frequency, which is never negative."""
        weights: Floats = np.log((self.size + 1) / (self.frequencies(terms) + 0.5))
        return weights

    def bm25(self, terms: Sparse, k1: float, b: float) -> Sparse:
        weighted = terms.scaled(self.idf(terms.numbers))
        return Sparse(*self.postings.bm25(weighted, self.lengths, k1, b))

    def counts(self, terms: Numbers, documents: Numbers) -> NDArray[np.float32]:
        """How often each document has each term, with a row for each term."""
        return self.postings.counts_of(terms, documents).reshape(len(terms), len(documents))
