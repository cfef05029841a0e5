"""All the queries' outcomes as arrays, and each measure for each query."""

from collections.abc import Mapping, Sequence

import numpy as np

from citewalk.corpus.arrays import Floats
from citewalk.evaluation.measures import Answers
from citewalk.evaluation.seeds.relevance import CUTOFFS, KINDS
from citewalk.evaluation.seeds.slices import (
    ALL,
    DELTA_GROUPS,
    EACH_DELTA,
    LOW_DELTA,
    RELEVANCE_SLICES,
    Slice,
)
from citewalk.evaluation.seeds.trial import Facts, Outcome, Relevance


class Results:
    """Every method's outcomes, in the plan's order so that no figure depends on the shards."""

    def __init__(self, facts: Sequence[Facts], outcomes: Mapping[str, Sequence[Outcome]]) -> None:
        if any(len(rows) != len(facts) for rows in outcomes.values()):
            raise ValueError("Every method must have answered every query")
        self.facts, self.outcomes = facts, outcomes
        self.methods = list(outcomes)
        self.hidden = [paper for query in facts for paper in query.hidden]
        self.proj_degrees = np.array([paper.proj_degree for paper in self.hidden])
        self.delta_groups = np.minimum([paper.delta for paper in self.hidden], DELTA_GROUPS - 1)
        self._query = np.repeat(np.arange(len(facts)), [len(query.hidden) for query in facts])
        self._ranks = {
            method: np.concatenate([row.ranks for row in rows]) for method, rows in outcomes.items()
        }
        self._ahead = {
            method: np.concatenate([row.ahead for row in rows]) for method, rows in outcomes.items()
        }
        bounds = _relevance_measures([query.best_relevance for query in facts], " upper bound")
        self.measures = {method: self._measures(method) | bounds for method in self.methods}

    def answers(self, method: str, part: Slice = ALL) -> Answers:
        ranks = self._ranks[method]
        if part != ALL:
            ranks = self._ahead[method][:, part.least : part.most + 1].sum(axis=1) + 1
        everywhere = Answers(len(self.facts), self._query, np.where(ranks > 0, ranks, np.inf))
        return everywhere.only(part.holds(self.delta_groups))

    def seconds(self, method: str) -> Floats:
        return np.array([row.seconds for row in self.outcomes[method]])

    def _measures(self, method: str) -> dict[str, Floats]:
        answers = self.answers(method)
        measures = answers.standard_measures()
        for part in dict.fromkeys(EACH_DELTA + LOW_DELTA):
            within = self.answers(method, part)
            measures |= {f"recall@{k}{part.suffix}": within.recall(k) for k in (10, 20, 50)}
        measures |= answers.recall_by_popularity(np.array([it.citations for it in self.hidden]))
        return measures | _relevance_measures([row.relevance for row in self.outcomes[method]])


def _relevance_measures(rows: list[Relevance], ending: str = "") -> dict[str, Floats]:
    values = np.array(rows)
    return {
        f"relevance-{kind}@{k}{part.suffix}{ending}": values[:, in_part, of_kind, at_k]
        for in_part, part in enumerate(RELEVANCE_SLICES)
        for of_kind, kind in enumerate(KINDS)
        for at_k, k in enumerate(CUTOFFS)
    }
