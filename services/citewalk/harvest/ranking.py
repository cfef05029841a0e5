"""How close a work is to the seeds, and which missing works the close ones cite most."""

import heapq
import math
from collections import defaultdict
from collections.abc import Mapping
from itertools import islice

from citewalk.harvest.cache import Cache
from citewalk.harvest.works import Work

SEED_VOTE = 1.0
LEAST_VOTE = 1e-4
"""For the references of a work that cites no seed."""


class Ranking:
    def __init__(self, cache: Cache, seeds: Mapping[str, Work]) -> None:
        self._cache = cache
        # To share an obscure seed says more than to share a famous one.
        weights = {name: 1 / math.log(seed.citations + 3) for name, seed in seeds.items()}
        length = math.hypot(*weights.values())
        self._weights = {name: weight / length for name, weight in weights.items()}
        self._votes: defaultdict[str, float] = defaultdict(float)
        self._counted = 0

    def closeness(self, work: Work) -> float:
        """The squared cosine of its references and the seeds."""
        shared = sum(self._weights[name] for name in self._weights.keys() & work.references)
        return shared**2 / max(len(work.references), 5)

    def most_wanted(self, count: int) -> dict[str, float]:
        """Works that were never asked for, best first, with their votes."""
        works = self._cache.works
        for work in islice(works.values(), self._counted, None):
            self._votes.pop(work.id, None)
            vote = SEED_VOTE if work.id in self._weights else self.closeness(work) + LEAST_VOTE
            for name in work.references:
                if name not in works:
                    self._votes[name] += vote
        self._counted = len(works)
        unasked = (name for name in self._votes if not self._cache.was_looked_up(name))
        best = heapq.nlargest(count, unasked, key=self._votes.__getitem__)
        return {name: self._votes[name] for name in best}
