"""Reorders the top of a ranking: for diversity, by citation count, or away from some papers."""

from dataclasses import dataclass

import numpy as np

from citewalk import _native
from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import spread
from citewalk.methods.query import Query
from citewalk.methods.text_vectors import TextVectors

LEAST_POOL = 100
MOST_COMPARED = 200


@dataclass(frozen=True)
class Reranker:
    """Picks the final list from a pool of the best papers. By default it keeps their order."""

    diversity: float = 0
    novelty: float = 0
    """Above zero it favours the less cited, and below zero the more."""

    def _changes_order(self, query: Query) -> bool:
        return bool(self.diversity or self.novelty or len(query.avoid))

    def pool_size(self, query: Query, k: int) -> int:
        return max(LEAST_POOL, 2 * k) if self._changes_order(query) else k

    def choose(self, view: View, query: Query, scores: Sparse, k: int) -> Sparse:
        """The best k other than seeds. They keep their method's scores, even if out of order."""
        seeds = query.seeds.numbers
        pool = Sparse(*_native.top(scores, self.pool_size(query, k), seeds))
        if not self._changes_order(query) or not len(pool.numbers):
            return pool
        relevance = _relevance(pool.values)
        popularity = np.log1p(view.citers.degrees(pool.numbers))
        relevance -= 1.5 * self.novelty * popularity / (popularity[:LEAST_POOL].max() or 1)
        if len(query.avoid):
            relevance -= _penalty(view, pool.numbers, query.avoid, seeds)
        order = np.argsort(-relevance, kind="stable")[:k]
        if self.diversity:
            order = _diversified(
                relevance, self.diversity * 3 * similarity(view, pool.numbers, pool.numbers), k
            )
        return Sparse(pool.numbers[order], pool.values[order])


def _relevance(scores: Floats) -> Floats:
    """Scores on a common scale: one for the first paper and zero for the hundredth.

    Half is by rank. The other half is by score, so that a clear leader is hard to displace.
    """
    by_rank = 1 - np.log(np.arange(len(scores)) + 1) / np.log(LEAST_POOL)
    last = scores[:LEAST_POOL][-1]
    relevance: Floats = (by_rank + (scores - last) / (scores[0] - last or 1)) / 2
    return relevance


def similarity(view: View, papers: Numbers, others: Numbers) -> Floats:
    """The mean of three cosines: of words, of authors and of citation links."""
    index, authors = view.snapshot.text, view.entities("authors")
    total: Floats = TextVectors(index, papers).cosines(TextVectors(index, others)).astype(float)
    for there, back in ((authors.of_paper, authors.papers), (view.links, view.links)):
        between = Sparse.ones(spread(Sparse.ones(others), there).numbers)
        shared = back.together(between, papers, others).reshape(total.shape)
        total += shared / np.sqrt(
            np.outer(there.degrees(papers), there.degrees(others) * 1.0).clip(min=1)
        )
    return total / 3


def _penalty(view: View, papers: Numbers, avoid: Numbers, seeds: Numbers) -> Floats:
    """From 0 to 1: high for a paper like an unwanted one, unless it is as like a seed."""
    unwanted = similarity(view, papers, avoid[-MOST_COMPARED:]).max(axis=1)
    wanted = similarity(view, papers, seeds[-MOST_COMPARED:]).max(axis=1, initial=0)
    penalty = unwanted**2 / (unwanted + wanted + 1e-9)
    scaled: Floats = penalty / max(penalty.max(), 0.05)
    return scaled


def _diversified(relevance: Floats, overlap: Floats, k: int) -> np.ndarray:
    """Maximal marginal relevance (Carbonell and Goldstein, 1998)."""
    order: list[int] = []
    left, penalty = relevance.copy(), np.zeros(len(relevance))
    while len(order) < min(k, len(relevance)):
        order.append(int(np.argmax(left - penalty)))
        left[order[-1]] = -np.inf
        penalty = np.maximum(penalty, overlap[order[-1]])
    return np.array(order)
