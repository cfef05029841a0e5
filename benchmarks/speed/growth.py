"""Queries on a larger corpus, beside the same kind on a smaller one.

python -m benchmarks.speed.growth SMALLER LARGER
"""

from pathlib import Path

import typer

import citewalk
from benchmarks.speed.methods import K
from benchmarks.speed.timing import Query, Timed, draw_queries, header, row
from citewalk.corpus.arrays import numbers
from citewalk.corpus.store import Corpus

METHODS = ("fusion", "paperrank", "c+a", "c+k", "locrank", "cf", "cocitation", "logavk")
ABOUT = "`fusion` from a title"


class _Asker:
    def __init__(self, corpus: Path, queries: int, seed: int) -> None:
        self._engine, self._snapshot = citewalk.open(corpus), Corpus(corpus).open()
        self._queries = draw_queries(self._snapshot, queries, seed)

    def p50(self, method: str) -> float:
        def ask(query: Query) -> citewalk.Recommendation:
            if method != ABOUT:
                return self._engine.recommend(query.seeds, method, K)
            [title] = self._snapshot.titles.take(numbers(query.numbers[-1:]))
            return self._engine.recommend([], "fusion", K, about=title)

        return Timed(ask, self._queries).p50


def main(smaller: Path, larger: Path, queries: int = 100, seed: int = 7) -> None:
    askers = [_Asker(corpus, queries, seed) for corpus in (smaller, larger)]
    header("method", "smaller, ms", "larger, ms", "ratio")
    for method in (*METHODS, ABOUT):
        # The first pass maps the pages.
        passes = [asker.p50(method) for asker in askers * 3]
        small, large = min(passes[::2]), min(passes[1::2])
        row(method if method == ABOUT else f"`{method}`", small, large, large / small)


if __name__ == "__main__":
    typer.run(main)
