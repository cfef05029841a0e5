"""The open-corpus queries: the test papers' markers that still have an answer."""

import random
from dataclasses import replace

import numpy as np
from msgspec import Struct

from citewalk.corpus.arrays import NONE, Numbers, numbers
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.snapshot import UNDATED, Snapshot
from citewalk.corpus.view import View
from citewalk.evaluation.contexts.passages import in_the_same_sentence
from citewalk.operations.messages.evaluate import ContextEvaluationRequest

TEST_SHARE = 5
"""By default, one citing paper in this many is a test paper."""


class Marker(Struct, frozen=True, array_like=True):
    number: int
    context: int
    answers: list[int]

    def listed_answers(self, view: View) -> Numbers:
        """Its answers as a list names them, which is once for each work."""
        return numbers(dict.fromkeys(view.listed_as(numbers(self.answers)).tolist()))


def choose_test_papers(snapshot: Snapshot, request: ContextEvaluationRequest) -> Numbers:
    if request.test_papers:
        return np.unique(require_papers(snapshot, request.test_papers, "These test papers are"))
    citing = np.unique(snapshot.text.texts.citing).tolist()
    return numbers(
        sorted(random.Random(request.seed).sample(citing, -(-len(citing) // TEST_SHARE)))
    )


def past_view(snapshot: Snapshot, year: int, papers: Numbers) -> View:
    """The corpus as it stood when a year began, for asking about some of that year's papers."""
    view = View.before_year(snapshot, year)
    return replace(view, withheld=view.with_versions(papers)).for_testing(NONE)


def by_year(snapshot: Snapshot, papers: Numbers) -> dict[int, Numbers]:
    """The papers by the year of their day, earliest first. Undated ones are left out."""
    papers = papers[snapshot.days[papers] != UNDATED]
    years = snapshot.days[papers].astype("datetime64[D]").astype("datetime64[Y]").astype(int) + 1970
    return {year: papers[years == year] for year in np.unique(years).tolist()}


def markers_of(view: View, papers: Numbers) -> list[Marker]:
    """Every marker of these papers, in order, with those of its answers that the view has."""
    texts, markers = view.snapshot.text.texts, dict[int, Marker]()
    contexts = np.flatnonzero(np.isin(texts.citing, papers))
    cited, works = texts.cited[contexts], view.snapshot.works
    usable = view.has(cited) & (works[cited] != works[texts.citing[contexts]])
    for context, paper, is_answer in zip(contexts.tolist(), cited.tolist(), usable, strict=True):
        number = int(texts.markers[context])
        marker = markers.setdefault(number, Marker(number, context, []))
        if is_answer and paper not in marker.answers:
            marker.answers.append(paper)
    return [markers[number] for number in sorted(markers)]


def sampled(markers: list[Marker], wanted: int | None, seed: int) -> list[Marker]:
    if wanted is None or wanted >= len(markers):
        return markers
    return [markers[at] for at in sorted(random.Random(seed).sample(range(len(markers)), wanted))]


def with_its_group(view: View, marker: Marker) -> Marker:
    """The first of the markers that stand at its place, with the answers of them all.

    Some corpora make "(Li, 2020; Wu, 2021)" two markers, where a draft would have one gap.
    """
    texts, works = view.snapshot.text.texts, view.snapshot.works
    contexts, distances = in_the_same_sentence(view.snapshot, marker.context)
    contexts = contexts[distances == 0]
    cited = np.unique(texts.cited[contexts])
    cited = cited[view.has(cited) & (works[cited] != works[texts.citing[marker.context]])]
    return Marker(int(texts.markers[contexts].min()), marker.context, cited.tolist())


def other_references(view: View, citing: int, marker: Marker) -> Numbers:
    """The citing paper's references in the view, less every version of the marker's answers."""
    listed = view.snapshot.references.entries(numbers([citing]))[1]
    return np.setdiff1d(listed[view.has(listed)], view.with_versions(numbers(marker.answers)))
