"""From the identifiers in a request to papers in a view."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from citewalk.api.validation import some_of
from citewalk.corpus.arrays import Sparse, numbers
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.errors import NotFoundError


@dataclass(frozen=True)
class ResolvedSeeds:
    papers: Sparse
    unknown: list[str]
    notices: list[str]


def view_for(snapshot: Snapshot, as_of: str | None) -> View:
    if not as_of:
        return View.present(snapshot)
    [paper] = find_papers(snapshot, [as_of])
    if paper is None:
        raise NotFoundError(f"as_of must be a paper in the corpus, and {as_of!r} is not.")
    return View.as_of(snapshot, paper)


def resolve_seeds(view: View, seeds: Sequence[str], weights: Mapping[str, float]) -> ResolvedSeeds:
    """A paper named twice counts once, with the weight given for it last."""
    seeds = list(dict.fromkeys(seeds))
    usable: dict[int, float] = {}
    absent, too_late = [], []
    for seed, paper in zip(seeds, find_papers(view.snapshot, seeds), strict=True):
        if paper is None:
            absent.append(seed)
        elif paper not in view:
            too_late.append(seed)
        else:
            usable[paper] = weights.get(seed, usable.get(paper, 1.0))

    notices = []
    if absent:
        notices.append(f"Not in the corpus: {some_of(absent)}.")
    if too_late:
        notices.append(f"Not yet published as of that paper: {some_of(too_late)}.")
    if not usable:
        [example] = view.snapshot.ids.take(numbers([0]))
        raise NotFoundError(
            f"No usable seed. {' '.join(notices)} Give DOIs or ids (such as {example!r}) of papers "
            "in this corpus, or import a corpus that has yours."
        )

    papers = numbers(sorted(usable))
    if len(retracted := papers[view.snapshot.retracted[papers] != 0]):
        notices.append(f"Retracted seeds: {some_of(view.snapshot.ids.take(retracted))}.")
    values = np.array([usable[paper] for paper in papers.tolist()])
    return ResolvedSeeds(Sparse(papers, values / values.mean()), absent + too_late, notices)
