"""Examples for `fusion`: papers as of their own day, with some of their references hidden."""

import random
from typing import NamedTuple

import numpy as np

from citewalk.core.progress import Progress
from citewalk.corpus.arrays import Numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.evaluation.seeds.queries import Trial, references_in_view
from citewalk.evaluation.training.examples import Example, Examples, gather
from citewalk.methods.fusion.seed_features import seed_features
from citewalk.methods.registry import choose
from citewalk.operations.ranking.rank import ListOptions, Ranker

LEAST_REFERENCES = 4
MOST_REFERENCES = 300
MOST_USES = 4
"""A small corpus asks about each paper this often, hiding other references each time."""
FEW_SEEDS = (1, 2, 3, 5, 10)
FEW_SEEDS_SHARE = 0.3
VALIDATION_SHARE = 0.08
LEADING = ("walk.paperrank/tenth", "cocitation.fourth/tenth", "cocitation.recent/tenth")


def seed_examples(
    snapshot: Snapshot, before: int | None, excluded: Numbers, count: int, progress: Progress
) -> Examples:
    """Training and validation examples. The latest papers are used only for validation."""
    rng, papers = random.Random(0), query_papers(snapshot, before, excluded, count)
    validation = [_trial(rng, *paper) for paper in papers.validation]
    training = [_trial(rng, *paper) for paper in papers.training]

    def for_training(trial: Trial) -> Example:
        thinning = np.random.default_rng(trial.paper)
        return example_for(snapshot, trial, with_baseline=False).thinned(LEADING, thinning)

    def for_validation(trial: Trial) -> Example:
        return example_for(snapshot, trial)

    return Examples(
        with_unlinked_lists(
            list(gather(for_training, training, "fusion: making examples", progress))
        ),
        list(gather(for_validation, validation, "fusion: validation set", progress)),
    )


def with_unlinked_lists(examples: list[Example]) -> list[Example]:
    """Each example again without its linked candidates, where an answer is left.

    Among all the candidates the unlinked ones seldom reach the top, so nothing else would teach
    the model to order them.
    """
    unlinked = (it.only(it.column("links.delta") == 0) for it in examples)
    return [*examples, *(it for it in unlinked if it.cited.any())]


def example_for(snapshot: Snapshot, trial: Trial, *, with_baseline: bool = True) -> Example:
    view, query, excluded, hidden = trial.posed(snapshot)
    baseline = choose(["paperrank"], {})[0] if with_baseline else None
    return Example.of(
        Ranker(view, query, ListOptions(10, excluded)), seed_features, hidden, baseline
    )


class QueryPapers(NamedTuple):
    """Papers to ask about, each with its references. One may be asked several times."""

    training: list[tuple[int, list[int]]]
    validation: list[tuple[int, list[int]]]


def query_papers(
    snapshot: Snapshot, before: int | None, excluded: Numbers, count: int
) -> QueryPapers:
    papers = _latest_papers(snapshot, before, excluded, count)
    held_out = int(len(papers) * VALIDATION_SHARE)
    # Longer reference lists are both more like real use and richer in answers.
    ordered = sorted(papers[held_out:], key=lambda paper: -min(len(paper[1]), 15))
    uses = [
        it for use in range(MOST_USES) for it in ordered if len(it[1]) >= LEAST_REFERENCES + 4 * use
    ]
    return QueryPapers(uses[:count], papers[:held_out])


def _latest_papers(
    snapshot: Snapshot, before: int | None, excluded: Numbers, count: int
) -> list[tuple[int, list[int]]]:
    """Papers with their references, latest first, since those are most like tomorrow's."""
    _, end = View.present(snapshot).span_of_years(1, before - 1 if before else 9999)
    papers = np.arange(end, dtype=np.uint32)
    listed = snapshot.references.degrees(papers)
    found = []
    for paper in np.setdiff1d(papers[listed >= LEAST_REFERENCES], excluded)[::-1].tolist():
        references = references_in_view(snapshot, paper)
        if LEAST_REFERENCES <= len(references) <= MOST_REFERENCES:
            found.append((paper, references))
        if len(found) >= count * 1.3:
            break
    return found


def _trial(rng: random.Random, paper: int, references: list[int]) -> Trial:
    """Split a paper's references into seeds, sometimes only a few, and hidden ones."""
    kept = len(references) - max(1, round(len(references) * rng.uniform(0.1, 0.2)))
    if rng.random() < FEW_SEEDS_SHARE:
        kept = min(kept, rng.choice(FEW_SEEDS))
    seeds = set(rng.sample(references, kept))
    return Trial("", paper, sorted(seeds), sorted(set(references) - seeds))
