"""Examples for `context-fusion`: markers of papers that are withheld, as in the open corpus."""

import random
from dataclasses import replace
from functools import partial

import numpy as np

from citewalk._native import Deadline
from citewalk.core.progress import Progress
from citewalk.corpus.arrays import Numbers, numbers
from citewalk.corpus.library import Library
from citewalk.corpus.snapshot import Snapshot
from citewalk.evaluation.contexts.markers import Marker, markers_of, other_references, sampled
from citewalk.evaluation.contexts.passages import passages
from citewalk.evaluation.training.examples import Example, Examples, gather, recall_at_10
from citewalk.methods.context import bm25
from citewalk.methods.context.passage import Manuscript
from citewalk.methods.fusion.context_features import context_features

FOLDS = 6
"""A paper's own contexts must not be in the indexes that it is asked against, so each fold has
its own. They cost seconds to build, so only the first few are used."""
TRAINING_FOLDS = 3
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
    """Without contexts, the examples are those of a corpus that has only titles and abstracts."""
    citing = np.unique(snapshot.text.texts.citing)
    years = snapshot.years[citing]
    barred = np.union1d(excluded, citing[(years >= before) | (years == 0)] if before else excluded)
    papers = np.setdiff1d(citing, barred).tolist()
    random.Random(0).shuffle(papers)

    def fold(number: int, wanted: int, training: bool) -> list[Example]:
        withheld, step = numbers(papers[number::FOLDS]), f"context-fusion: fold {number + 1}"
        progress(f"{step}, indexing", None)
        library = Library(snapshot, np.union1d(barred, withheld), with_contexts=with_contexts)
        markers = sampled([it for it in markers_of(library, withheld) if it.answers], wanted, 0)
        return list(
            gather(partial(example_for, library, training=training), markers, step, progress)
        )

    folds = [fold(number, count // TRAINING_FOLDS, True) for number in range(TRAINING_FOLDS)]
    return Examples(
        [it for own in folds for it in own], fold(TRAINING_FOLDS, MARKERS_IN_VALIDATION, False)
    )


def example_for(library: Library, marker: Marker, *, training: bool) -> Example:
    [(citing, passage)] = passages(library.snapshot, [marker.context], Deadline())
    answers, own, rng = (
        numbers(marker.answers),
        numbers([citing]),
        np.random.default_rng(marker.number),
    )
    if training and rng.random() < WITH_REFERENCES_SHARE:
        known = rng.permutation(other_references(library, citing, marker))
        passage = replace(
            passage, seeds=np.sort(known[: rng.choice([3, 10, len(known), len(known)])])
        )
    if training and rng.random() < WITHOUT_DRAFT_SHARE:
        passage = replace(passage, manuscript=Manuscript(year=passage.manuscript.year))
    papers, columns = context_features(library, passage)
    example = Example.of(papers, columns, answers).only(papers != citing)
    if training:
        return example.thinned(LEADING, rng)
    baseline = recall_at_10(
        bm25.score(library, passage, bm25.Bm25Params()), answers, own, len(answers)
    )
    return replace(example, baseline=baseline)
