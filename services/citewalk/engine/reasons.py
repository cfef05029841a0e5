"""Why each paper is recommended, in plain words. Every one is a fact of the view."""

import numpy as np

from citewalk.api.recommend import Paper
from citewalk.corpus.arrays import Numbers, Sparse, among, grouped, numbers
from citewalk.corpus.snapshot import EntityKind
from citewalk.corpus.view import View
from citewalk.methods.base import spread

NAMES_SHOWN = 3
TITLE_CHARACTERS = 60
CELLS_AT_ONCE = 1 << 20


def counted(count: int, one: str, several: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def other_citers(view: View, seeds: Numbers) -> Sparse:
    """The papers that cite a seed and are not one."""
    return Sparse.ones(np.setdiff1d(spread(Sparse.ones(seeds), view.citers).numbers, seeds))


def seed_reasons(
    view: View, described: list[Paper], papers: Numbers, seeds: Numbers
) -> list[list[str]]:
    ones = Sparse.ones(seeds)
    citers = other_citers(view, seeds)
    others = view.citers.gather(papers, citers)[0].astype(int).tolist()
    cited_with = np.zeros(len(papers), int)
    for part in np.array_split(seeds, 1 + len(papers) * len(seeds) // CELLS_AT_ONCE):
        together = view.references.together(citers, papers, part).reshape(len(papers), len(part))
        cited_with += np.count_nonzero(together, axis=1)
    references = Sparse.ones(spread(ones, view.references).numbers)
    shared = view.references.gather(papers, references)[0].astype(int).tolist()
    authors, venues, keywords = (
        _in_common(view, it, papers, seeds) for it in ("authors", "venues", "keywords")
    )

    def yours(count: int) -> str:
        return "your paper" if len(seeds) == 1 else f"{count:,} of your papers"

    reasons = []
    for place, paper in enumerate(described):
        found = [] if paper.links else ["no citation link"]
        if paper.cited_by:
            found.append(f"cited by {yours(len(paper.cited_by))}")
        if paper.cites:
            found.append(f"cites {yours(len(paper.cites))}")
        if others[place]:
            found.append(
                f"cited with {yours(cited_with[place])} in {counted(others[place], 'other')}"
            )
        if authors[place]:
            name, seed = authors[place][0]
            found.append(f"shares an author, {name}, with {_title(view, seed)}")
        if shared[place]:
            whose = "your paper" if len(seeds) == 1 else "your papers"
            found.append(f"shares {counted(shared[place], 'reference')} with {whose}")
        if keywords[place] and len(found) < 3:
            found.append(
                f"shares keywords: {', '.join(it for it, _ in keywords[place][:NAMES_SHOWN])}"
            )
        if venues[place] and len(found) < 2:
            found.append(f"in the same venue as {_title(view, venues[place][0][1])}")
        if found == ["no citation link"]:
            found.append("related only through its words, or through other papers")
        reasons.append(found)
    return reasons


def _in_common(
    view: View, kind: EntityKind, papers: Numbers, seeds: Numbers
) -> list[list[tuple[str, int]]]:
    """For each paper, the entities that a seed has too, rarest first, each with such a seed."""
    entities = view.entities(kind)
    places, theirs = entities.of_paper.entries(seeds)
    seed_with = dict(zip(theirs.tolist(), seeds[places].tolist(), strict=True))
    places, own = entities.of_paper.entries(papers)
    kept = np.flatnonzero(among(own, theirs))
    kept = kept[np.lexsort((entities.papers.degrees(own[kept]), places[kept]))]
    pairs = zip(
        entities.names.take(own[kept]), map(seed_with.__getitem__, own[kept].tolist()), strict=True
    )
    return grouped(places[kept], list(pairs), len(papers))


def _title(view: View, paper: int) -> str:
    [title] = view.snapshot.titles.take(numbers([paper]))
    title = title or view.snapshot.ids.take(numbers([paper]))[0]
    return (
        f'"{title}"'
        if len(title) <= TITLE_CHARACTERS
        else f'"{title[:TITLE_CHARACTERS].rstrip()}…"'
    )
