"""PaperRank (Gori and Pucci, 2006) and its local form LocRank (Jia and Saule, section 7.4)."""

from functools import partial
from typing import Annotated

from msgspec import Meta

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import MOST_DAMPING, Method, Query
from citewalk.methods.walk.walker import WalkParams, walk


class PaperRankParams(WalkParams, frozen=True, kw_only=True):
    damping: Annotated[
        float, Meta(ge=0.01, le=MOST_DAMPING, description="The share of rank that follows links.")
    ] = 0.85


def score(view: View, query: Query, params: PaperRankParams, *, local: bool) -> Sparse:
    return walk(view, query, params, link_share=params.damping, local=local)


METHODS = [
    Method(
        "paperrank",
        "walk",
        "A walk along citations, in either direction, that restarts at the seeds.",
        PaperRankParams,
        partial(score, local=False),
        uses_depth=True,
    ),
    Method(
        "locrank",
        "walk",
        "paperrank among the seeds and their neighbours only.",
        PaperRankParams,
        partial(score, local=True),
        uses_depth=True,
    ),
]
