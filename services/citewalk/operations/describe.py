"""One paper in full, and the shortest chain of citations from it to the seeds."""

from itertools import pairwise

import numpy as np

from citewalk import _native
from citewalk.core import limits
from citewalk.corpus.arrays import Numbers, Sparse, among, numbers
from citewalk.corpus.damage import blaming_damage
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.operations.about import About
from citewalk.operations.messages.describe import DescribeRequest, Description, Hop
from citewalk.operations.ranking.seeds import resolve_seeds
from citewalk.operations.results.papers import describe, records
from citewalk.operations.results.reasons import add_reasons

LONGEST_PATH = 12


class _TooFarError(Exception):
    pass


def detail(snapshot: Snapshot, request: DescribeRequest, deadline: _native.Deadline) -> Description:
    view = View.present(snapshot)
    with blaming_damage(snapshot):
        paper = require_papers(snapshot, [request.paper], "This paper is")
        resolved = resolve_seeds(view, request.seeds, {}, [], deadline)
        seeds, notices = np.setdiff1d(resolved.papers.numbers, paper), resolved.notices
        described, chain = describe(view, Sparse.zeros(paper), seeds), paper
        add_reasons(view, described, paper, seeds, About())
        if len(seeds):
            try:
                chain = _shortest_path(view, paper, seeds, deadline)
                notices += ["No chain of citations leads to your papers."] * (len(chain) == 1)
            except _TooFarError:
                notices.append("No short chain of citations leads to your papers.")
        hops = [
            Hop(paper=record, cites_previous=previous in view.references.entries(numbers([own]))[1])
            for (previous, own), record in zip(
                pairwise(chain), records(snapshot, Sparse.zeros(chain[1:])), strict=True
            )
        ]
        return Description(
            snapshot=snapshot.id,
            paper=described[0],
            abstract=snapshot.abstracts.take(paper)[0],
            keywords=snapshot.entity_names("keywords", paper)[0],
            path=hops,
            notices=notices,
        )


def _shortest_path(
    view: View, paper: Numbers, seeds: Numbers, deadline: _native.Deadline
) -> Numbers:
    """Breadth first from both ends, whichever is cheaper. Just the paper if there is no path."""
    links, near, far = view.links, [paper], [seeds]
    while not len(middle := near[-1][among(near[-1], far[-1])]):
        deadline.check()
        levels = min(near, far, key=lambda side: int(links.degrees(side[-1]).sum()))
        is_wide = links.degrees(levels[-1]).sum() > limits.ENTRIES_A_STEP
        if is_wide or len(near) + len(far) - 2 >= LONGEST_PATH:
            raise _TooFarError
        reached = links.spread(Sparse.ones(levels[-1]))[0]
        levels.append(reached[~among(reached, np.concatenate(levels[-2:]))])
        if not len(levels[-1]):
            return paper

    def least_linked(candidates: Numbers) -> int:
        """A path through a review that cites everything would say little."""
        return int(candidates[np.lexsort((candidates, links.degrees(candidates)))[0]])

    def trail(levels: list[Numbers]) -> list[int]:
        found = [least_linked(middle)]
        for level in reversed(levels[:-1]):
            neighbours = links.entries(numbers(found[-1:]))[1]
            found.append(least_linked(neighbours[among(neighbours, level)]))
        return found

    return numbers([*reversed(trail(near)), *trail(far)[1:]])
