"""Collaborative filtering (McNee et al., 2002), with citing papers as the users."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import Method, Params, spread
from citewalk.methods.query import Query

# Equal cosines such as 1/sqrt(2) and 3/sqrt(18) can differ in their last bits.
_TIE = 1 - 1e-12


class CfParams(Params, frozen=True, kw_only=True):
    neighbours: Annotated[
        int, Meta(ge=1, le=100_000, description="How many similar papers vote, plus ties.")
    ] = 50


def similar_citers(view: View, seeds: Sparse) -> Sparse:
    """The cosine between each paper's references and the seeds."""
    overlap = spread(seeds, view.citers)
    lengths = view.references.degrees(overlap.numbers).clip(min=1)
    return overlap.scaled(1 / np.sqrt(lengths * float(seeds.values @ seeds.values)))


def score(view: View, query: Query, params: CfParams) -> Sparse:
    similar = similar_citers(view, query.seeds)
    if len(similar.numbers) > params.neighbours:
        last = np.partition(similar.values, -params.neighbours)[-params.neighbours]
        similar = similar.where(similar.values >= last * _TIE)
    return spread(similar, view.references)


METHOD = Method(
    "cf",
    "neighbourhood",
    "What is cited by the papers whose references most resemble the seeds.",
    CfParams,
    score,
)
