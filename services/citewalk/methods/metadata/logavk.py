"""logAVK (Jia and Saule, section 5.2.2): walks among authors, venues and keywords alone.

The paper builds its venue graph "in the same way" as the others. But a paper has one venue, so
here venues are linked by the authors that they share.

Every paper takes a logarithm of each walk, so the smallest ranks matter as much as the largest,
and forward push would not do. This is the one method whose cost always follows the view.
"""

from typing import Annotated

import numpy as np
from msgspec import Meta

from citewalk import _native
from citewalk.corpus.arrays import Floats, Sparse
from citewalk.corpus.snapshot import ENTITY_KINDS, EntityKind
from citewalk.corpus.view import View
from citewalk.methods.base import MOST_DAMPING, Method, Params, Query, spread

APPROXIMATE_TOLERANCE = 1e-5


class LogAvkParams(Params, frozen=True, kw_only=True):
    damping: Annotated[
        float, Meta(ge=0.01, le=MOST_DAMPING, description="The share of rank that follows links.")
    ] = 0.85
    floor: Annotated[
        float, Meta(ge=1e-12, le=1e-3, description="The least rank that a paper takes in a walk.")
    ] = 1e-12


def score(view: View, query: Query, params: LogAvkParams) -> Sparse:
    total, reached = np.zeros(view.end), np.zeros(view.end, bool)
    for kind in ENTITY_KINDS:
        means = _mean_ranks(view, query, kind, params.damping)
        reached |= means > params.floor
        total += np.log(np.maximum(means, params.floor))
    return Sparse(np.flatnonzero(reached).astype(np.uint32), total[reached])


def _mean_ranks(view: View, query: Query, kind: EntityKind, damping: float) -> Floats:
    of_paper = view.entities(kind).of_paper
    groups = view.entities("authors").papers.reach(of_paper) if kind == "venues" else of_paper
    # Each distinct entity counts once, with the mean weight of the seeds that have it.
    counts = spread(Sparse.ones(query.seeds.numbers), of_paper)
    weights = spread(query.seeds, of_paper).scaled(1 / counts.values)
    restart = weights.scaled(1 / (weights.values.sum() or 1))
    tolerance = None if query.exact else APPROXIMATE_TOLERANCE
    ranks = _native.shared_group_walk(groups, damping, restart, tolerance, query.deadline)
    return of_paper.row_means(ranks)


METHOD = Method(
    "logavk",
    "metadata",
    "Closeness among authors, venues and keywords, with no use of citations.",
    LogAvkParams,
    score,
)
