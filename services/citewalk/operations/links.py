"""Citation chasing: every paper that the seeds cite, or that cites one."""

from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from msgspec.structs import replace

from citewalk._native import Deadline, Matrix
from citewalk.corpus.arrays import NONE, Numbers, Sparse, among, numbers
from citewalk.corpus.damage import blaming_damage
from citewalk.corpus.lookup import find_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.methods.query import Query
from citewalk.methods.registry import choose
from citewalk.operations.about import About
from citewalk.operations.links_missing import missing_links, missing_notices
from citewalk.operations.messages.links import DIRECTIONS, Links, LinksRequest
from citewalk.operations.messages.recommend import DEFAULT_METHOD
from citewalk.operations.ranking.filters import Filter
from citewalk.operations.ranking.lenses import Lens
from citewalk.operations.ranking.rank import ListOptions, Ranker
from citewalk.operations.ranking.seeds import named_works, resolve_seeds
from citewalk.operations.results.papers import records
from citewalk.operations.results.reasons import add_reasons

_SeedsByWork = dict[int, list[str]]


def links(snapshot: Snapshot, request: LinksRequest, deadline: Deadline) -> Links:
    with blaming_damage(snapshot):
        view = View.present(snapshot)
        found = resolve_seeds(view, request.seeds, {}, request.bibliographies, deadline)
        found.check_usable(snapshot)
        seeds, directions = found.papers.numbers, DIRECTIONS[request.direction]
        excluded, notices = named_works(
            snapshot, request.exclude, request.exclude_bibliographies, "Excluded", deadline
        )
        names = _seed_names(snapshot, seeds, request.seeds)
        cited_by, cites = (
            _follow(snapshot, matrix, seeds, names) if direction in directions else {}
            for direction, matrix in (("references", view.references), ("citers", view.citers))
        )
        sources = {
            work: sorted({*cited_by.get(work, ()), *cites.get(work, ())})
            for work in cited_by.keys() | cites.keys()
        }
        deadline.check()
        counts = Sparse(numbers(sources), np.array([len(it) for it in sources.values()], float))
        allowed = Filter(view, excluded, request.min_year, request.max_year).allowed(counts)
        listed = _by_count(view, allowed)
        if request.k and len(listed.numbers):
            listed = _best(view, Query(found.papers, deadline=deadline), listed.numbers, request.k)
        papers = [
            replace(
                paper,
                seeds=sources[work],
                links=len(sources[work]),
                cites=cites.get(work, []),
                cited_by=cited_by.get(work, []),
            )
            for work, paper in zip(listed.numbers.tolist(), records(snapshot, listed), strict=True)
        ]
        if request.k:
            add_reasons(view, papers, listed.numbers, seeds, About())
        missing = missing_links(snapshot, seeds, names, directions)
    return Links(
        snapshot=snapshot.id,
        papers=papers,
        seeds=sorted(set(names)),
        linked=len(sources),
        excluded=int(among(counts.numbers, excluded).sum()),
        complete=not (missing or found.unknown),
        missing=missing,
        unknown_seeds=found.unknown,
        notices=snapshot.notices + found.notices + notices + missing_notices(missing),
    )


def _seed_names(snapshot: Snapshot, seeds: Numbers, given: list[str]) -> list[str]:
    """An id for each seed. Its versions share that of the one given, or else the published one."""
    named = {int(snapshot.works[it]): it for it in find_papers(snapshot, given) if it is not None}
    return snapshot.ids.take(numbers(named.get(it, it) for it in snapshot.works[seeds].tolist()))


def _follow(snapshot: Snapshot, matrix: Matrix, seeds: Numbers, names: list[str]) -> _SeedsByWork:
    """The seeds that lead to each other work, through any version of either."""
    places, papers = matrix.entries(seeds)
    is_other = ~among(papers, seeds)
    works = snapshot.works[papers[is_other]]
    sources: defaultdict[int, set[str]] = defaultdict(set)
    for place, work in zip(places[is_other].tolist(), works.tolist(), strict=True):
        sources[work].add(names[place])
    return {work: sorted(its) for work, its in sources.items()}


def _by_count(view: View, counts: Sparse) -> Sparse:
    """Most seeds first, then most cited, then newest."""
    order = np.lexsort((counts.numbers, view.citers.degrees(counts.numbers), counts.values))[::-1]
    return Sparse(counts.numbers[order], counts.values[order])


@dataclass(frozen=True, eq=False)
class _Among(Lens):
    """Keeps a list to these papers."""

    papers: Numbers = field(default_factory=lambda: NONE)

    def keep(self, view: View, seeds: Numbers, scores: Sparse) -> Sparse:
        return scores.where(among(scores.numbers, self.papers))


def _best(view: View, query: Query, works: Numbers, k: int) -> Sparse:
    """The first `k` by the default method. Any that it does not score follow, in their order."""
    options = ListOptions(k, lens=_Among(papers=view.with_versions(works)))
    [choice] = choose([DEFAULT_METHOD], {})
    top = Ranker(view, query, options).rank(choice).top
    rest = works[~among(works, top.numbers)][: k - len(top.numbers)]
    return top.joined(Sparse(rest, np.full(len(rest), top.values.min(initial=0))))
