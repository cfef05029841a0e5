"""What the walks share: the choice of solver, and the local subgraph."""

import dataclasses
from collections.abc import Callable, Iterator
from typing import Annotated, NamedTuple, TypeVar

import numpy as np
from msgspec import Meta
from msgspec.structs import replace

from citewalk import _native
from citewalk.core.errors import InvalidInputError
from citewalk.corpus.arrays import Sparse
from citewalk.corpus.snapshot import EntityKind
from citewalk.corpus.view import View
from citewalk.methods.base import Method, Params
from citewalk.methods.query import Query

MOST_PAPERS_SWEPT = 20_000
"""A few sweeps over a neighbourhood up to this size cost less than a push."""
MOST_PAPERS_SOLVED = 10_000
"""Solving so small a view takes milliseconds, and no sample's noise decides its near ties."""
MOST_PAPERS_SAMPLED_FINELY, FINER = 100_000, 0.6
"""A small view is quick to walk, and can afford the accuracy that sparse ones need."""
COARSER, COARSER_WITH_BRIDGE = 5, 2.5
"""A smoothed walk is as accurate with samples this many times larger."""
LEAST_BATCH = 4
"""Fewer exact walks are solved sooner one at a time."""


Tolerance = Annotated[
    float, Meta(ge=1e-4, le=10, description="How coarse a walk is. Lower is closer.")
]


class WalkParams(Params, frozen=True, kw_only=True):
    tolerance: Tolerance = 0.008
    mentions: Annotated[
        int, Meta(ge=0, le=1, description="1 weights a link by its number of citation contexts.")
    ] = 0


P = TypeVar("P", bound=WalkParams)


class Route(NamedTuple):
    """The share of rank that follows links, and the share that goes through a kind of entity."""

    link_share: float
    bridge: tuple[EntityKind, float] | None = None


def walk_method(
    name: str, summary: str, params: type[P], route: Callable[[P], Route], *, local: bool
) -> Method[P]:
    def score(view: View, query: Query, params: P) -> Sparse:
        return (local_walk if local else _sized_walk)(view, query, params, route(params))

    def score_together(queries: list[tuple[View, Query]], params: P) -> Iterator[Sparse]:
        for start in range(0, len(queries), _native.ExactBatch.SIZE):
            yield from _batch(
                queries[start : start + _native.ExactBatch.SIZE], params, route(params)
            )

    together = None if local else score_together
    return Method(name, "walk", summary, params, score, uses_depth=True, score_together=together)


def _sized_walk(view: View, query: Query, params: WalkParams, route: Route) -> Sparse:
    if view.end <= MOST_PAPERS_SOLVED:
        query = dataclasses.replace(query, exact=True)
    elif view.end <= MOST_PAPERS_SAMPLED_FINELY:
        params = replace(params, tolerance=params.tolerance * FINER)
    return walk(view, query, params, route, smoothed=True)


def walk(
    view: View, query: Query, params: WalkParams, route: Route, *, smoothed: bool = False
) -> Sparse:
    """`smoothed` gives the leading papers as accurately and sooner, and the rest less so."""
    coarser = COARSER_WITH_BRIDGE if route.bridge else COARSER
    tolerance = params.tolerance * (coarser if smoothed else 1)
    return Sparse(
        *_native.walk(
            _links(view, params),
            route.link_share,
            query.restart,
            bridge=_bridge(view, route),
            precision=None if query.exact else (query.depth, tolerance, smoothed),
            deadline=query.deadline,
        )
    )


def local_walk(view: View, query: Query, params: WalkParams, route: Route) -> Sparse:
    """A walk on the subgraph of the seeds and their neighbours, with degrees taken there."""
    links, (seeds, weights) = _links(view, params), query.restart
    members = links.neighbourhood(seeds)
    bridge = _bridge(view, route)
    is_small = len(members) <= MOST_PAPERS_SWEPT
    precision = params.tolerance / 5 if is_small else (query.depth, params.tolerance, False)
    places, ranks = _native.walk(
        links.induced(members, query.deadline),
        route.link_share,
        (np.searchsorted(members, seeds).astype(np.uint32), weights),
        bridge=bridge and (*bridge[0].selected_rows(members), bridge[2]),
        precision=None if query.exact else precision,
        deadline=query.deadline,
    )
    return Sparse(members[places], ranks)


def _batch(queries: list[tuple[View, Query]], params: WalkParams, route: Route) -> Iterator[Sparse]:
    suited = all(query.exact and _native.ExactBatch.suits(view.end) for view, query in queries)
    if not suited or len(queries) < LEAST_BATCH:
        return (_sized_walk(*query, params, route) for query in queries)
    whole = View.present(queries[0][0].snapshot)
    batch = _native.ExactBatch(
        _links(whole, params),
        route.link_share,
        _bridge(whole, route),
        [(view.prefix, query.restart) for view, query in queries],
        queries[0][1].deadline,
    )
    return (Sparse(*batch.ranks(place)) for place in range(len(queries)))


def _links(view: View, params: WalkParams) -> _native.Matrix:
    if params.mentions and not len(view.snapshot.text.texts.cited):
        raise InvalidInputError(
            "mentions needs a corpus with contexts. Import one with --contexts."
        )
    return view.restrict(view.snapshot.mentions) if params.mentions else view.links


def _bridge(view: View, route: Route) -> tuple[_native.Matrix, _native.Matrix, float] | None:
    if not route.bridge:
        return None
    entities = view.entities(route.bridge[0])
    return entities.of_paper, entities.papers, route.bridge[1]
