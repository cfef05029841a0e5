"""PaperRank (Gori and Pucci, 2006) and its local form LocRank (Jia and Saule, section 7.4)."""

from typing import Annotated

from msgspec import Meta

from citewalk.methods.base import MOST_DAMPING
from citewalk.methods.walk.walker import Route, WalkParams, walk_method


class PaperRankParams(WalkParams, frozen=True, kw_only=True):
    damping: Annotated[
        float, Meta(ge=0.01, le=MOST_DAMPING, description="The share of rank that follows links.")
    ] = 0.85


def route(params: PaperRankParams) -> Route:
    return Route(params.damping)


METHODS = [
    walk_method(
        "paperrank",
        "A walk along citations, in either direction, that restarts at the seeds.",
        PaperRankParams,
        route,
        local=False,
    ),
    walk_method(
        "locrank",
        "paperrank among the seeds and their neighbours only.",
        PaperRankParams,
        route,
        local=True,
    ),
]
