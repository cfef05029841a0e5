"""Each method's whole `recommend` call, beside its peer."""

import heapq
from collections.abc import Sequence
from functools import cached_property
from operator import attrgetter, itemgetter
from pathlib import Path

import numpy as np

import citewalk
from benchmarks.speed import peers
from benchmarks.speed.timing import Query, Timed, draw_queries, header, overlap, row
from citewalk import _native, methods
from citewalk.corpus.arrays import Sparse, numbers
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.snapshot import ENTITY_KINDS
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.evaluation.seeds.query_text import WHOLE_TEXT, query_text
from citewalk.methods.registry import choose

K = 50
COMPARED = 96
"""The queries whose lists are compared with the exact ones."""
LOCAL = ("locrank", "c+a-local", "c+v-local", "c+k-local", "cf", "cocitation", "fusion")
Lists = list[list[str]]


class Race:
    """The peers take seconds, so they run only the first few of the queries."""

    def __init__(self, corpus: Path, queries: int, peer_queries: int, seed: int) -> None:
        self._engine, self._snapshot = citewalk.open(corpus), Corpus(corpus).open()
        self._queries = draw_queries(self._snapshot, queries, seed)
        self._few = self._queries[:peer_queries]

    def _ours(
        self, method: str, queries: Sequence[Query], *, past: bool = False, exact: bool = False
    ) -> Timed[list[str]]:
        def ask(query: Query) -> citewalk.Recommendation:
            as_of = query.paper if past else None
            return self._engine.recommend(query.seeds, method, K, as_of, exact)

        # A server has its pages mapped, which a new process has not.
        for query in queries[: 1 if exact else None]:
            ask(query)
        return Timed(lambda query: [paper.id for paper in ask(query).papers], queries)

    def _theirs(self, peer: peers.Peer) -> Timed[list[str]]:
        def best(query: Query) -> list[str]:
            scores = peer(query.numbers)
            scores[query.numbers] = -np.inf
            return self._snapshot.ids.take(np.argpartition(-scores, K)[:K].astype(np.uint32))

        return Timed(best, self._few)

    def _exact_lists(self, method: str) -> Lists:
        queries, view = self._queries[:COMPARED], View.present(self._snapshot)
        asked = [methods.Query(Sparse.ones(it.numbers), exact=True) for it in queries]
        scored = choose([method], {})[0].score_each([(view, it) for it in asked])
        return [
            self._snapshot.ids.take(_native.top(scores, K, query.numbers)[0])
            for scores, query in zip(scored, queries, strict=True)
        ]

    @cached_property
    def _scipy(self) -> Timed[list[str]]:
        return self._theirs(peers.scipy_paperrank(self._snapshot))

    @cached_property
    def _paperranks(self) -> Lists:
        return self._exact_lists("paperrank")

    def methods(self) -> None:
        def line(method: str, peer: Timed[list[str]], truth: Lists | None) -> None:
            # The machine's speed drifts, so each is the quicker of two passes that take turns.
            passes = [self._ours(method, self._queries, past=it) for it in (False, True) * 2]
            ours, past = (min(passes[it::2], key=attrgetter("p50")) for it in (0, 1))
            shared = overlap(ours.results, truth) if truth else ""
            times = (ours.p50, ours.p99, peer.p50, peer.p50 / ours.p50)
            row(f"`{method}`", *times, shared, past.p50 / ours.p50)

        header("method", "p50, ms", "p99", "SciPy", "SciPy / ours", "overlap", "past / present")
        line("paperrank", self._scipy, self._paperranks)
        for kind in ENTITY_KINDS:
            method = f"c+{kind[0]}"
            peer = self._theirs(peers.scipy_combined(self._snapshot, kind))
            line(method, peer, self._exact_lists(method))
        for method in LOCAL:
            solved = "loc" in method and self._ours(method, self._queries[:COMPARED], exact=True)
            line(method, self._scipy, solved.results if solved else None)
        logavk = self._theirs(peers.scipy_logavk(self._snapshot))
        line("logavk", logavk, logavk.results)

    def about(self) -> None:
        """`fusion` with each paper's title and abstract, beside the same from its seeds alone."""
        texts = {
            it.paper: query_text(self._snapshot, int(paper), WHOLE_TEXT)
            for it, paper in zip(
                self._queries,
                require_papers(self._snapshot, [it.paper for it in self._queries], ""),
                strict=True,
            )
        }

        def timed(seeds: int | None, *, with_text: bool) -> float:
            def ask(query: Query) -> citewalk.Recommendation:
                about = texts[query.paper] if with_text else None
                return self._engine.recommend(query.seeds[:seeds], "fusion", K, about=about)

            return min(Timed(ask, self._queries).p50 for _ in range(2))

        header("`fusion` from", "p50, ms", "it / all seeds")
        alone = timed(None, with_text=False)
        row("all seeds", alone, 1)
        for seeds in (0, 3, None):
            taken = timed(seeds, with_text=True)
            row(f"text and {'all' if seeds is None else seeds} seeds", taken, taken / alone)

    def peers(self) -> None:
        ours = self._ours("paperrank", self._queries[:COMPARED])

        def line(name: str, timed: Timed[list[str]]) -> None:
            row(name, timed.p50, timed.p50 / ours.p50, overlap(timed.results, self._paperranks))

        header("PaperRank by", "p50, ms", "it / ours", "overlap")
        line("citewalk", ours)
        line("SciPy", self._scipy)
        line("igraph", self._theirs(peers.igraph_paperrank(self._snapshot)))
        line("scikit-network", self._theirs(peers.sknetwork_paperrank(self._snapshot)))
        push = peers.networkit_paperrank(self._snapshot)
        for epsilon in (1e-5, 3e-6, 1e-6):

            def best(query: Query, epsilon: float = epsilon) -> list[str]:
                seeds = set(query.numbers.tolist())
                found = heapq.nlargest(K + len(seeds), push(query.numbers, epsilon), itemgetter(1))
                return self._snapshot.ids.take(numbers(it for it, _ in found if it not in seeds))[
                    :K
                ]

            # The second pass, as for citewalk.
            *_, timed = (Timed(best, self._queries[:COMPARED]) for _ in range(2))
            line(f"NetworKit, epsilon {epsilon:g}", timed)
            if overlap(timed.results, self._paperranks) >= 0.99:
                break

    def exact(self) -> None:
        header("exact", "one query, ms", "SciPy / ours", "in an evaluation, ms", "SciPy / ours")
        scipy_ca = self._theirs(peers.scipy_combined(self._snapshot, "authors"))
        for method, peer in (("paperrank", self._scipy), ("c+a", scipy_ca)):
            one, each = self._ours(method, self._few, exact=True).p50, self._evaluated(method)
            row(f"`{method}`", one, peer.p50 / one, each, peer.p50 / each)

    def _evaluated(self, method: str) -> float:
        """The whole evaluation's time for each query, with its measures and its views in time."""
        queries = [
            citewalk.HiddenQuery(query=it.paper, seeds=it.seeds[2:], hidden=it.seeds[:2])
            for it in self._queries[: 2 * _native.ExactBatch.SIZE]
        ]
        request = citewalk.EvaluationRequest(methods=[method], queries=queries, exact=True)
        return Timed(self._engine.evaluate, [request]).p50 / len(queries)
