"""The open-corpus queries: the test papers' markers that still have an answer."""

import random

import numpy as np
from msgspec import Struct

from citewalk.corpus.arrays import Numbers, numbers
from citewalk.corpus.library import Library
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.snapshot import Snapshot
from citewalk.operations.messages.evaluate import ContextEvaluationRequest

TEST_SHARE = 5
"""By default, one citing paper in this many is a test paper."""


class Marker(Struct, frozen=True, array_like=True):
    number: int
    context: int
    answers: list[int]


def choose_test_papers(snapshot: Snapshot, request: ContextEvaluationRequest) -> Numbers:
    if request.test_papers:
        return np.unique(require_papers(snapshot, request.test_papers, "These test papers are"))
    citing = np.unique(snapshot.text.texts.citing).tolist()
    return numbers(
        sorted(random.Random(request.seed).sample(citing, -(-len(citing) // TEST_SHARE)))
    )


def markers_of(library: Library, papers: Numbers) -> list[Marker]:
    """Every marker of these withheld papers, by paper, with those of its answers that remain."""
    texts, markers = library.texts, dict[int, Marker]()
    for context in np.flatnonzero(np.isin(texts.citing, papers)).tolist():
        number, cited = int(texts.markers[context]), int(texts.cited[context])
        marker = markers.setdefault(number, Marker(number, context, []))
        if library.is_candidate(cited) and cited not in marker.answers:
            marker.answers.append(cited)
    return [markers[number] for number in sorted(markers)]


def sampled(markers: list[Marker], wanted: int | None, seed: int) -> list[Marker]:
    if wanted is None or wanted >= len(markers):
        return markers
    return [markers[at] for at in sorted(random.Random(seed).sample(range(len(markers)), wanted))]


def other_references(library: Library, citing: int, marker: Marker) -> Numbers:
    """The citing paper's remaining references, less the marker's answers."""
    listed = library.snapshot.references.entries(numbers([citing]))[1].tolist()
    return numbers(it for it in listed if library.is_candidate(it) and it not in marker.answers)
