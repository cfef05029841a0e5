"""Lenses: named presets, each a method with filters of its own."""

from dataclasses import dataclass

import numpy as np

from citewalk.core.validation import unknown_name
from citewalk.corpus.arrays import Numbers, Sparse
from citewalk.corpus.view import View

RECENT_YEARS = 3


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

    def keep(self, view: View, seeds: Numbers, scores: Sparse) -> Sparse:
        if self.recent:
            first, end = view.span_of_years(min(max(view.year - RECENT_YEARS + 1, 1), 9999), 9999)
            return scores.where((scores.numbers >= first) & (scores.numbers < end))
        if self.foundational:
            days = view.snapshot.days
            early = days[scores.numbers] <= np.median(days[seeds])
            return scores.where(early & (view.citers.degrees(scores.numbers) > 0))
        return scores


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
