"""A search by BM25 that scores only the documents that it is asked for."""

from collections.abc import Callable

import numpy as np

from citewalk._native import Budget
from citewalk.core import limits
from citewalk.corpus.arrays import NONE, Floats, Mask, Numbers, Sparse, among
from citewalk.corpus.text.inverted import Inverted

FEW_POSTINGS = 3000
"""Up to this many, it is quickest to score every match."""
POSTINGS_A_LOOKUP = 4
"""What it costs to look up one term for one of the best, in postings read."""


class Matches:
    """The scores of `Inverted.bm25`, among the documents below `end` that are not withheld."""

    def __init__(
        self,
        index: Inverted,
        terms: Sparse,
        k1: float,
        b: float,
        budget: Budget | None = None,
        prefix: tuple[int, Numbers] | None = None,
    ) -> None:
        self._index, self._terms, self._budget = index, terms, budget
        self._weighted = terms.scaled(index.idf(terms.numbers))
        self._bm25 = index.lengths, k1, b
        self._end, self._withheld = prefix or (len(index.lengths), NONE)
        self._postings = int(index.frequencies(terms.numbers).sum())
        self._known, self._is_whole = Sparse.zeros(NONE), False

    def every(self) -> Sparse:
        """Every match, whatever the budget."""
        if not self._is_whole:
            index = self._index
            index = index.up_to(self._end) if self._end < len(index.lengths) else index
            self._known = self._in_view(Sparse(*index.postings.bm25(self._weighted, *self._bm25)))
            self._is_whole = True
        return self._known

    def leading(self, count: int, keep: Callable[[Sparse], Sparse] | None = None) -> Sparse:
        """The matches down to some score, in any order, and so many that `keep` leaves `count`.

        There are fewer only if no more match, or the budget was reached.
        """
        depth = count + len(self._withheld) + (count // 4 if keep else 0)
        while not (self._is_whole or self._is_quicker_whole(depth)):
            found = self._best(depth)
            self._known = self._in_view(found)
            kept = len((keep(self._known) if keep else self._known).numbers)
            if kept >= count or len(found.numbers) < depth:
                return self._known
            depth = 2 * len(found.numbers) * count // (kept + 1) + depth
        return self.every()

    def leading_among(self, count: int, only: Mask, share: float) -> Sparse:
        """At least the best `count` that `only` marks, less any not above a share of the best."""
        depth = count + len(self._withheld)
        if self._is_whole or self._is_quicker_whole(depth):
            found = self.every()
            found = found.where(found.values > share * found.values.max(initial=0))
            return found.where(only[found.numbers])
        found = self._in_view(self._best(depth, only))
        # The best of all matters only if it is high enough to rule one of these out.
        high = found.values.min(initial=np.inf) / share * (1 - 1e-9) if share else np.inf
        leaders = self._in_view(self._best(1 + len(self._withheld), least=high))
        return found.where(found.values > share * leaders.values.max(initial=0))

    def including(self, documents: Numbers) -> Sparse:
        """The last leading matches, with any among these documents, which must be in view."""
        if not self._is_whole and len(documents):
            new = _distinct(documents[~among(documents, self._known.numbers)])
            found = Sparse(new, self._index.postings.bm25_of(self._weighted, self._bm25, new))
            self._known = self._known.joined(found.where(found.values > 0))
        return self._known

    def at(self, documents: Numbers) -> Floats:
        return self.including(documents).at(documents)

    def _best(self, count: int, only: Mask | None = None, least: float = 0) -> Sparse:
        postings, asked = self._index.postings, (self._weighted, self._bm25)
        return Sparse(*postings.best(*asked, count, least, self._end, only, self._budget))

    def _is_quicker_whole(self, depth: int) -> bool:
        lookups = depth * len(self._terms.numbers)
        is_affordable = not self._budget or self._postings <= limits.ENTRIES_A_STEP
        return is_affordable and self._postings <= max(FEW_POSTINGS, POSTINGS_A_LOOKUP * lookups)

    def _in_view(self, found: Sparse) -> Sparse:
        return found.where(~among(found.numbers, self._withheld)) if len(self._withheld) else found


def _distinct(documents: Numbers) -> Numbers:
    """Like `np.unique`, which hashes and so is slower for few numbers."""
    rising = np.sort(documents)
    return np.concatenate([rising[:1], rising[1:][rising[1:] != rising[:-1]]])
