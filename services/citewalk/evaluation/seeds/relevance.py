"""Relevance by what later papers cite together (Jia and Saule, section 7.2)."""

import numpy as np

from citewalk.corpus.arrays import NONE, Numbers, Sparse, numbers
from citewalk.corpus.view import View
from citewalk.methods.base import spread

KINDS = ("r", "rb", "rbd")
CUTOFFS = np.array([10, 20, 30, 40, 50])


def future_relevance(view: View, seeds: Numbers) -> list[Sparse]:
    """Each kind of relevance, for the papers of the view that a later one cites with a seed."""
    if not len(seeds):
        return [Sparse.ones(NONE) for _ in KINDS]
    snapshot = view.snapshot
    _, dated = View.present(snapshot).span_of_years(1, 9999)
    dated_citers = snapshot.citers.within(columns=(dated, NONE))
    cited_in_view = snapshot.references.within(columns=view.prefix)

    together, newly = [], []
    for seed in seeds.tolist():
        alone = Sparse.ones(numbers([seed]))
        citers = spread(alone, dated_citers)
        later = spread(citers.where(citers.numbers >= view.end), cited_in_view)
        together.append(later)
        newly.append(spread(alone, view.citers, view.references).at(later.numbers) == 0)

    cited = np.concatenate([later.numbers for later in together])
    papers, position = np.unique(cited, return_inverse=True)
    citers_so_far = snapshot.citers.within(columns=(view.end, NONE)).degrees(papers)
    future_citers = dated_citers.degrees(papers) - citers_so_far
    totals = [
        np.bincount(position, np.concatenate([later.values for later in together])) / future_citers,
        np.bincount(position),
        np.bincount(position, np.concatenate(newly)),
    ]
    is_seed = np.isin(papers, seeds)
    return [Sparse(papers, total / len(seeds)).where(~is_seed) for total in totals]


def at_cutoffs(values_in_order: np.ndarray) -> list[float]:
    """The sum of the first k values over k, for each cutoff."""
    sums = np.cumsum(np.concatenate([[0.0], values_in_order]))
    means: list[float] = (sums[CUTOFFS.clip(max=len(values_in_order))] / CUTOFFS).tolist()
    return means
