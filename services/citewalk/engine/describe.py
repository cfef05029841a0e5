"""From ranked numbers to papers that a person can read."""

from collections import defaultdict

import numpy as np

from citewalk.api.recommend import Paper
from citewalk.corpus.arrays import Numbers, Sparse
from citewalk.corpus.view import View


def describe(view: View, ranked: Sparse, seeds: Numbers) -> list[Paper]:
    snapshot, papers = view.snapshot, ranked.numbers
    cites, cited_by = _seed_links(view, papers, seeds)
    columns = zip(
        papers.tolist(),
        ranked.values.tolist(),
        snapshot.ids.take(papers),
        snapshot.titles.take(papers),
        snapshot.years[papers].tolist(),
        snapshot.bylines(papers),
        snapshot.entity_names("venues", papers),
        snapshot.dois.take(papers),
        snapshot.retracted[papers].tolist(),
        strict=True,
    )
    return [
        Paper(
            id=paper_id,
            title=title,
            score=score,
            year=year or None,
            authors=authors,
            venue="".join(venue),
            doi=doi,
            retracted=bool(retracted),
            links=len({*cites[paper], *cited_by[paper]}),
            cites=cites[paper],
            cited_by=cited_by[paper],
        )
        for paper, score, paper_id, title, year, authors, venue, doi, retracted in columns
    ]


def _seed_links(
    view: View, papers: Numbers, seeds: Numbers
) -> tuple[dict[int, list[str]], dict[int, list[str]]]:
    """The seeds that each paper cites, and that cite it.

    Both come from reference lists, which are short even where the lists of citers are not.
    """
    citing_papers, cited_seeds = _citations(view, papers, seeds)
    citing_seeds, cited_papers = _citations(view, seeds, papers)
    return _by_paper(view, citing_papers, cited_seeds), _by_paper(view, cited_papers, citing_seeds)


def _citations(view: View, citing: Numbers, cited: Numbers) -> tuple[Numbers, Numbers]:
    positions, targets = view.references.entries(citing)
    wanted = np.flatnonzero(Sparse.ones(cited).at(targets))
    return citing[positions[wanted]], targets[wanted]


def _by_paper(view: View, papers: Numbers, seeds: Numbers) -> dict[int, list[str]]:
    found = defaultdict(list)
    for paper, seed in zip(papers.tolist(), view.snapshot.ids.take(seeds), strict=True):
        found[paper].append(seed)
    return found
