"""How close a work is to the seeds, and which missing works the close ones cite most."""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import islice

from citewalk.ingest.harvest.cache import Cache
from citewalk.ingest.harvest.works import Work

SEED_VOTE = 1.0
LEAST_VOTE = 1e-4
"""For the references of the seeds' references. The harvest goes no further out."""


class Ranking:
    """Ranks the works that are cited but not yet fetched, by the votes of those at hand."""

    def __init__(self, cache: Cache, seeds: Mapping[str, Work]) -> None:
        self._cache = cache
        # To share an obscure seed says more than to share a famous one.
        weights = {name: 1 / math.log(seed.citations + 3) for name, seed in seeds.items()}
        length = math.hypot(*weights.values())
        self._weights = {name: weight / length for name, weight in weights.items()}
        self._votes: defaultdict[str, float] = defaultdict(float)
        self._cited_by_seeds = {name for seed in seeds.values() for name in seed.references}
        self._counted = 0

    def closeness(self, work: Work) -> float:
        """The squared cosine of its references and the seeds."""
        shared = sum(self._weights[name] for name in self._weights.keys() & work.references)
        return shared**2 / max(len(work.references), 5)

    def vote(self, work: Work) -> float:
        """How much it counts that this work cites another."""
        if work.id in self._weights:
            return SEED_VOTE
        return self.closeness(work) + LEAST_VOTE * (work.id in self._cited_by_seeds)

    def most_wanted(self, count: int) -> dict[str, float]:
        """Works that were never asked for, best first, with their votes."""
        works = self._cache.works
        for work in islice(works.values(), self._counted, None):
            self._votes.pop(work.id, None)
            vote = self.vote(work)
            for name in work.references if vote else ():
                if name not in works:
                    self._votes[name] += vote
        self._counted = len(works)
        unasked = (name for name in self._votes if name not in self._cache.dead_references.known)
        best = heapq.nlargest(count, unasked, key=self._votes.__getitem__)
        return {name: self._votes[name] for name in best}
