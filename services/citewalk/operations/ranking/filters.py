"""What a request allows in its results."""

from dataclasses import dataclass

import numpy as np

from citewalk.corpus.arrays import Numbers, Sparse, among
from citewalk.corpus.view import View


@dataclass(frozen=True)
class Filter:
    """Drops barred papers, and those outside a range of years."""

    view: View
    barred: Numbers
    min_year: int | None = None
    max_year: int | None = None

    def allowed(self, scores: Sparse) -> Sparse:
        """A paper of unknown year passes no filter on years."""
        if self.min_year or self.max_year:
            years = self.view.snapshot.years[scores.numbers]
            scores = scores.where(
                (years >= (self.min_year or 1)) & (years <= (self.max_year or 9999))
            )
        return scores.where(~among(scores.numbers, self.barred)) if len(self.barred) else scores

    def keep(self, scores: Sparse) -> Sparse:
        return self.allowed(one_for_each_work(self.view, scores))


def one_for_each_work(view: View, scores: Sparse) -> Sparse:
    """One entry for each work, with the best score of its versions."""
    snapshot = view.snapshot
    if not snapshot.has_versions:
        return scores
    several = snapshot.versions.degrees(scores.numbers) > 0
    versions, single = scores.where(several), scores.where(~several)
    order = np.argsort(-versions.values, kind="stable")
    listed, best = np.unique(view.listed_as(versions.numbers[order]), return_index=True)
    return single.joined(Sparse(listed, versions.values[order[best]]))
