"""Examples for `fusion` with text: a paper's own words, with any number of its references."""

import random
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from citewalk._native import tokenise
from citewalk.core.progress import Progress
from citewalk.corpus.arrays import Numbers, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.vectors import meaning_of
from citewalk.corpus.view import View
from citewalk.evaluation.seeds.queries import Trial
from citewalk.evaluation.seeds.query_text import WHOLE_TEXT, query_text
from citewalk.evaluation.training.examples import Example, Examples, gather
from citewalk.evaluation.training.seed_examples import query_papers
from citewalk.methods.fusion.fusion import MEANING_MODEL, text_model
from citewalk.methods.fusion.model import Columns
from citewalk.methods.fusion.text_features import text_features
from citewalk.methods.query import Query, WorkText
from citewalk.methods.registry import choose
from citewalk.operations.ranking.rank import ListOptions, Ranker

ALL_SEEDS = 1000
SEED_COUNTS = {0: 26, 1: 17, 2: 5, 3: 12, 5: 4, 10: 6, ALL_SEEDS: 30}
TEXTS = {"whole": 50, "abstract": 12, "title": 15, "words": 23}
"""How often, in a hundred queries, each number of seeds and each kind of text is asked."""
LEADING = ("about.peer_votes/tenth", "about.agreed_votes/tenth", "about.new/tenth")


class TextTrial(NamedTuple):
    trial: Trial
    text: str


def text_examples(
    snapshot: Snapshot, before: int | None, excluded: Numbers, count: int, progress: Progress
) -> Examples:
    """Training and validation examples, with embeddings if a query would have them."""
    rng = random.Random(0)
    training, validation = (
        [it for paper in papers if tokenise((it := text_trial(rng, snapshot, *paper)).text)]
        for papers in query_papers(snapshot, before, excluded, count)
    )

    def for_training(asked: TextTrial) -> Example:
        example = example_for(snapshot, *asked, with_baseline=False)
        return example.thinned(LEADING, np.random.default_rng(asked.trial.paper))

    def for_validation(asked: TextTrial) -> Example:
        return example_for(snapshot, *asked)

    return Examples(
        list(gather(for_training, training, "fusion with text: making examples", progress)),
        list(gather(for_validation, validation, "fusion with text: validation set", progress)),
    )


def example_for(
    snapshot: Snapshot, trial: Trial, text: str, *, with_baseline: bool = True
) -> Example:
    view, query, excluded, hidden = trial.posed(snapshot)

    paper = trial.paper
    whole = query_text(snapshot, paper, WHOLE_TEXT)

    def features(view: View, query: Query) -> tuple[Numbers, Columns]:
        if snapshot.vectors and text == whole and text_model(snapshot) == MEANING_MODEL:
            # The paper's own vector is that of this text, and encoding takes most of the time.
            return text_features(view, query, snapshot.vectors.of(numbers([paper]))[0])
        return text_features(view, query, meaning_of(snapshot, query.about.prose))

    ranker = Ranker(view, replace(query, about=WorkText.of(text)), ListOptions(10, excluded))
    baseline = choose(["text-bm25"], {})[0] if with_baseline else None
    return Example.of(ranker, features, hidden, baseline)


def _known_only_from_query(snapshot: Snapshot, cited: Numbers) -> list[int]:
    """Those that the corpus has only because the query cites them. Uncited, they stand out."""
    bare = np.array([not it for it in snapshot.abstracts.take(cited)])
    bare &= (snapshot.references.degrees(cited) == 0) & (snapshot.citers.degrees(cited) == 1)
    found: list[int] = [] if bare.all() else cited[bare].tolist()
    return found


def text_trial(
    rng: random.Random, snapshot: Snapshot, paper: int, references: list[int]
) -> TextTrial:
    """Every reference that is not a seed is an answer."""
    [count] = rng.choices(list(SEED_COUNTS), list(SEED_COUNTS.values()))
    most = len(references) - max(1, round(len(references) * rng.uniform(0.1, 0.35)))
    seeds = set(rng.sample(references, min(count, most)))
    others = sorted(set(references) - seeds)
    excluded = _known_only_from_query(snapshot, numbers(others))
    trial = Trial("", paper, sorted(seeds), sorted(set(others) - set(excluded)), excluded)

    own = numbers([paper])
    [title], [abstract] = snapshot.titles.take(own), snapshot.abstracts.take(own)
    texts = {
        "whole": query_text(snapshot, paper, WHOLE_TEXT),
        "abstract": abstract,
        "title": title,
        "words": query_text(snapshot, paper, rng.randint(2, 5)),
    }
    [kind] = rng.choices(list(TEXTS), list(TEXTS.values()))
    return TextTrial(trial, texts[kind] or title)
