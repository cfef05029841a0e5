"""Works that the corpus lacks, but that the seeds and a list's papers cite often."""

import re
from collections.abc import Collection
from urllib.parse import quote

from citewalk import _native
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.methods.base import added, spread
from citewalk.operations.messages.recommend import OutsideWork

MOST_WORKS = 5
LEAST_VOTES = 4
SEED_VOTES = 2
"""A listed paper that cites it gives one vote."""
_CANDIDATES = 200
_SITES = {
    r"(W\d+)": "https://openalex.org/",
    r"doi:(10\..+)": "https://doi.org/",
    r"arxiv:(.+)": "https://arxiv.org/abs/",
    r"pmid:(\d+)": "https://pubmed.ncbi.nlm.nih.gov/",
}


def outside_works(
    view: View, seeds: Numbers, listed: Numbers, excluded: Collection[str]
) -> list[OutsideWork]:
    """Works worth fetching, most cited first. Those that a harvest failed to get are left out."""
    if not view.outside:
        return []
    by_seeds, by_listed = (spread(Sparse.ones(it), view.outside.of_paper) for it in (seeds, listed))
    votes = added(by_seeds.scaled(SEED_VOTES), by_listed)
    best, _ = _native.top(votes.where(votes.values >= LEAST_VOTES), _CANDIDATES, numbers([]))
    names = view.outside.names.take(best)
    unwanted = {*excluded, *_unavailable(view.snapshot, names)}
    places = [place for place, name in enumerate(names) if name not in unwanted]
    citing_seeds, citing_results = by_seeds.at(best), by_listed.at(best)
    return [
        OutsideWork(
            id=names[place],
            url=_url(names[place]),
            citing_seeds=int(citing_seeds[place]),
            citing_results=int(citing_results[place]),
        )
        for place in places[:MOST_WORKS]
    ]


def _unavailable(snapshot: Snapshot, names: list[str]) -> list[str]:
    if "unavailable.offsets" not in snapshot:
        return []
    found = snapshot.strings("unavailable").find(None, names)
    return [name for name, place in zip(names, found, strict=True) if place is not None]


def _url(name: str) -> str:
    for pattern, site in _SITES.items():
        if found := re.fullmatch(pattern, name):
            return site + quote(found[1])
    return ""
