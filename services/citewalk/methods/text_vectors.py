"""Tf-idf vectors of papers, for measuring how similar their texts are."""

import numpy as np
from numpy.typing import NDArray

from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.text.index import TextIndex

MOST_TERMS = 4000
"""Cosines use the other side's heaviest terms only, which bounds their memory."""


class TextVectors:
    """The unit tf-idf vectors of some papers' titles and abstracts."""

    def __init__(self, index: TextIndex, papers: Numbers) -> None:
        parts = index.content_parts(papers, numbers(range(len(papers))))
        self.size = len(papers)
        self._rows, self._terms, counts = index.texts.bags().entries(parts)
        weights = (1 + np.log(counts)) * index.content.idf(self._terms)
        lengths = np.sqrt(np.bincount(self._rows, weights**2, self.size))
        self._weights = weights / lengths[self._rows]

    def centroid(self, weights: NDArray[np.float64]) -> Sparse:
        """The weighted sum, as a unit vector."""
        terms, which = np.unique(self._terms, return_inverse=True)
        sums = np.bincount(which, self._weights * weights[self._rows]).astype(float)
        return Sparse(terms, sums / (np.linalg.norm(sums) or 1))

    def dot(self, vector: Sparse) -> NDArray[np.float64]:
        return np.bincount(self._rows, self._weights * vector.at(self._terms), self.size).astype(
            float
        )

    def cosines(self, others: "TextVectors") -> NDArray[np.float32]:
        """A row for each of these papers, and a column for each of the others."""
        centroid = others.centroid(np.ones(others.size))
        terms = centroid.numbers[np.argsort(-centroid.values, kind="stable")[:MOST_TERMS]]
        return self._dense(terms) @ others._dense(terms).T

    def _dense(self, terms: Numbers) -> NDArray[np.float32]:
        places = Sparse(terms, np.arange(1.0, len(terms) + 1)).at(self._terms).astype(np.intp)
        dense = np.zeros((self.size, len(terms) + 1), np.float32)
        dense[self._rows, places] = self._weights
        return dense[:, 1:]
