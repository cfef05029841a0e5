"""Examples for `context-fusion`: markers of papers whose references and sentences are withheld.

Where the citing papers span years, a marker sees only the years before its own. Otherwise it sees
every citing paper outside its fold.
"""

import random
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from citewalk._native import Deadline
from citewalk.core.progress import Progress
from citewalk.corpus.arrays import NONE, Numbers, Sparse, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.evaluation.contexts.markers import (
    Marker,
    by_year,
    markers_of,
    other_references,
    past_view,
    sampled,
)
from citewalk.evaluation.contexts.passages import context_queries
from citewalk.evaluation.training.examples import Example, Examples, gather
from citewalk.methods.fusion.context_features import context_features
from citewalk.methods.query import WorkText
from citewalk.methods.registry import choose_for_context
from citewalk.operations.ranking.rank import ListOptions, Ranker

FOLDS = 6
"""A paper's own contexts must not be in the indexes that it is asked against, so each fold has
its own. They cost seconds to build, so only the first few are used."""
TRAINING_FOLDS = 3
LEAST_SHARE_OF_A_PERIOD = 0.1
"""Of the citing papers, both for the years that are asked and for the years before them."""
MARKERS_IN_VALIDATION = 1000
WITH_REFERENCES_SHARE = 0.2
WITHOUT_DRAFT_SHARE = 0.15
LEADING = ("search.all/tenth", "draft.with_sentence/tenth", "sentences.votes/tenth")


def context_examples(
    snapshot: Snapshot,
    before: int | None,
    excluded: Numbers,
    count: int,
    progress: Progress,
    *,
    with_contexts: bool = True,
) -> Examples:
    """Training and validation examples. Without contexts, views have no citing sentences."""
    citing = np.unique(snapshot.text.texts.citing)
    years = snapshot.years[citing]
    barred = np.union1d(excluded, citing[(years >= before) | (years == 0)] if before else excluded)
    papers = np.setdiff1d(citing, barred).tolist()
    random.Random(0).shuffle(papers)
    folds = _by_year(snapshot, numbers(papers)) or _at_random(snapshot, numbers(papers))

    examples = Examples([], [])
    asked = [sum(len(fold.training) for fold in folds), sum(len(it.validation) for it in folds)]
    for number, fold in enumerate(folds, 1):
        step = f"context-fusion: fold {number}"
        progress(f"{step}, indexing", None)
        view = replace(fold.view, with_sentences=with_contexts).for_testing(barred)
        for found, own, wanted, training in (
            (examples.training, fold.training, count / max(asked[0], 1), True),
            (examples.validation, fold.validation, MARKERS_IN_VALIDATION / max(asked[1], 1), False),
        ):
            answerable = [marker for marker in markers_of(view, own) if marker.answers]
            markers = sampled(answerable, round(wanted * len(own)), 0)
            found.extend(
                gather(partial(example_for, view, training=training), markers, step, progress)
            )
    return examples


class _Fold(NamedTuple):
    """A view, and the papers whose markers are asked in it."""

    view: View
    training: Numbers
    validation: Numbers


def _at_random(snapshot: Snapshot, papers: Numbers) -> list[_Fold]:
    folds = []
    for number in range(TRAINING_FOLDS + 1):
        own = papers[number::FOLDS]
        parts = (own, NONE) if number < TRAINING_FOLDS else (NONE, own)
        folds.append(_Fold(View.present(snapshot).for_testing(own), *parts))
    return folds


def _by_year(snapshot: Snapshot, papers: Numbers) -> list[_Fold]:
    """The largest years that have a past to learn from. Empty unless the papers span years."""
    years, earlier, least = {}, 0, LEAST_SHARE_OF_A_PERIOD * len(papers)
    for year, own in by_year(snapshot, papers).items():
        if earlier >= least:
            years[year] = own
        earlier += len(own)
    if sum(map(len, years.values())) < least:
        return []
    largest = sorted(years.items(), key=lambda it: (len(it[1]), it[0]))[-TRAINING_FOLDS:]
    return [
        _Fold(past_view(snapshot, year, own), np.delete(own, np.s_[::FOLDS]), own[::FOLDS])
        for year, own in largest
    ]


def example_for(view: View, marker: Marker, *, training: bool) -> Example:
    [(citing, query)] = context_queries(view.snapshot, [marker.context], Deadline())
    rng = np.random.default_rng(marker.number)
    if training and rng.random() < WITH_REFERENCES_SHARE:
        known = rng.permutation(other_references(view, citing, marker))
        known = known[: rng.choice([3, 10, len(known), len(known)])]
        query = replace(query, seeds=Sparse.ones(view.with_versions(known)))
    if training and rng.random() < WITHOUT_DRAFT_SHARE:
        query = replace(query, about=WorkText(year=query.about.year))
    ranker = Ranker(view, query, ListOptions(10, numbers([citing])))
    baseline = None if training else choose_for_context(["bm25"], {})[0]
    example = Example.of(ranker, context_features, marker.listed_answers(view), baseline)
    return example.thinned(LEADING, rng) if training else example
