"""Turns ranked paper numbers into `Paper` records."""

from citewalk.core.entry import Entry
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.operations.messages.recommend import Paper


def records(snapshot: Snapshot, ranked: Sparse) -> list[Paper]:
    """Records of the papers, with no links to seeds."""
    return describe(View.present(snapshot), ranked, numbers([]))


def describe(view: View, ranked: Sparse, seeds: Numbers) -> list[Paper]:
    columns = zip(
        as_entries(view.snapshot, ranked.numbers),
        view.snapshot.details(ranked.numbers),
        ranked.values.tolist(),
        view.citers.degrees(ranked.numbers).tolist(),
        *_seed_links(view, ranked.numbers, seeds),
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
            links=len({*cites, *cited_by}),
            cites=cites,
            cited_by=cited_by,
            **details,
        )
        for entry, details, score, citations, cites, cited_by in columns
    ]


def as_entries(snapshot: Snapshot, papers: Numbers) -> list[Entry]:
    """The papers as bibliography entries for matching, without publication details."""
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


def _seed_links(view: View, papers: Numbers, seeds: Numbers) -> list[list[list[str]]]:
    """The seeds that each paper cites, and that cite it. Two versions of a seed count once.

    Both come from reference lists, which are short even where the lists of citers are not.
    """
    ids, works = view.snapshot.ids.take(seeds), view.snapshot.works[seeds].tolist()
    cites, cited_by = view.references.meeting(papers, seeds), view.references.meeting(seeds, papers)
    lists = []
    for places, linked in (cites, cited_by[::-1]):
        by_work: list[dict[int, str]] = [{} for _ in range(len(papers))]
        for place, seed in zip(places.tolist(), linked.tolist(), strict=True):
            by_work[place][works[seed]] = ids[seed]
        lists.append([list(it.values()) for it in by_work])
    return lists
