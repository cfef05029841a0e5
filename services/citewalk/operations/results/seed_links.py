"""Which seeds each paper of a list is tied to, the most telling first."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from citewalk.corpus.arrays import Numbers, Sparse, among
from citewalk.corpus.view import View

MOST_CITERS_READ = 60
MOST_SEEDS_A_REFERENCE = 20

_Places = NDArray[np.integer]


class SeedLinks:
    """Each method gives a list for each paper, of places among the seeds.

    A tie counts for less the more of them a seed has, since everybody cites a classic and a
    review cites everything.
    """

    def __init__(self, view: View, papers: Numbers, seeds: Numbers) -> None:
        self._view, self._papers, self._seeds = view, papers, seeds
        self._citers = view.citers.degrees(seeds)
        self._references = view.references.degrees(seeds)

    def cited(self) -> list[list[int]]:
        return self._ranked(*self._view.references.meeting(self._papers, self._seeds), self._citers)

    def citing(self) -> list[list[int]]:
        seeds, papers = self._view.references.meeting(self._seeds, self._papers)
        return self._ranked(papers, seeds, self._references)

    def cocited(self) -> list[list[int]]:
        """The seeds that it is cited with, in the newest papers that cite it with any."""
        view, seeds = self._view, self._seeds
        papers, citers = view.citers.entries(self._papers)
        wanted = among(citers, view.citers.spread(Sparse.ones(seeds))[0]) & ~among(citers, seeds)
        papers, citers = papers[wanted], citers[wanted]
        newest = (
            np.searchsorted(papers, papers, "right") - np.arange(len(papers)) <= MOST_CITERS_READ
        )
        rows, found = view.references.meeting(citers[newest], seeds)
        return self._ranked(papers[newest][rows], found, self._citers)

    def coupled(self) -> list[list[int]]:
        """The seeds that it shares references with, in the corpus or not."""
        view, papers, seeds = self._view, [], []
        for references in [view.references, *([view.outside.of_paper] if view.outside else [])]:
            places, own = references.entries(self._papers)
            holders, theirs = references.entries(self._seeds)
            order = np.argsort(theirs, kind="stable")
            first, end = (np.searchsorted(theirs[order], own, side) for side in ("left", "right"))
            counts = np.minimum(end - first, MOST_SEEDS_A_REFERENCE)
            steps = np.arange(counts.sum()) - (counts.cumsum() - counts).repeat(counts)
            papers.append(places.repeat(counts))
            seeds.append(holders[order[first.repeat(counts) + steps]])
        return self._ranked(np.concatenate(papers), np.concatenate(seeds), self._references)

    def _ranked(self, papers: _Places, seeds: _Places, degrees: Numbers) -> list[list[int]]:
        pairs, counts = np.unique(papers.astype(int) * len(self._seeds) + seeds, return_counts=True)
        papers, seeds = np.divmod(pairs, len(self._seeds))
        ranked = seeds[np.lexsort((-counts / np.sqrt(degrees[seeds] + 1), papers))].tolist()
        bounds = np.searchsorted(papers, np.arange(len(self._papers) + 1)).tolist()
        return [ranked[start:end] for start, end in pairwise(bounds)]
