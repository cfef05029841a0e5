"""The topics that seeds span, by repeated spectral bisection (Shi and Malik, 2000).

A cut is judged by the mean similarity across it, over the geometric mean of that within each
side. Unlike the normalised cut, this lets a small topic leave a large one. The sides must
also be little more alike than random papers: in a broad corpus, one paper's references often pass
the first test.
"""

from collections.abc import Callable
from functools import cache

import numpy as np
from numpy.typing import NDArray

from citewalk.core import limits
from citewalk.corpus.arrays import Floats, Numbers, Sparse, evenly_spaced, numbers
from citewalk.corpus.view import View
from citewalk.methods.text_vectors import TextVectors
from citewalk.operations.results.group_names import keywords_of_groups
from citewalk.operations.results.similarity import similarities

MOST_COMPARED = 300
MOST_NAMED_FROM = 60
MOST_LINKS = 20_000
WORDS_BY_CHANCE = 0.03
"""About the cosine of two unrelated abstracts."""
LEAST_SEEDS, FEW_SEEDS = 3, 5
MOST_ACROSS, MOST_ACROSS_FEW = 0.14, 0.07
LEAST_WITHIN, LEAST_WITHIN_FEW = 0.01, 0.12
"""A few strays are common in one paper's references, so fewer than FEW_SEEDS need a clearer cut."""
RANDOM_PAPERS, TIMES_RANDOM = 100, 2
CLOSE_SEEDS, CLOSE_WITHIN, TIMES_RANDOM_CLOSE = 8, 0.06, 4
"""Two sides this large and this close-knit may be more alike, as topics of one field are."""
PRIOR_ACROSS = 0.3
"""Added to the sum across a cut, since a few pairs may have nothing in common by luck."""

Places = NDArray[np.intp]


def topics_among(view: View, seeds: Numbers) -> list[Numbers]:
    """The seeds of each topic in rising order, the largest topic first. Nothing if there is one."""
    _, firsts, work_of = np.unique(
        view.snapshot.works[seeds], return_index=True, return_inverse=True
    )
    if len(firsts) < 2 * LEAST_SEEDS:
        return []
    works = seeds[firsts]
    compared = evenly_spaced(works, MOST_COMPARED)
    at_random = cache(lambda: _mean_at_random(view))
    parts = [compared[it] for it in _parts(_between(view, compared), at_random)]
    if len(parts) < 2:
        return []
    labels = _nearest(view, works, parts) if len(compared) < len(works) else np.full(len(works), -1)
    for label, part in enumerate(parts):
        labels[np.isin(works, part)] = label
    topics = [seeds[labels[work_of] == label] for label in range(len(parts))]
    return sorted(topics, key=lambda it: (-len(it), it[0]))


def topic_names(view: View, topics: list[Numbers]) -> list[str]:
    keywords = keywords_of_groups(view, [evenly_spaced(it, MOST_NAMED_FROM) for it in topics])
    return [", ".join(it) or f"Topic {place}" for place, it in enumerate(keywords, 1)]


def _between(view: View, papers: Numbers) -> Floats:
    similarity = similarities(view, papers, MOST_LINKS, WORDS_BY_CHANCE)
    np.fill_diagonal(similarity, 0)
    return similarity


def _mean_at_random(view: View) -> float:
    papers = numbers({place * view.end // RANDOM_PAPERS: 0 for place in range(RANDOM_PAPERS)})
    papers = papers[view.has(papers)]
    return float(_between(view, papers).sum()) / max(len(papers) * (len(papers) - 1), 1)


def _parts(similarity: Floats, at_random: Callable[[], float]) -> list[Places]:
    """Cuts the largest part that can be cut, until none can. A paper like no other is left out."""
    whole: list[Places] = []
    uncut = [np.flatnonzero(similarity.any(axis=1))]
    while uncut and len(whole) + len(uncut) < limits.TOPICS:
        part = uncut.pop()
        if sides := _bisect(similarity[np.ix_(part, part)], at_random):
            uncut = sorted([*uncut, *(part[it] for it in sides)], key=len)
        else:
            whole.append(part)
    return whole + uncut


def _bisect(similarity: Floats, at_random: Callable[[], float]) -> list[Places]:
    """The two sides of the best cut along the leading eigenvectors, if it is good enough."""
    count = len(similarity)
    if count < 2 * LEAST_SEEDS or not similarity.any():
        return []
    # A faint link between every pair keeps strays from taking the leading eigenvectors.
    linked = similarity + similarity.mean() / 10
    scale = linked.sum(axis=1) ** -0.5
    vectors = np.linalg.eigh(linked * np.outer(scale, scale))[1]
    left = np.arange(LEAST_SEEDS, count - LEAST_SEEDS + 1)
    right = count - left
    best, sides = np.inf, []
    for vector in vectors.T[-3:-1]:
        order = np.argsort(vector * scale, kind="stable")
        sums = similarity[np.ix_(order, order)].cumsum(axis=0).cumsum(axis=1)
        inside = sums[left - 1, left - 1]
        across = sums[left - 1, -1] - inside
        sizes = np.array([left, right])
        within = np.array([inside, sums[-1, -1] - inside - 2 * across]) / (sizes * (sizes - 1))
        ratios = across / (left * right) / np.sqrt(within.prod(axis=0).clip(min=1e-12))
        is_few = sizes < FEW_SEEDS
        is_good = (within >= np.where(is_few, LEAST_WITHIN_FEW, LEAST_WITHIN)).all(axis=0) & (
            ratios < np.where(is_few.any(axis=0), MOST_ACROSS_FEW, MOST_ACROSS)
        )
        if is_good.any():
            are_close = ((sizes >= CLOSE_SEEDS) & (within >= CLOSE_WITHIN)).all(axis=0)
            times = np.where(are_close, TIMES_RANDOM_CLOSE, TIMES_RANDOM)
            is_good &= (across + PRIOR_ACROSS) / (left * right) < times * at_random()
        ratios[~is_good] = np.inf
        if ratios.min() < best:
            best, sides = ratios.min(), np.split(order, [left[ratios.argmin()]])
    return sides


def _nearest(view: View, papers: Numbers, parts: list[Numbers]) -> Places:
    """The part that each paper is most like by its words and citations, or -1."""
    texts, closeness = TextVectors(view.snapshot.text, papers), []
    for part in parts:
        ends = view.references.meeting(papers, part)[0], view.references.meeting(part, papers)[1]
        links = np.bincount(np.concatenate(ends), minlength=len(papers)) / len(part)
        closeness.append(texts.dot(texts.centroid(Sparse.ones(part).at(papers))) + links)
    return np.where(np.max(closeness, axis=0) > 0, np.argmax(closeness, axis=0), -1)
