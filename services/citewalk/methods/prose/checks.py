"""Scores citations and claims, each with a logistic regression that `benchmarks.prose` fits."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from importlib.resources import files

import msgspec
from msgspec import Struct

from citewalk._native import Deadline
from citewalk.corpus.view import View
from citewalk.methods.prose.claim_features import DraftClaims
from citewalk.methods.prose.fit_features import DraftFit, Fit
from citewalk.methods.prose.sentences import Sentence


class Regression(Struct, frozen=True):
    weights: dict[str, float]
    threshold: float
    """A higher score is a finding. It stands in for the intercept."""
    strict_threshold: float = math.inf
    """A tenth as many sound sentences score above it."""

    def strict(self) -> "Regression":
        return Regression(self.weights, self.strict_threshold)

    def margin(self, features: Mapping[str, float]) -> float:
        return float(sum(it * features[name] for name, it in self.weights.items()) - self.threshold)


@cache
def bundled() -> dict[str, Regression]:
    """By kind of finding."""
    content = (files(__package__) / "weights.json").read_bytes()
    return msgspec.json.decode(content, type=dict[str, Regression])


def misfits(
    view: View, sentences: Sequence[Sentence], model: Regression, deadline: Deadline
) -> Iterator[tuple[float, int, Fit]]:
    """Each citation that fits badly, after its margin and its sentence's place."""
    draft = DraftFit(view, sentences)
    for place in range(len(sentences)):
        for fit in draft.of(place):
            deadline.check()
            if (margin := model.margin(fit.features)) > 0:
                yield margin, place, fit


def uncited_claims(
    view: View, sentences: Sequence[Sentence], model: Regression, deadline: Deadline
) -> Iterator[tuple[float, int]]:
    """The margin and the place of each sentence that seems to want a citation."""
    draft = DraftClaims(view, sentences)
    for place in range(len(sentences)):
        deadline.check()
        features = draft.of(place)
        if features and (margin := model.margin(features)) > 0 and not draft.is_covered(place):
            yield margin, place
