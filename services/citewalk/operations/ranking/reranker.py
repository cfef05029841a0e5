"""Reorders the top of any method's ranking: for variety, by fame, or away from some papers."""

from dataclasses import dataclass, field

import numpy as np

from citewalk import _native
from citewalk.corpus.arrays import Floats, Numbers, Sparse, numbers
from citewalk.corpus.view import View
from citewalk.methods.base import spread
from citewalk.methods.likeness import TextVectors

LEAST_POOL = 100
MOST_COMPARED = 200


@dataclass(frozen=True)
class Reranker:
    diversity: float = 0
    novelty: float = 0
    """Above zero it favours the less cited, and below zero the more."""
    unlike: Numbers = field(default_factory=lambda: numbers([]))

    @property
    def is_neutral(self) -> bool:
        return not (self.diversity or self.novelty or len(self.unlike))

    def pool_size(self, k: int) -> int:
        return k if self.is_neutral else max(LEAST_POOL, 2 * k)

    def choose(self, view: View, scores: Sparse, k: int, barred: Numbers, seeds: Numbers) -> Sparse:
        """The best k, which keep their method's scores even where their order changes."""
        pool = Sparse(*_native.top(scores, self.pool_size(k), barred))
        if self.is_neutral or not len(pool.numbers):
            return pool
        worth = _worth(pool.values)
        fame = np.log1p(view.citers.degrees(pool.numbers))
        worth -= 1.5 * self.novelty * fame / (fame[:LEAST_POOL].max() or 1)
        if len(self.unlike):
            worth -= _aversion(view, pool.numbers, self.unlike, seeds)
        order = np.argsort(-worth, kind="stable")[:k]
        if self.diversity:
            order = _varied(
                worth, self.diversity * 3 * likeness(view, pool.numbers, pool.numbers), k
            )
        return Sparse(pool.numbers[order], pool.values[order])


def _worth(scores: Floats) -> Floats:
    """One for the first and zero for the hundredth, whatever the method's scale.

    Half is by rank. The other half is by score, so that a clear leader is hard to displace.
    """
    by_rank = 1 - np.log(np.arange(len(scores)) + 1) / np.log(LEAST_POOL)
    last = scores[:LEAST_POOL][-1]
    worth: Floats = (by_rank + (scores - last) / (scores[0] - last or 1)) / 2
    return worth


def likeness(view: View, papers: Numbers, others: Numbers) -> Floats:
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


def _aversion(view: View, papers: Numbers, unlike: Numbers, seeds: Numbers) -> Floats:
    """From 0 to 1: high for a paper like an unwanted one, unless it is as like a seed."""
    unwanted = likeness(view, papers, unlike[-MOST_COMPARED:]).max(axis=1)
    wanted = likeness(view, papers, seeds[-MOST_COMPARED:]).max(axis=1, initial=0)
    aversion = unwanted**2 / (unwanted + wanted + 1e-9)
    scaled: Floats = aversion / max(aversion.max(), 0.05)
    return scaled


def _varied(worth: Floats, overlap: Floats, k: int) -> np.ndarray:
    """Maximal marginal relevance (Carbonell and Goldstein, 1998)."""
    order: list[int] = []
    left, penalty = worth.copy(), np.zeros(len(worth))
    while len(order) < min(k, len(worth)):
        order.append(int(np.argmax(left - penalty)))
        left[order[-1]] = -np.inf
        penalty = np.maximum(penalty, overlap[order[-1]])
    return np.array(order)
