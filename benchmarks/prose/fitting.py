"""Fits a check's regression to drafts with planted faults, and sets its threshold."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from sklearn.linear_model import LogisticRegression

from benchmarks.prose.drafts import Draft
from benchmarks.prose.faults import stripped, swapped
from citewalk.corpus.view import View
from citewalk.methods.prose.checks import Regression
from citewalk.methods.prose.claim_features import DraftClaims
from citewalk.methods.prose.fit_features import DraftFit

FAULTS = {"misfit": ("own reference", "random paper"), "uncited": ("stripped",)}
RATES = {"misfit": 0.05, "uncited": 0.1}
"""The shares of citations that are swapped, and of cited sentences that are stripped."""
MORE_IN_TRAINING = 2
FALSE_IN_100_REFERENCES = (0.3, 0.03)
"""What the threshold allows, and the strict one."""


@dataclass(frozen=True)
class Sample:
    """Drafts, and a view without their papers' references and sentences."""

    view: View
    drafts: list[Draft]
    strangers: list[int]
    """Papers to swap in, each as often as the view cites it."""

    def planted(
        self, draft: Draft, fault: str, rate: float, rng: random.Random
    ) -> tuple[Draft, set[object]]:
        if fault == "stripped":
            return stripped(draft, rate, rng)
        return swapped(draft, rate, self.strangers if fault == "random paper" else [], rng)

    def excerpts(self) -> "Sample":
        rng = random.Random(0)
        drafts = [
            it.excerpt(rng.choice(it.sentences).paragraph, rng.randint(1, 4)) for it in self.drafts
        ]
        return Sample(self.view, drafts, self.strangers)


class Examples(NamedTuple):
    features: list[dict[str, float]]
    is_fault: list[bool]
    references: float
    """Of the drafts, less the share whose citations were changed."""


def examples(kind: str, sample: Sample) -> Examples:
    rng, rate, found = random.Random(0), RATES[kind] * MORE_IN_TRAINING, []
    drafts = [*sample.drafts, *(sample.excerpts().drafts if kind == "misfit" else ())]
    for number, draft in enumerate(drafts):
        # A random paper is the easier fault, so it has a third of the drafts.
        planted, faults = sample.planted(draft, FAULTS[kind][-(number % 3 == 0)], rate, rng)
        found += [(it, key in faults) for key, it in _features(kind, sample.view, planted)]
    references = sum(len(it.references) for it in drafts) * (1 - rate * (kind == "misfit"))
    return Examples([it for it, _ in found], [it for _, it in found], references)


def _features(kind: str, view: View, draft: Draft) -> Iterator[tuple[object, dict[str, float]]]:
    sentences = draft.as_seen()
    fits, claims = DraftFit(view, sentences), DraftClaims(view, sentences)
    for place in range(len(sentences)):
        if kind == "misfit":
            yield from (((place, it.marker.offset, it.paper), it.features) for it in fits.of(place))
        elif (features := claims.of(place)) and not claims.is_covered(place):
            yield place, features


def fit(sets: Sequence[Examples], without: str = "") -> Regression:
    """The thresholds keep the false findings of every set within bounds.

    `without` names a group of features to leave out.
    """
    names = [it for it in sets[0].features[0] if it.split(".")[0] != without]
    tables = [np.array([[row[name] for name in names] for row in it.features]) for it in sets]
    rows = np.vstack(tables)
    scales = rows.std(axis=0) + 1e-9
    model = LogisticRegression(solver="newton-cholesky")
    model.fit((rows - rows.mean(axis=0)) / scales, np.concatenate([it.is_fault for it in sets]))
    weights = (model.coef_[0] / scales).round(3)

    def threshold(false: float) -> float:
        highest = (
            np.sort(table[~np.array(it.is_fault)] @ weights)[::-1][int(false * it.references / 100)]
            for table, it in zip(tables, sets, strict=True)
        )
        return round(float(max(highest)), 3)

    named = dict(zip(names, weights.tolist(), strict=True))
    return Regression(named, *map(threshold, FALSE_IN_100_REFERENCES))
