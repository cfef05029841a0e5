"""Runs one query, and keeps what every table and figure can be derived from."""

import time
from dataclasses import replace

import numpy as np
from msgspec import Struct, structs
from numpy.typing import NDArray

from citewalk import _native
from citewalk.corpus.arrays import Numbers, Sparse, among
from citewalk.corpus.snapshot import ENTITY_KINDS, Snapshot
from citewalk.evaluation.measures import LIST_LENGTH, typical
from citewalk.evaluation.seeds.queries import Trial
from citewalk.evaluation.seeds.relevance import at_cutoffs, future_relevance
from citewalk.evaluation.seeds.slices import ALL, DELTA_GROUPS, RELEVANCE_SLICES
from citewalk.methods.base import spread
from citewalk.methods.registry import Choice
from citewalk.operations.ranking.rank import ListOptions, Ranker, Ranking

FEW_SCORES = 10_000

Relevance = list[list[list[float]]]
"""By slice, kind and cutoff."""


class HiddenPaper(Struct, frozen=True):
    id: str
    delta: int
    proj_degree: int
    citations: int
    shares: list[str]
    """Of authors, venues and keywords, those of which it has one in common with a seed."""


class Facts(Struct, frozen=True):
    """The facts about a query that do not depend on the method."""

    query: str
    seeds: list[str]
    hidden: list[HiddenPaper]
    best_relevance: Relevance


class Outcome(Struct, frozen=True):
    """One method's result for one query."""

    method: str
    top: list[str]
    ranks: list[int]
    """Of each hidden paper, or 0 if it has no score."""
    ahead: list[list[int]]
    """For each hidden paper, the papers of each delta group that outrank it, or -1s."""
    relevance: Relevance
    median_citations: float | None
    seconds: float


class TrialRunner:
    def __init__(self, snapshot: Snapshot, trial: Trial) -> None:
        self._label = trial.label
        self._view, self._query, self._excluded, self._hidden = trial.posed(snapshot)
        self._seeds = self._query.seeds.numbers
        self._deltas = spread(Sparse.ones(self._seeds), self._view.links)
        self._relevance = future_relevance(self._view, self._seeds)

    def facts(self) -> Facts:
        view, hidden, seeds = self._view, self._hidden, Sparse.ones(self._seeds)
        deltas = self._deltas.at(hidden)
        among_hidden = spread(Sparse.ones(hidden), view.links).at(hidden)
        shares: list[list[str]] = [[] for _ in hidden]
        for kind in ENTITY_KINDS:
            of_paper = view.entities(kind).of_paper
            positions, entities = of_paper.entries(hidden)
            for position in np.unique(positions[spread(seeds, of_paper).at(entities) > 0]):
                shares[position].append(kind)
        columns = zip(
            view.snapshot.ids.take(hidden),
            deltas.astype(int).tolist(),
            (deltas + among_hidden).astype(int).tolist(),
            view.citers.degrees(hidden).tolist(),
            shares,
            strict=True,
        )
        groups = self._groups(self._relevance[0].numbers)
        best = [
            [at_cutoffs(np.sort(kind.values[part.holds(groups)])[::-1]) for kind in self._relevance]
            for part in RELEVANCE_SLICES
        ]
        seed_ids = view.snapshot.ids.take(self._seeds)
        return Facts(self._label, seed_ids, [HiddenPaper(*row) for row in columns], best)

    def ranker(self, exact: bool, deadline: _native.Deadline, k: int = LIST_LENGTH) -> Ranker:
        # Each method is timed with its own reading of the text.
        about = replace(self._query.about, cache={})
        query = replace(self._query, about=about, exact=exact, deadline=deadline)
        return Ranker(self._view, query, ListOptions(k, self._excluded))

    def outcome(
        self, choice: Choice, ranking: Ranking, exact: bool, deadline: _native.Deadline
    ) -> Outcome:
        """`seconds` is left for `outcomes` to fill in."""
        top = ranking.top.numbers
        scores, groups = self._candidates(ranking.allowed)
        ranks = (self._ahead(scores, groups).sum(axis=1) + 1).clip(min=0)
        if choice.method.uses_depth and not exact:
            # Slices reach past the seeds' neighbours, as a request with --max-links does.
            deeper = self.ranker(exact, deadline, LIST_LENGTH + len(self._deltas.numbers))
            scores, groups = self._candidates(deeper.rank(choice).allowed)

        relevance = []
        for part in RELEVANCE_SLICES:
            best = top
            if part != ALL:
                best, _ = _native.top(scores.where(part.holds(groups)), LIST_LENGTH, self._seeds)
            relevance.append([at_cutoffs(kind.at(best)) for kind in self._relevance])
        return Outcome(
            method=choice.name,
            top=self._view.snapshot.ids.take(top),
            ranks=ranks.tolist(),
            ahead=self._ahead(scores, groups).tolist(),
            relevance=relevance,
            median_citations=typical(self._view.citers.degrees(top[:10]).tolist()),
            seconds=0,
        )

    def _groups(self, papers: Numbers) -> NDArray[np.uint8]:
        return self._deltas.at(papers).clip(max=DELTA_GROUPS - 1).astype(np.uint8)

    def _candidates(self, scores: Sparse) -> tuple[Sparse, NDArray[np.uint8]]:
        if len(scores.numbers) > FEW_SCORES:
            scores = self._pruned(scores)
        scores = scores.where(~among(scores.numbers, self._seeds))
        return scores, self._groups(scores.numbers)

    def _pruned(self, scores: Sparse) -> Sparse:
        """Every paper that is linked to a seed, leads the others, or outranks a hidden one."""
        linked = self._deltas.numbers
        _, leading = _native.top(scores, LIST_LENGTH, np.concatenate([linked, self._seeds]))
        own = scores.at(np.concatenate([self._hidden, linked]))
        hidden, linked_scores = own[: len(self._hidden)], Sparse(linked, own[len(self._hidden) :])
        least = min(hidden[hidden != 0].min(initial=np.inf), leading.min(initial=np.inf))
        least -= 1e-8 * abs(least) if len(leading) else 0
        below = (linked_scores.values < least) & (linked_scores.values != 0)
        return scores.where(scores.values >= least).joined(linked_scores.where(below))

    def _ahead(self, scores: Sparse, groups: NDArray[np.uint8]) -> NDArray[np.int64]:
        counts = _native.count_ahead(scores, groups, DELTA_GROUPS, self._hidden)
        return counts.reshape(-1, DELTA_GROUPS)


def outcomes(
    runners: list[TrialRunner], choice: Choice, exact: bool, deadline: _native.Deadline
) -> list[Outcome]:
    """Run one method on some queries. Those solved together share their time evenly."""
    rankings = Ranker.rank_each([runner.ranker(exact, deadline) for runner in runners], choice)
    found, seconds = [], []
    for runner in runners:
        deadline.check()
        # The thread's own time, which other shards on the same cores do not inflate.
        start = time.thread_time()
        ranking = next(rankings)
        seconds.append(time.thread_time() - start)
        found.append(runner.outcome(choice, ranking, exact, deadline))
    if exact and choice.method.score_together:
        seconds = [sum(seconds) / len(seconds)] * len(seconds)
    return [structs.replace(it, seconds=taken) for it, taken in zip(found, seconds, strict=True)]
