"""Examples for `context-fusion`: markers of papers whose references and sentences are withheld.

Where the citing papers span years, a marker sees only the years before its own. Otherwise it sees
every citing paper outside its fold.
"""

import random
from collections.abc import Iterable, Iterator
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
    with_its_group,
)
from citewalk.evaluation.contexts.passages import bare, context_queries
from citewalk.evaluation.training.examples import Example, Examples, gather
from citewalk.methods.fusion.context_features import VERSION, context_features
from citewalk.methods.query import Query, WorkText
from citewalk.methods.registry import choose_for_context
from citewalk.operations.ranking.rank import ListOptions, Ranker

FOLDS = 6
"""A paper's own contexts must not be in the indexes that it is asked against, so each fold has
its own. They cost seconds to build, so only the first few are used."""
TRAINING_FOLDS = 3
LEAST_SHARE_OF_A_PERIOD = 0.1
"""Of the citing papers, both for the years that are asked and for the years before them."""
MARKERS_IN_VALIDATION = 1000
WITH_REFERENCES_SHARE = 0.15
WITHOUT_SENTENCES_SHARE = 0.2
HEADINGS = ("", "introduction", "related work", "methods", "discussion")
LEADING = [
    f"{signal}/tenth@{VERSION}"
    for signal in ("search.all", "search.titles", "citers.with_sentence", "sentences.votes")
]


class Fold(NamedTuple):
    """A view, and the papers whose markers are asked in it."""

    view: View
    training: Numbers
    validation: Numbers


class Question(NamedTuple):
    """A marker, with its citing paper and its query."""

    marker: Marker
    citing: int
    query: Query

    def ranker(self, view: View) -> Ranker:
        return Ranker(view, self.query, ListOptions(10, numbers([self.citing])))


def context_examples(
    snapshot: Snapshot, before: int | None, excluded: Numbers, count: int, progress: Progress
) -> Examples:
    """Training and validation examples. Some of the former see no citing sentence."""
    folds, examples = folds_of(snapshot, before, excluded), Examples([], [])
    each = count / max(sum(len(fold.training) for fold in folds), 1)
    each_held_out = MARKERS_IN_VALIDATION / max(sum(len(fold.validation) for fold in folds), 1)
    for number, (view, training, validation) in enumerate(folds, 1):
        step = f"context-fusion: fold {number}"
        progress(f"{step}, indexing", None)
        cut = round(len(training) * WITHOUT_SENTENCES_SHARE)
        for seen, own in (
            (view, training[cut:]),
            (replace(view, with_sentences=False), training[:cut]),
        ):
            examples.training.extend(
                training_examples(seen, own, round(each * len(own)), step, progress)
            )
        asked = questions(
            view, answerable(view, validation, round(each_held_out * len(validation)))
        )
        examples.validation.extend(
            gather(partial(validation_example, view), list(asked), step, progress)
        )
    return examples


def folds_of(
    snapshot: Snapshot, before: int | None, excluded: Numbers, *, in_time: bool = True
) -> list[Fold]:
    """The folds, whose views lack the references and sentences of later and excluded papers."""
    citing = np.unique(snapshot.text.texts.citing)
    years = snapshot.years[citing]
    barred = np.union1d(excluded, citing[(years >= before) | (years == 0)] if before else excluded)
    papers = np.setdiff1d(citing, barred).tolist()
    random.Random(0).shuffle(papers)
    folds = (in_time and _by_year(snapshot, numbers(papers))) or _at_random(snapshot, papers)
    return [fold._replace(view=fold.view.for_testing(barred)) for fold in folds]


def _at_random(snapshot: Snapshot, papers: list[int]) -> list[Fold]:
    folds = []
    for number in range(TRAINING_FOLDS + 1):
        own = numbers(papers[number::FOLDS])
        parts = (own, NONE) if number < TRAINING_FOLDS else (NONE, own)
        folds.append(Fold(View.present(snapshot).for_testing(own), *parts))
    return folds


def _by_year(snapshot: Snapshot, papers: Numbers) -> list[Fold]:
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
        Fold(past_view(snapshot, year, own), np.delete(own, np.s_[::FOLDS]), own[::FOLDS])
        for year, own in largest
    ]


def answerable(view: View, papers: Numbers, count: int) -> list[Marker]:
    return sampled([marker for marker in markers_of(view, papers) if marker.answers], count, 0)


def questions(view: View, markers: list[Marker]) -> Iterator[Question]:
    queries = context_queries(view.snapshot, (marker.context for marker in markers), Deadline())
    return (Question(marker, *asked) for marker, asked in zip(markers, queries, strict=True))


def as_users_ask(view: View, question: Question) -> Question:
    """The question with a random part of what is known about its paper."""
    marker, citing, query = question
    rng = np.random.default_rng(marker.number)
    about, draw = query.about, rng.random()
    if draw < 0.2:
        query = bare(query)
    elif draw < 0.25:
        query = replace(query, about=WorkText(year=about.year))
    elif draw < 0.3:
        query = replace(query, about=WorkText(about.title, year=about.year))
    elif draw < 0.38:
        # A pasted paragraph is its own draft, and its heading is read as the title.
        heading = HEADINGS[rng.integers(len(HEADINGS))].split()
        query = replace(query, about=WorkText(heading, (), query.passage.window, about.year))
    if rng.random() < WITH_REFERENCES_SHARE:
        known = rng.permutation(
            other_references(view, citing, with_its_group(view, question.marker))
        )
        known = known[: rng.choice([3, 10, len(known), len(known)])]
        query = replace(query, seeds=Sparse.ones(view.with_versions(known)))
    return Question(marker, citing, query)


def training_examples(
    view: View, papers: Numbers, count: int, step: str, progress: Progress
) -> Iterable[Example]:
    def example(question: Question) -> Example:
        answers = with_its_group(view, question.marker).listed_answers(view)
        found = Example.of(
            as_users_ask(view, question).ranker(view), context_features, answers, None
        )
        return found.thinned(LEADING, np.random.default_rng(question.marker.number))

    return gather(example, list(questions(view, answerable(view, papers, count))), step, progress)


def validation_example(view: View, question: Question) -> Example:
    [baseline] = choose_for_context(["bm25"], {})
    answers = question.marker.listed_answers(view)
    return Example.of(question.ranker(view), context_features, answers, baseline)
