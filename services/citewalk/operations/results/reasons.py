"""Why each paper is recommended, in plain words. Every one is a fact of the view."""

from functools import cache

import numpy as np

from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.snapshot import EntityKind
from citewalk.corpus.view import View
from citewalk.operations.about import About
from citewalk.operations.messages.recommend import Paper
from citewalk.operations.results.text_reasons import text_reasons

NAMES_SHOWN = 3
TITLE_CHARACTERS = 60


def counted(count: int, one: str, several: str | None = None) -> str:
    return f"{count:,} {one if count == 1 else several or one + 's'}"


def add_reasons(
    view: View, described: list[Paper], papers: Numbers, seeds: Numbers, about: About
) -> None:
    """Reasons from the text about the work, if there is any, and then from the seeds."""
    if about and len(papers):
        for paper, reasons in zip(described, text_reasons(view, about, papers), strict=True):
            paper.reasons.extend(reasons)
    if len(seeds):
        add_seed_reasons(view, described, papers, seeds)
    for paper in described:
        if not paper.reasons:
            paper.reasons.append("related to your text only through other papers, or in meaning")


def add_seed_reasons(view: View, described: list[Paper], papers: Numbers, seeds: Numbers) -> None:
    others, cited_with = (it.tolist() for it in view.citers.cocited(papers, seeds))
    shared = _shared_references(view, papers, seeds)
    authors = _in_common(view, "authors", papers, seeds)
    title = cache(lambda seed: _title(view, seed))
    whose = "your paper" if len(seeds) == 1 else "your papers"

    def yours(count: int) -> str:
        return whose if len(seeds) == 1 else f"{count:,} of {whose}"

    reasons = [paper.reasons for paper in described]
    for place, (paper, found) in enumerate(zip(described, reasons, strict=True)):
        if not paper.links:
            found.append("no citation link")
        if paper.cited_by:
            found.append(f"cited by {yours(len(paper.cited_by))}")
        if paper.cites:
            found.append(f"cites {yours(len(paper.cites))}")
        if others[place]:
            found.append(
                f"cited with {yours(cited_with[place])} in {counted(others[place], 'other')}"
            )
        if place in authors:
            name, seed = authors[place][0]
            found.append(f"shares an author, {name}, with {title(seed)}")
        if shared[place]:
            found.append(f"shares {counted(shared[place], 'reference')} with {whose}")

    # The weaker reasons are looked up only for the papers that are short of better ones.
    short = [place for place, found in enumerate(reasons) if len(found) < 3]
    for place, pairs in _in_common(view, "keywords", papers[short], seeds).items():
        names = ", ".join(name for name, _ in pairs[:NAMES_SHOWN])
        reasons[short[place]].append(f"shares keywords: {names}")
    short = [place for place in short if len(reasons[place]) < 2]
    for place, pairs in _in_common(view, "venues", papers[short], seeds).items():
        reasons[short[place]].append(f"in the same venue as {title(pairs[0][1])}")
    for place in short:
        if reasons[place] == ["no citation link"]:
            reasons[place].append("related only through its words, or through other papers")


def _shared_references(view: View, papers: Numbers, seeds: Numbers) -> list[int]:
    """How many of each paper's references a seed has too, in the corpus or not."""
    counts = np.zeros(len(papers), int)
    for references in [view.references, *([view.outside.of_paper] if view.outside else [])]:
        of_seeds = Sparse.ones(references.spread(Sparse.ones(seeds))[0])
        counts += references.gather(papers, of_seeds)[0].astype(int)
    return list(counts.tolist())


def _in_common(
    view: View, kind: EntityKind, papers: Numbers, seeds: Numbers
) -> dict[int, list[tuple[str, int]]]:
    """By a paper's place, the entities that a seed has too, rarest first, each with such a seed."""
    found: dict[int, list[tuple[str, int]]] = {}
    if not len(papers):
        return found
    entities = view.entities(kind)
    places, theirs = entities.of_paper.entries(seeds)
    seed_with = dict(zip(theirs.tolist(), seeds[places].tolist(), strict=True))
    theirs = numbers(seed_with)
    places, which = entities.of_paper.meeting(papers, theirs)
    own = theirs[which]
    order = np.lexsort((own, entities.papers.degrees(own)))
    rows = zip(
        places[order].tolist(), entities.names.take(own[order]), own[order].tolist(), strict=True
    )
    for place, name, entity in rows:
        found.setdefault(place, []).append((name, seed_with[entity]))
    return found


def _title(view: View, paper: int) -> str:
    [title] = view.snapshot.titles.take(numbers([paper]))
    title = title or view.snapshot.ids.take(numbers([paper]))[0]
    return (
        f'"{title}"'
        if len(title) <= TITLE_CHARACTERS
        else f'"{title[:TITLE_CHARACTERS].rstrip()}…"'
    )
