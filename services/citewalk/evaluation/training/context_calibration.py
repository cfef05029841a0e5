"""Fits the confidence of a method's suggestions, on markers with and without an answer left."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from citewalk.core.progress import Progress
from citewalk.corpus.arrays import Floats, Mask, Numbers, Sparse
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.evaluation.contexts.markers import markers_of, sampled, with_its_group
from citewalk.evaluation.training.context_examples import (
    Question,
    as_users_ask,
    folds_of,
    questions,
)
from citewalk.methods.base import Method, Params
from citewalk.methods.fusion import context_fusion
from citewalk.methods.fusion.context_confidence import (
    Calibrator,
    Evidence,
    calibrator_of,
    evidence,
    with_calibrator,
)
from citewalk.methods.fusion.model import Model, bundled_model
from citewalk.methods.query import Query
from citewalk.methods.registry import Choice

MARKERS = 1500
PULL = 2.0
"""How strongly a weight is drawn to its prior value."""

Scorer = Callable[[View, Query], Sparse]


class JudgedList(NamedTuple):
    """A top 10, with which of its papers were cited, and whether the corpus had any that was."""

    evidence: Evidence
    cited: Mask
    is_answerable: bool


def calibrated(
    model: Model, snapshot: Snapshot, before: int | None, excluded: Numbers, progress: Progress
) -> Model:
    """The model with a calibrator, fitted on the papers that it was not trained on."""
    folds, lists = folds_of(snapshot, before, excluded), list[JudgedList]()
    each = MARKERS / max(sum(len(fold.validation) for fold in folds), 1)
    for number, (view, _, papers) in enumerate(folds):
        progress("context-fusion: calibrating", number / len(folds))
        asked = held_out(view, papers, round(each * len(papers)))
        lists += judged_lists(view, asked, partial(context_fusion.score_with, model))
    prior = calibrator_of(bundled_model(context_fusion.METHOD.name))
    assert prior
    return with_calibrator(model, fit_calibrator(lists, prior))


def held_out(view: View, papers: Numbers, count: int) -> list[Question]:
    """Random places where the papers cite, whether or not the view has their answers."""
    drawn = sampled(markers_of(view, papers), count, 0)
    markers = [group for it in drawn if (group := with_its_group(view, it)).number == it.number]
    return [as_users_ask(view, question) for question in questions(view, markers)]


def judged_lists(view: View, asked: Iterable[Question], score: Scorer) -> list[JudgedList]:
    method = Method("", "fusion", "", Params, lambda view, query, _: score(view, query), "passage")
    lists = []
    for question in asked:
        ranking = question.ranker(view).rank(Choice(method, {}, Params(), ""))
        if len(ranking.top.numbers):
            answers = question.marker.listed_answers(view)
            found = evidence(view, question.query, ranking.allowed, ranking.top)
            lists.append(JudgedList(found, np.isin(ranking.top.numbers, answers), len(answers) > 0))
    return lists


def fit_calibrator(lists: Sequence[JudgedList], prior: Calibrator) -> Calibrator:
    """Weights for the prior's features, which stay near the prior's where the lists are few."""
    rows = [(it.evidence.of_list, it.is_answerable) for it in lists]
    papers = [
        (
            it.evidence.of_list | {name: own[place] for name, own in it.evidence.of_papers.items()},
            cited,
        )
        for it in lists
        if it.is_answerable
        for place, cited in enumerate(it.cited)
    ]
    return Calibrator(_regression(rows, prior.in_corpus), _regression(papers, prior.this_paper))


def _regression(
    rows: Sequence[tuple[dict[str, float], bool]], prior: dict[str, float]
) -> dict[str, float]:
    """Logistic regression with a Gaussian prior."""
    from scipy.optimize import minimize
    from scipy.special import expit

    features = np.array([[row[name] for name in prior] for row, _ in rows]).reshape(-1, len(prior))
    labels, start = np.array([label for _, label in rows], float), np.array(list(prior.values()))

    def loss(weights: Floats) -> tuple[float, Floats]:
        odds, moved = features @ weights, weights - start
        value = (np.logaddexp(0, odds) - labels * odds).sum() + PULL * moved @ moved / 2
        return value, features.T @ (expit(odds) - labels) + PULL * moved

    weights = minimize(loss, start, jac=True, method="BFGS").x
    return dict(zip(prior, weights.round(4).tolist(), strict=True))
