"""Lenses: named presets, each a method with filters of its own."""

from dataclasses import dataclass, replace

import numpy as np

from citewalk.core.validation import unknown_name
from citewalk.corpus.arrays import Numbers, Sparse
from citewalk.corpus.view import View

RECENT_YEARS = 3
LEAD_DAYS = 180
"""How long after a view's last day the recent lens expects the work to come out."""
NEWEST_BONUS = 0.5
"""What it adds to the scores of the last twelve months, whose citers are still to come."""


@dataclass(frozen=True)
class Lens:
    """A method, and whether its list keeps to unlinked, recent or early cited papers."""

    method: str = "fusion"
    unlinked: bool = False
    recent: bool = False
    foundational: bool = False

    def max_links(self, asked: int | None, seeds: Numbers) -> int | None:
        if not self.unlinked:
            return asked
        own = min(2, len(seeds) // 9)
        return own if asked is None else min(own, asked)

    def for_scoring(self, view: View) -> View:
        """The models have learned that a work seldom cites a paper of its own day.

        Where papers have only a year, that would rule out the whole of the newest one.
        """
        return replace(view, today=view.day + LEAD_DAYS) if self.recent else view

    def adjusted(self, view: View, scores: Sparse) -> Sparse:
        if not self.recent:
            return scores
        is_newest = view.snapshot.days[scores.numbers] > view.day - 365
        return Sparse(scores.numbers, scores.values + NEWEST_BONUS * is_newest)

    def keep(self, view: View, seeds: Numbers, scores: Sparse) -> Sparse:
        papers, days = scores.numbers, view.snapshot.days
        if self.recent:
            first, end = recent_span(view)
            return scores.where((papers >= first) & (papers < end))
        if self.foundational:
            if len(seeds):
                early = days[papers] <= np.median(days[seeds])
            else:
                early = papers < recent_span(view)[0]
            return scores.where(early & (view.citers.degrees(papers) > 0))
        return scores


def recent_span(view: View) -> tuple[int, int]:
    """The first number, and one past the last, of the papers that count as recent."""
    return view.span_of_years(min(max(view.year - RECENT_YEARS + 1, 1), 9999), 9999)


PLAIN = Lens()
LENSES = {
    "best": PLAIN,
    "non-obvious": Lens(unlinked=True),
    "recent": Lens(recent=True),
    "foundational": Lens(foundational=True),
    "surprising": Lens("logavk"),
}


def lens_named(name: str) -> Lens:
    if name not in LENSES:
        raise unknown_name("lens", name, LENSES)
    return LENSES[name]
