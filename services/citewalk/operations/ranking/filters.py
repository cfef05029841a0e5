"""What a request allows in its results."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from citewalk.core.validation import some_of
from citewalk.corpus.arrays import Numbers, Sparse, among, numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View


def named_works(
    snapshot: Snapshot, identifiers: Sequence[str], called: str
) -> tuple[Numbers, list[str]]:
    """Every version of the papers, and a notice of those that match nothing."""
    if not identifiers:
        return numbers([]), []
    found = find_papers(snapshot, identifiers)
    absent = [name for name, paper in zip(identifiers, found, strict=True) if paper is None]
    notices = [f"{called}, but not in the corpus: {some_of(absent)}."] if absent else []
    return snapshot.with_versions(numbers(it for it in found if it is not None)), notices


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
