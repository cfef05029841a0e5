"""Lenses: named presets, each a method with filters of its own."""

from dataclasses import dataclass, replace

import numpy as np

from citewalk.core.validation import unknown_name
from citewalk.corpus.arrays import Numbers, Sparse
from citewalk.corpus.view import View

RECENT_YEARS = 3
DAYS_TO_PUBLISH = 180
NEWEST_BONUS = 0.5
"""What the recent lens adds to the last twelve months' scores, whose citers are yet to come."""
LATER_BONUS = 1.5
"""And to those of the year after the view's day, whose references the corpus mostly lacks too."""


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
        """The rankers have learned that a work seldom cites a paper of its own day.

        Where papers have only a year, that would rule out the whole of the newest one.
        """
        return replace(view, days_ahead=DAYS_TO_PUBLISH) if self.recent else view

    def adjusted(self, view: View, scores: Sparse) -> Sparse:
        if not self.recent:
            return scores
        after = view.snapshot.days[scores.numbers].astype(float) - view.day
        bonuses = np.select([after > 366, after > 0, after > -365], [0, LATER_BONUS, NEWEST_BONUS])
        return Sparse(scores.numbers, scores.values + bonuses)

    def keep(self, view: View, seeds: Numbers, scores: Sparse) -> Sparse:
        papers, days = scores.numbers, view.snapshot.days
        if self.recent:
            first, end = recent_span(view)
            return scores.where((papers >= first) & (papers < end))
        if self.foundational:
            if len(seeds):
                early = days[papers] <= np.median(days[seeds])
            else:
                early = papers <= _median_cited(view)
            return scores.where(early & (view.citers.degrees(papers) > 0))
        return scores


def _median_cited(view: View) -> int:
    """The paper up to which the papers have half of the citations."""
    cited_so_far = view.snapshot.array("citers.offsets")[1 : view.end + 1]
    return int(np.searchsorted(cited_so_far, cited_so_far[-1] // 2)) if view.end else 0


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
