"""What the walks share: the choice of solver, and the local subgraph."""

from typing import Annotated

import numpy as np
from msgspec import Meta

from citewalk import _native
from citewalk.corpus.arrays import Sparse
from citewalk.corpus.snapshot import EntityKind
from citewalk.corpus.view import View
from citewalk.errors import InvalidInputError
from citewalk.methods.base import Params, Query


class WalkParams(Params, frozen=True, kw_only=True):
    tolerance: Annotated[
        float, Meta(ge=1e-4, le=10, description="Forward push's error, relative to the last score.")
    ] = 0.1
    mentions: Annotated[
        int, Meta(ge=0, le=1, description="1 weights a link by its number of citation contexts.")
    ] = 0


def walk(
    view: View,
    query: Query,
    params: WalkParams,
    *,
    link_share: float,
    bridge: tuple[EntityKind, float] | None = None,
    local: bool,
) -> Sparse:
    """Walk the links and, for the bridge's share of the rank, through one kind of entity.

    A local walk sees only the seeds and their neighbours, and takes its degrees among those.
    """
    if params.mentions and not len(view.snapshot.text.texts.cited):
        raise InvalidInputError(
            "mentions needs a corpus with contexts. Import one with --contexts."
        )
    links = view.restrict(view.snapshot.mentions) if params.mentions else view.links
    restart = query.restart
    if local:
        members = links.neighbourhood(restart.numbers)
        links = links.induced(members, query.deadline)
        restart = Sparse(
            np.searchsorted(members, restart.numbers).astype(np.uint32), restart.values
        )

    crossing = None
    if bridge:
        kind, share = bridge
        entities = view.entities(kind)
        there_and_back = (
            entities.of_paper.selected_rows(members)
            if local
            else (entities.of_paper, entities.papers)
        )
        crossing = (*there_and_back, share)

    papers, ranks = _native.walk(
        links,
        link_share,
        restart,
        bridge=crossing,
        precision=None if query.exact else (query.depth, params.tolerance),
        deadline=query.deadline,
    )
    return Sparse(members[papers] if local else papers, ranks)
