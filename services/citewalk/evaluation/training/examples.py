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
from citewalk.methods.fusion.model import Columns, Model, as_rows

T = TypeVar("T")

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

    @classmethod
    def of(
        cls, papers: Numbers, columns: Columns, answers: Numbers, baseline: float = 0
    ) -> "Example":
        rows = as_rows(columns, len(papers))
        return cls(list(columns), rows, np.isin(papers, answers), len(answers), baseline)

    def thinned(self, leading: Sequence[str], rng: np.random.Generator) -> "Example":
        """Without most of the easy wrong candidates, which cost time and teach little."""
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
        return replace(self, rows=self.rows[kept], cited=self.cited[kept], offsets=offsets)

    def column(self, name: str) -> NDArray[np.float32]:
        return self.rows[:, self.names.index(name)]

    def _strength(self, leading: Sequence[str]) -> NDArray[np.float32]:
        strength: NDArray[np.float32] = np.max([self.column(name) for name in leading], axis=0)
        return strength

    def recall(self, model: Model) -> float:
        scores = Sparse(numbers(range(len(self.rows))), model.predict(self.rows, self.names))
        return recall_at_10(
            scores, np.flatnonzero(self.cited).astype(np.uint32), numbers([]), self.answers
        )


def recall_at_10(scores: Sparse, answers: Numbers, skipped: Numbers, total: int) -> float:
    return float(np.isin(_native.top(scores, 10, skipped)[0], answers).sum() / total)


def gather(
    make: Callable[[T], Example], items: Sequence[T], step: str, progress: Progress
) -> Iterable[Example]:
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
