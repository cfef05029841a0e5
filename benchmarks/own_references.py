"""Measures `cite` on drafts that cite what their paper cites at all its other places.

python -m benchmarks.own_references CORPUS TEST_PAPERS [test|training] [PAPERS]

It compares barring those references, as seeds are, with suggesting them again. The test papers'
citations are withheld in both splits, and the constants of `context_references` come from the
training split.
"""

import random
import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np

from citewalk.corpus.arrays import NONE, Numbers, Sparse, among, numbers
from citewalk.corpus.lookup import require_papers
from citewalk.corpus.store import Corpus
from citewalk.corpus.view import View
from citewalk.evaluation.contexts.calibration import Judged, reliability
from citewalk.evaluation.contexts.markers import markers_of, sampled, with_its_group
from citewalk.evaluation.query_files import read_identifiers
from citewalk.evaluation.training.context_examples import Question, questions
from citewalk.methods.registry import choose_for_context
from citewalk.operations.cite_references import guided_by
from citewalk.operations.results.confidence import confidences

PLACES_A_PAPER = 10
THRESHOLDS = (0.3, 0.5, 0.7)
[CHOICE] = choose_for_context(["context-fusion"], {})


class Gap(NamedTuple):
    has_answer: bool
    is_cited_elsewhere: bool
    barred: Judged
    suggested: Judged


def judged(view: View, question: Question, references: Numbers, own: Numbers) -> Judged:
    query = replace(question.query, seeds=Sparse.ones(np.setdiff1d(references, own)))
    ranking = question._replace(query=query).ranker(view).rank(guided_by(CHOICE, references, own))
    chances = confidences(view, query, CHOICE, ranking.allowed, ranking.top, own) or []
    return Judged(
        chances, among(ranking.top.numbers, question.marker.listed_answers(view)).tolist()
    )


def gaps_of(view: View, paper: int) -> Iterator[Gap]:
    groups = (with_its_group(view, marker) for marker in markers_of(view, numbers([paper])))
    places = list({place.number: place for place in groups}.values())
    for question in questions(view, sampled(places, PLACES_A_PAPER, 0)):
        others = (place for place in places if place is not question.marker)
        references = view.with_versions(numbers({it for place in others for it in place.answers}))
        answers = question.marker.listed_answers(view)
        yield Gap(
            len(answers) > 0,
            bool(among(answers, references).any()),
            judged(view, question, references, NONE),
            judged(view, question, references, references),
        )


def report(gaps: list[Gap], name: str) -> None:
    answerable = [gap for gap in gaps if gap.has_answer]
    kinds = {
        "with an answer": answerable,
        "cited elsewhere": [gap for gap in answerable if gap.is_cited_elsewhere],
        "not cited elsewhere": [gap for gap in answerable if not gap.is_cited_elsewhere],
        "all": gaps,
    }
    for kind, own in kinds.items():
        lists = [getattr(gap, name) for gap in own]
        found = [np.mean([any(it.cited[:k]) for it in lists]) for k in (1, 10)]
        errors = [reliability(lists, k).error for k in (1, 10)]
        figures = " | ".join(f"{it:.3f}" for it in found + errors)
        print(f"| {name} | {kind} | {len(own)} | {figures} |")
    for least in THRESHOLDS:
        taken = [it.cited[0] for it in lists if it.cited and it.confidences[0] >= least]
        print(f"from {least}: {len(taken) / len(lists):.1%} filled, {np.mean(taken):.1%} right")


def main(corpus: str, test_papers: str, split: str = "test", count: str = "150") -> None:
    snapshot = Corpus(Path(corpus)).open()
    test = require_papers(snapshot, read_identifiers(Path(test_papers)), "These papers are")
    citing = np.unique(snapshot.text.texts.citing)
    pool = citing[np.isin(citing, snapshot.with_versions(test)) == (split == "test")].tolist()
    papers = sorted(random.Random(1).sample(pool, min(int(count), len(pool))))
    view = View.present(snapshot).for_testing(np.union1d(test, numbers(papers)))
    gaps = [gap for paper in papers for gap in gaps_of(view, paper)]
    print("| references | gaps | count | found at 1 | at 10 | calibration error at 1 | at 10 |")
    for name in ("barred", "suggested"):
        report(gaps, name)


if __name__ == "__main__":
    main(*sys.argv[1:])
