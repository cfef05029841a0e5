"""A query's candidates, with their features and which of them were really cited."""

import os
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from citewalk import _native
from citewalk.core.progress import Progress
from citewalk.corpus.arrays import Mask, Numbers, Sparse, numbers
from citewalk.corpus.view import View
from citewalk.methods.fusion.model import Columns, Model, as_rows
from citewalk.methods.query import Query
from citewalk.methods.registry import Choice
from citewalk.operations.ranking.rank import Ranker

T = TypeVar("T")
R = TypeVar("R")

HARD_NEGATIVES = 45
OTHER_NEGATIVES = 55
THINNING_OFFSET = 1.5
"""The logarithm of about how many easy candidates each one that is kept stands for."""


@dataclass(frozen=True)
class Example:
    names: list[str]
    rows: NDArray[np.float32]
    cited: Mask
    answers: int
    """How many papers there were to find, among the candidates or not."""
    baseline: float = 0
    """The recall@10 of the method that a model has to beat."""
    offsets: NDArray[np.floating] | None = None
    works: Numbers | None = None
    """Each row's work, if the corpus has versions: a list shows only the best row of each."""

    @classmethod
    def of(
        cls,
        ranker: Ranker,
        features: Callable[[View, Query], tuple[Numbers, Columns]],
        answers: Numbers,
        baseline: Choice | None,
    ) -> "Example":
        """The candidates that serving would score and let through, labelled by their work."""
        view, query = ranker.inputs
        papers, columns = features(view, query)
        works, recall = view.listed_as(papers), 0.0
        if baseline:
            recall = float(np.isin(answers, ranker.rank(baseline).top.numbers[:10]).mean())
        rows, cited = as_rows(columns, len(papers)), np.isin(works, answers)
        merged = works if view.snapshot.has_versions else None
        example = cls(list(columns), rows, cited, len(answers), recall, works=merged)
        return example.only(np.isin(papers, ranker.allowed(Sparse.ones(papers)).numbers))

    def thinned(self, leading: Sequence[str], rng: np.random.Generator) -> "Example":
        """A copy without most of the easy negatives, which cost time and teach little."""
        wrong = np.flatnonzero(~self.cited)
        wrong = wrong[np.argsort(-self._strength(leading)[wrong], kind="stable")]
        others = rng.permutation(wrong[HARD_NEGATIVES:])[:OTHER_NEGATIVES]
        kept = np.sort(np.concatenate([np.flatnonzero(self.cited), wrong[:HARD_NEGATIVES], others]))
        return self.only(kept).with_offsets(leading)

    def with_offsets(self, leading: Sequence[str]) -> "Example":
        """Thinning makes an easy candidate look likelier than it is, and the trees must not learn
        that. So training starts it from a higher score, which serving does not add."""
        strength = self._strength(leading)
        wrong = np.sort(strength[~self.cited])
        if len(wrong) < HARD_NEGATIVES + OTHER_NEGATIVES:
            return self
        return replace(self, offsets=THINNING_OFFSET * (strength < wrong[-HARD_NEGATIVES]))

    def only(self, kept: NDArray[Any]) -> "Example":
        offsets = None if self.offsets is None else self.offsets[kept]
        works = None if self.works is None else self.works[kept]
        return replace(
            self, rows=self.rows[kept], cited=self.cited[kept], offsets=offsets, works=works
        )

    def column(self, name: str) -> NDArray[np.float32]:
        return self.rows[:, self.names.index(name)]

    def _strength(self, leading: Sequence[str]) -> NDArray[np.float32]:
        strength: NDArray[np.float32] = np.max([self.column(name) for name in leading], axis=0)
        return strength

    def recall(self, model: Model) -> float:
        """The model's recall@10."""
        scores = Sparse(numbers(range(len(self.rows))), model.predict(self.rows, self.names))
        order, _ = _native.top(scores, len(self.rows), numbers([]))
        if self.works is not None:
            order = order[np.sort(np.unique(self.works[order], return_index=True)[1])]
        return float(self.cited[order[:10]].sum() / self.answers)


def gather(
    make: Callable[[T], R], items: Sequence[T], step: str, progress: Progress
) -> Iterable[R]:
    pool = ThreadPoolExecutor(min(os.cpu_count() or 1, 4))
    try:
        for done, example in enumerate(pool.map(make, items), 1):
            progress(step, done / len(items))
            yield example
    finally:
        pool.shutdown(cancel_futures=True)


@dataclass(frozen=True)
class Examples:
    training: list[Example]
    validation: list[Example]
