"""What a round of citation chasing starts from, and what the history keeps of it."""

from collections.abc import Sequence

from citewalk.core.entry import Entry
from citewalk.fronts.python.project_papers import as_matched, resolve_entries
from citewalk.fronts.python.recommender import Recommender
from citewalk.operations.messages.links import DIRECTIONS, Links, LinksRequest
from citewalk.project.decisions import Decision
from citewalk.project.shown import Round, ShownPaper, names_of

_FINAL_REASONS = ("outside", "no_list", "deleted", "unlisted")
"""Why links may be missing though their seed needs no further round."""


def unchased(
    included: list[Decision], rounds: list[Round], asked: LinksRequest, snapshot: str
) -> list[Decision]:
    """A round that was not online holds only for its snapshot, and one with years for those."""
    valid = [
        it
        for it in rounds
        if (it.online or it.snapshot == snapshot)
        and it.min_year in (None, asked.min_year)
        and it.max_year in (None, asked.max_year)
    ]
    chased = [
        {name for it in valid for name in it.chased.get(direction, ())}
        for direction in DIRECTIONS[asked.direction]
    ]
    return [it for it in included if any(map(set(names_of(it.paper)).isdisjoint, chased))]


def round_of(
    number: int,
    asked: LinksRequest,
    answer: Links,
    seeds: Sequence[Decision],
    source: Recommender,
    online: bool,
) -> Round:
    """What the history keeps. The answer is from `source`, and has its ids."""
    entries = [*(it.paper for it in seeds), *(Entry(id=it) for it in answer.seeds)]
    works = [as_matched(it).work for it in resolve_entries(source, entries)]
    own = [names_of(it.paper)[0] for it in seeds]
    by_work = dict(zip(works, own, strict=False))
    names = {
        it: by_work.get(work, it) for it, work in zip(answer.seeds, works[len(own) :], strict=True)
    }
    left = {(it.seed, it.direction) for it in answer.missing if it.reason not in _FINAL_REASONS}
    is_cut = len(answer.papers) == asked.k
    return Round(
        round=number,
        direction=asked.direction,
        online=online,
        snapshot=answer.snapshot,
        seeds=own,
        chased={
            way: [name for seed, name in names.items() if not (is_cut or (seed, way) in left)]
            for way in DIRECTIONS[asked.direction]
        },
        linked=answer.linked,
        already_seen=answer.excluded,
        papers=[
            ShownPaper(
                name=names_of(it.as_entry())[0],
                title=it.title,
                cites=[names[seed] for seed in it.cites],
                cited_by=[names[seed] for seed in it.cited_by],
            )
            for it in answer.papers
        ],
        complete=answer.complete,
        k=asked.k,
        min_year=asked.min_year,
        max_year=asked.max_year,
    )
