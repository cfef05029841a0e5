"""logAVK (Jia and Saule, section 5.2.2): walks among authors, venues and keywords alone.

The paper builds its venue graph "in the same way" as the others. But a paper has one venue, so
here venues are linked by the authors that they share.

Its graphs are too dense for forward push. So a large view is walked by sampling, and only the
papers of the leading authors are scored: authors' ranks vary the most, by far.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta

from citewalk import _native
from citewalk.corpus.arrays import Floats, Numbers, Sparse, numbers
from citewalk.corpus.snapshot import ENTITY_KINDS, EntityKind
from citewalk.corpus.view import View
from citewalk.methods.base import MOST_DAMPING, Method, Params, spread
from citewalk.methods.query import Query

APPROXIMATE_TOLERANCE = 1e-5
MOST_PAPERS_SOLVED = 100_000
SAMPLES = {"authors": 30_000, "venues": 2_000, "keywords": 8_000}
LEAST_LEADERS, LEADERS_A_RESULT = 1_000, 10


class LogAvkParams(Params, frozen=True, kw_only=True):
    damping: Annotated[
        float, Meta(ge=0.01, le=MOST_DAMPING, description="The share of rank that follows links.")
    ] = 0.85
    floor: Annotated[
        float, Meta(ge=1e-12, le=1e-3, description="The least rank that a paper takes in a walk.")
    ] = 1e-12


def score(view: View, query: Query, params: LogAvkParams) -> Sparse:
    if not query.exact and view.end > MOST_PAPERS_SOLVED:
        return _sampled(view, query, params)
    means = [_mean_ranks(view, query, kind, params.damping) for kind in ENTITY_KINDS]
    return _combined(np.arange(view.end, dtype=np.uint32), means, params.floor)


def _combined(papers: Numbers, means: list[Floats], floor: float) -> Sparse:
    scores = Sparse(papers, np.log(np.maximum(means, floor)).sum(axis=0))
    return scores.where(np.max(means, axis=0) > floor)


def _restart(view: View, query: Query, kind: EntityKind) -> Sparse:
    """Each distinct entity counts once, with the mean weight of the seeds that have it."""
    of_paper = view.entities(kind).of_paper
    counts = spread(Sparse.ones(query.seeds.numbers), of_paper)
    weights = spread(query.seeds, of_paper).scaled(1 / counts.values)
    return weights.scaled(1 / (weights.values.sum() or 1))


def _mean_ranks(view: View, query: Query, kind: EntityKind, damping: float) -> Floats:
    of_paper = view.entities(kind).of_paper
    groups = view.entities("authors").papers.reach(of_paper) if kind == "venues" else of_paper
    tolerance = None if query.exact else APPROXIMATE_TOLERANCE
    restart = _restart(view, query, kind)
    return of_paper.row_means(
        _native.shared_group_walk(groups, damping, restart, tolerance, query.deadline)
    )


def _sampled(view: View, query: Query, params: LogAvkParams) -> Sparse:
    ranks = {kind: _sampled_ranks(view, query, kind, params.damping) for kind in ENTITY_KINDS}
    # Where the seeds have no authors, the next kind with the finest grain proposes.
    kinds: tuple[EntityKind, ...] = ("authors", "keywords", "venues")
    proposer = max(kinds, key=lambda kind: len(ranks[kind].numbers) > 0)
    count = max(LEAST_LEADERS, LEADERS_A_RESULT * query.depth)
    leaders = Sparse(*_native.top(ranks[proposer], count, numbers([])))
    # This bound is part of the approximation, so reaching it gives no notice.
    of_leaders = view.with_budget(_native.Budget(100 * count)).entities(proposer).papers
    papers = np.sort(spread(leaders, of_leaders).numbers)
    means = []
    for kind in ENTITY_KINDS:
        of_paper = view.entities(kind).of_paper
        means.append(of_paper.gather(papers, ranks[kind])[0] / of_paper.degrees(papers).clip(min=1))
    return _combined(papers, means, params.floor)


def _sampled_ranks(view: View, query: Query, kind: EntityKind, damping: float) -> Sparse:
    entities = view.entities(kind)
    there, back = (
        (view.author_venues("of_venue"), view.author_venues("of_author"))
        if kind == "venues"
        else ((entities.papers, None), (entities.of_paper, None))
    )
    restart = _restart(view, query, kind)
    return Sparse(
        *_native.sampled_group_walk(there, back, damping, restart, SAMPLES[kind], query.deadline)
    )


METHOD = Method(
    "logavk",
    "metadata",
    "Closeness among authors, venues and keywords, with no use of citations.",
    LogAvkParams,
    score,
    uses_depth=True,
)
