"""Whether suggestions are right as often as their confidence says."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from citewalk.operations.results.confidence import is_weak

BANDS = 10


class Judged(NamedTuple):
    """A list's first suggestions: the confidence of each, and whether it was really cited."""

    confidences: Sequence[float]
    cited: Sequence[bool]


class Band(Struct, frozen=True):
    """The suggestions whose confidence is from `least` to a tenth more."""

    least: float
    suggestions: int
    confidence: float
    cited: float


class Reliability(Struct, frozen=True):
    error: float
    """The expected calibration error: each band's gap, weighted by its share of suggestions."""
    bands: list[Band]


class Calibration(Struct, frozen=True):
    places: int
    """Markers that stand side by side are one place."""
    first: Reliability
    top_10: Reliability
    weak: float
    """The share of lists that are called weak."""
    found_in_weak: float | None
    """The share of those that have a cited paper in their top 10."""
    found_in_others: float | None


def calibration_of(lists: Sequence[Judged]) -> Calibration:
    weak = np.array([is_weak(it.confidences) for it in lists])
    found = np.array([any(it.cited) for it in lists])
    return Calibration(
        places=len(lists),
        first=reliability(lists, 1),
        top_10=reliability(lists, 10),
        weak=float(weak.mean()),
        found_in_weak=float(found[weak].mean()) if weak.any() else None,
        found_in_others=None if weak.all() else float(found[~weak].mean()),
    )


def reliability(lists: Sequence[Judged], depth: int) -> Reliability:
    confidences = np.array([value for it in lists for value in it.confidences[:depth]])
    cited = np.array([value for it in lists for value in it.cited[:depth]])
    which = (confidences * BANDS).astype(int).clip(max=BANDS - 1)
    bands = []
    for band in np.unique(which).tolist():
        own = which == band
        means = float(confidences[own].mean()), float(cited[own].mean())
        bands.append(Band(band / BANDS, int(own.sum()), *means))
    error = sum(it.suggestions * abs(it.confidence - it.cited) for it in bands)
    return Reliability(error / max(len(cited), 1), bands)
