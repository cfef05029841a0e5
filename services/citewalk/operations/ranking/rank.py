"""The ranking step: score within the work limit, merge versions, filter and rerank.

`recommend`, `cite`, evaluation and training all come through here.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from citewalk import _native
from citewalk.core import limits
from citewalk.corpus.arrays import NONE, Numbers, Sparse
from citewalk.corpus.view import View
from citewalk.methods.query import LEAST_DEPTH, CandidateFilter, Query
from citewalk.methods.registry import Choice
from citewalk.operations.ranking.filters import Filter, one_for_each_work
from citewalk.operations.ranking.lenses import PLAIN, Lens
from citewalk.operations.ranking.reranker import Reranker


@dataclass(frozen=True)
class ListOptions:
    """How long a list is, what it may hold, and how it is reordered."""

    k: int
    excluded: Numbers = field(default_factory=lambda: NONE)
    """Papers to leave out in all their versions, besides the seeds and those to avoid."""
    min_year: int | None = None
    max_year: int | None = None
    lens: Lens = PLAIN
    reranker: Reranker = field(default_factory=Reranker)
    top_only: bool = False
    """Whether nothing is read far below the list, as an evaluation's ranks are."""


@dataclass(frozen=True)
class Ranking:
    top: Sparse
    """The list, best first."""
    allowed: Sparse
    """The score of each work that passes the filters. It may include the seeds."""
    scores: Sparse
    """What the method gave."""
    cut_short: bool
    """Whether the work limit was reached."""


class Ranker:
    """Ranks papers for one query. It counts the work done, so each list needs its own."""

    def __init__(self, view: View, query: Query, options: ListOptions) -> None:
        seeds = query.seeds.numbers
        unwanted = np.concatenate([options.excluded, query.avoid])
        barred = view.with_versions(np.concatenate([seeds, unwanted])) if len(unwanted) else seeds
        self._view, self._seeds, self._options = view, seeds, options
        self._filter = Filter(view, barred, options.min_year, options.max_year)
        self._is_filtered = bool(
            len(barred) > len(seeds)
            or options.min_year
            or options.max_year
            or options.lens != PLAIN
        )
        self._count = max(options.reranker.pool_size(query, options.k), LEAST_DEPTH)
        needs_more = self._is_filtered or self._count > LEAST_DEPTH
        candidates = CandidateFilter(self.allowed, self._count) if needs_more else None
        # Only scoring has a work limit. Filters and reasons state facts, so they read everything.
        self._budget = _native.Budget(limits.ENTRIES_A_STEP)
        scored = options.lens.for_scoring(view)
        depth = self._count + len(seeds)
        # The recent lens may lift any paper to the top.
        is_shallow = options.top_only and not (query.exact or options.lens.recent)
        listed = CandidateFilter(self._works, depth) if is_shallow else None
        self.inputs = (
            scored if query.exact else scored.with_budget(self._budget),
            replace(query, depth=depth, candidates=candidates, listed=listed),
        )
        """What a method is given."""

    def rank(self, choice: Choice) -> Ranking:
        return self._finish(choice, choice.score(*self.inputs))

    def allowed(self, scores: Sparse) -> Sparse:
        """Those that pass the filters. Seeds may stay."""
        if not self._is_filtered:
            return scores
        return self._options.lens.keep(self._view, self._seeds, self._filter.allowed(scores))

    def _works(self, scores: Sparse) -> Sparse:
        return self.allowed(one_for_each_work(self._view, scores))

    def _finish(self, choice: Choice, scores: Sparse) -> Ranking:
        limited, query = self.inputs
        if self._is_filtered and choice.method.uses_depth and not query.exact:
            # Only a first ranking shows how far down the filters push the end of the list.
            depth = _rank_of_last(scores, self.allowed(scores), self._count)
            if depth > query.depth + self._count // 4:
                scores = choice.score(limited, replace(query, depth=depth))
        allowed = self._options.lens.adjusted(self._view, self._works(scores))
        top = self._options.reranker.choose(self._view, query, allowed, self._options.k)
        return Ranking(top, allowed, scores, self._budget.was_reached)

    @staticmethod
    def rank_each(rankers: Sequence["Ranker"], choice: Choice) -> Iterator[Ranking]:
        """What `rank` gives each, lazily. Some methods score several queries faster together."""
        scored = choice.score_each([ranker.inputs for ranker in rankers])
        return (it._finish(choice, scores) for it, scores in zip(rankers, scored, strict=True))


def _rank_of_last(scores: Sparse, kept: Sparse, count: int) -> int:
    best = _native.top(kept, count, NONE)[1]
    return len(scores.values) if len(best) < count else int((scores.values >= best[-1]).sum())
