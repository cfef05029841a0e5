"""From ranked numbers to papers that a person can read."""

from collections import defaultdict

from citewalk.api.recommend import Paper
from citewalk.bibliography.entry import Entry
from citewalk.corpus.arrays import Numbers, Sparse, among, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View


def records(snapshot: Snapshot, ranked: Sparse) -> list[Paper]:
    """The papers by themselves."""
    return describe(View.present(snapshot), ranked, numbers([]))


def describe(view: View, ranked: Sparse, seeds: Numbers) -> list[Paper]:
    cites, cited_by = _seed_links(view, ranked.numbers, seeds)
    columns = zip(
        as_entries(view.snapshot, ranked.numbers),
        ranked.numbers.tolist(),
        ranked.values.tolist(),
        view.citers.degrees(ranked.numbers).tolist(),
        strict=True,
    )
    return [
        Paper(
            id=entry.id,
            title=entry.title,
            score=score,
            year=entry.year,
            authors=entry.authors,
            venue=entry.venue,
            doi=entry.doi,
            arxiv=entry.arxiv,
            pmid=entry.pmid,
            retracted=entry.retracted,
            citations=citations,
            links=len({*cites[paper], *cited_by[paper]}),
            cites=cites[paper],
            cited_by=cited_by[paper],
        )
        for entry, paper, score, citations in columns
    ]


def as_entries(snapshot: Snapshot, papers: Numbers) -> list[Entry]:
    columns = zip(
        snapshot.ids.take(papers),
        snapshot.titles.take(papers),
        snapshot.years[papers].tolist(),
        snapshot.bylines(papers),
        snapshot.entity_names("venues", papers),
        snapshot.dois.take(papers),
        snapshot.arxiv_ids.take(papers),
        snapshot.pmids.take(papers),
        snapshot.retracted[papers].tolist(),
        strict=True,
    )
    return [
        Entry(
            id=paper_id,
            title=title,
            year=year or None,
            authors=authors,
            venue="".join(venue),
            doi=doi,
            arxiv=arxiv,
            pmid=pmid,
            retracted=bool(retracted),
        )
        for paper_id, title, year, authors, venue, doi, arxiv, pmid, retracted in columns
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
    wanted = among(targets, cited)
    return citing[positions[wanted]], targets[wanted]


def _by_paper(view: View, papers: Numbers, seeds: Numbers) -> dict[int, list[str]]:
    """Links to two versions of one seed count once."""
    found = defaultdict(list)
    works = zip(papers.tolist(), view.snapshot.works[seeds].tolist(), strict=True)
    for (paper, _), seed in dict(zip(works, view.snapshot.ids.take(seeds), strict=True)).items():
        found[paper].append(seed)
    return found
