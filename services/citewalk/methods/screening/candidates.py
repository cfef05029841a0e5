"""The works worth scoring, in a set of records too large to score whole."""

import numpy as np

from citewalk import _native
from citewalk.core import limits
from citewalk.corpus.arrays import NONE, Mask, Numbers, Sparse, evenly_spaced
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View

FROM_EACH_SOURCE = 600
MOST_SEEDS = 300
SEARCH_TERMS = 40


def candidates(
    snapshot: Snapshot, included: Numbers, topic: Sparse, is_open: Mask, least: int
) -> Numbers:
    """Works for which `is_open` holds, from around the included works and the topic.

    If those are fewer than `least`, the newest others are added, so that every work has its turn.
    """
    view = View.present(snapshot).with_budget(_native.Budget(limits.ENTRIES_A_STEP))
    seeds = Sparse.ones(snapshot.with_versions(evenly_spaced(included, MOST_SEEDS)))
    linked = Sparse(*view.links.spread(seeds))
    rare_links = linked.scaled(1 / np.sqrt(snapshot.links.degrees(linked.numbers)))
    sources = [linked, Sparse(*view.links.spread(rare_links))]
    if view.outside:
        cited = view.outside.of_paper.spread(seeds)
        sources.append(Sparse(*view.outside.papers.spread(cited)))
    index = snapshot.text
    _, terms, _ = index.texts.bags().entries(index.content_parts(seeds.numbers))
    distinct, papers_with = np.unique(terms, return_counts=True)
    for counts in (Sparse(distinct, papers_with.astype(float)), topic):
        sources.append(view.search(_telling_terms(snapshot, counts), k1=1.2, b=0.75))

    found = NONE
    for source in sources:
        still_open = source.where(is_open[snapshot.works[source.numbers]])
        best, _ = _native.top(still_open, FROM_EACH_SOURCE, NONE)
        found = np.union1d(found, snapshot.works[best])
    if len(found) < least:
        found = np.union1d(found, np.flatnonzero(is_open)[-least:].astype(np.uint32))
    return found


def _telling_terms(snapshot: Snapshot, counts: Sparse) -> Sparse:
    """The terms with the highest tf-idf, as many as the limit on a step's work allows."""
    index = snapshot.text.content
    terms, _ = _native.top(counts.scaled(index.idf(counts.numbers)), SEARCH_TERMS, NONE)
    frequencies = index.frequencies(terms)
    rarest_first = np.argsort(frequencies, kind="stable")
    affordable = np.count_nonzero(frequencies[rarest_first].cumsum() <= limits.ENTRIES_A_STEP)
    kept = terms[rarest_first[: max(affordable, 1)]]
    return Sparse(kept, counts.at(kept))
