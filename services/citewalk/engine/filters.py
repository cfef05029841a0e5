"""Filters that both kinds of request have."""

from collections.abc import Sequence

from citewalk.api.validation import some_of
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot


def excluded(
    snapshot: Snapshot, identifiers: Sequence[str], called: str = "Excluded"
) -> tuple[Numbers, list[str]]:
    """The papers, and a notice of those that match nothing."""
    found = find_papers(snapshot, identifiers)
    absent = [name for name, paper in zip(identifiers, found, strict=True) if paper is None]
    notices = [f"{called}, but not in the corpus: {some_of(absent)}."] if absent else []
    return numbers(paper for paper in found if paper is not None), notices


def in_years(snapshot: Snapshot, scores: Sparse, first: int | None, last: int | None) -> Sparse:
    """A paper of unknown year passes no filter on years."""
    if first is None and last is None:
        return scores
    years = snapshot.years[scores.numbers]
    return scores.where((years >= (first or 1)) & (years <= (last or 9999)))
