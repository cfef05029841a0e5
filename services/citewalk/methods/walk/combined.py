"""C+X (Jia and Saule, sections 5.2.3 and 7.4): a walk along citations and through metadata."""

from functools import partial
from typing import Annotated

from msgspec import Meta

from citewalk.core.errors import InvalidInputError
from citewalk.corpus.snapshot import ENTITY_KINDS, EntityKind
from citewalk.methods.base import MOST_DAMPING
from citewalk.methods.walk.walker import Route, Tolerance, WalkParams, walk_method


class CombinedParams(WalkParams, frozen=True, kw_only=True):
    tolerance: Tolerance = 0.006
    alpha: Annotated[
        float, Meta(ge=0, le=MOST_DAMPING, description="The share of rank that follows links.")
    ] = 0.65
    beta: Annotated[
        float, Meta(ge=0, le=MOST_DAMPING, description="The share that goes through metadata.")
    ] = 0.2

    def __post_init__(self) -> None:
        if round(self.alpha + self.beta, 12) > MOST_DAMPING:
            raise InvalidInputError(
                f"alpha ({self.alpha}) and beta ({self.beta}) must sum to at most {MOST_DAMPING}, "
                "so that the walk restarts. Lower one of them."
            )


def route(kind: EntityKind, params: CombinedParams) -> Route:
    return Route(params.alpha, (kind, params.beta))


METHODS = [
    walk_method(
        f"c+{kind[0]}-local" if local else f"c+{kind[0]}",
        f"c+{kind[0]} among the seeds and their neighbours only."
        if local
        else f"A walk along citations and through shared {kind}.",
        CombinedParams,
        partial(route, kind),
        local=local,
    )
    for local in (False, True)
    for kind in ENTITY_KINDS
]
