"""The same walks in other libraries. Each is built once, outside the time that is measured."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from citewalk.corpus.arrays import Numbers
from citewalk.corpus.snapshot import ENTITY_KINDS, EntityKind, Snapshot

DAMPING, ALPHA, BETA = 0.85, 0.65, 0.2
L1_CHANGE = 1e-5
FLOOR = 1e-12

Vector = NDArray[np.floating]
Peer = Callable[[Numbers], Vector]
"""From seeds to every paper's score."""


def _matrix(snapshot: Snapshot, name: str, columns: int) -> Any:
    offsets, targets = (snapshot.array(f"{name}.{it}") for it in ("offsets", "targets"))
    parts = (np.ones(len(targets), np.float32), targets.astype(np.int32), offsets.astype(np.int32))
    return sparse.csr_array(parts, (len(offsets) - 1, columns))


def _links(snapshot: Snapshot) -> Any:
    return _matrix(snapshot, "links", snapshot.size)


def _of_paper(snapshot: Snapshot, kind: EntityKind) -> Any:
    return _matrix(snapshot, f"{kind}.of_paper", snapshot.entities[kind].count)


def _splitting(matrix: Any, share: float) -> Any:
    """Each column gives a share of its rank to its rows, evenly."""
    return (matrix * (share / matrix.sum(axis=0).clip(min=1)).astype(np.float32)).tocsr()


def _power_iteration(step: Callable[[Any], Any], size: int, seeds: Any) -> Vector:
    ranks: Vector = np.zeros(size, np.float32)
    ranks[seeds] = 1 / len(seeds)
    while True:
        before, ranks = ranks, np.asarray(step(ranks))
        ranks[seeds] += (1 - DAMPING) / len(seeds)
        before -= ranks
        if np.abs(before, out=before).sum() < L1_CHANGE:
            return ranks


def scipy_paperrank(snapshot: Snapshot) -> Peer:
    along = _splitting(_links(snapshot), DAMPING)
    return lambda seeds: _power_iteration(along.dot, snapshot.size, seeds)


def scipy_combined(snapshot: Snapshot, kind: EntityKind) -> Peer:
    along, of_paper = _splitting(_links(snapshot), ALPHA), _of_paper(snapshot, kind)
    there, back = _splitting(of_paper.T, BETA), _splitting(of_paper, 1)
    return lambda seeds: _power_iteration(
        lambda ranks: along @ ranks + back @ (there @ ranks), snapshot.size, seeds
    )


def scipy_logavk(snapshot: Snapshot) -> Peer:
    def walker(kind: EntityKind) -> Peer:
        groups = of_paper = _of_paper(snapshot, kind)
        if kind == "venues":
            groups = (_of_paper(snapshot, "authors").T @ of_paper).sign().tocsr()
        members, own = groups.T.tocsr(), groups.sum(axis=0)
        shares = (DAMPING / (members @ groups.sum(axis=1) - own).clip(min=1)).astype(np.float32)
        means = _splitting(of_paper.T, 1).T.tocsr()

        def step(ranks: Vector) -> Any:
            sent = ranks * shares
            return members @ (groups @ sent) - own * sent

        def logarithms(seeds: Numbers) -> Any:
            entities = np.unique(of_paper[seeds].indices)
            ranks = _power_iteration(step, len(own), entities) if len(entities) else 0 * own
            return np.log((means @ ranks).clip(min=FLOOR))

        return logarithms

    walkers = [walker(kind) for kind in ENTITY_KINDS]
    return lambda seeds: np.sum([walk(seeds) for walk in walkers], axis=0)


def _edges(snapshot: Snapshot) -> tuple[Any, Any]:
    once = sparse.triu(_links(snapshot), format="coo")
    return once.row.astype(np.uint64), once.col.astype(np.uint64)


def igraph_paperrank(snapshot: Snapshot) -> Peer:
    import igraph

    graph = igraph.Graph(snapshot.size, np.column_stack(_edges(snapshot)).astype(np.int64))
    return lambda seeds: np.array(
        graph.personalized_pagerank(damping=DAMPING, reset_vertices=seeds.tolist())
    )


def sknetwork_paperrank(snapshot: Snapshot) -> Peer:
    from sknetwork.ranking import PageRank

    links, solver = sparse.csr_matrix(_links(snapshot)), PageRank(DAMPING, solver="diteration")
    return lambda seeds: np.asarray(solver.fit_predict(links, dict.fromkeys(seeds.tolist(), 1)))


def networkit_paperrank(snapshot: Snapshot) -> Callable[[Numbers, float], Any]:
    """From seeds and an epsilon to pairs of a paper and its rank."""
    import networkit

    graph = networkit.Graph(snapshot.size)
    graph.addEdges(_edges(snapshot))
    # Its walk is lazy, and this is the chance of a restart that makes it the same walk.
    restart = (1 - DAMPING) / (1 + DAMPING)
    return lambda seeds, epsilon: networkit.scd.ApproximatePageRank(graph, restart, epsilon).run(
        seeds.tolist()
    )
