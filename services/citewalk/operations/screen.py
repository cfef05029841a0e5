"""Screening: which undecided papers to read next, learned from the decisions so far."""

import numpy as np

from citewalk import _native
from citewalk.core.errors import NotFoundError
from citewalk.corpus.arrays import NONE, Mask, Numbers, Sparse, evenly_spaced
from citewalk.corpus.damage import blaming_damage
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.view import View
from citewalk.methods.screening.candidates import candidates
from citewalk.methods.screening.classifier import learn
from citewalk.methods.screening.features import features_of
from citewalk.operations.about import About, read_about
from citewalk.operations.messages.recommend import Paper
from citewalk.operations.messages.screen import Screening, ScreenRequest
from citewalk.operations.results.papers import describe
from citewalk.operations.results.screening_reasons import add_link_reasons, add_word_reasons
from citewalk.operations.screen_decisions import Decisions
from citewalk.operations.screen_stopping import stopping

MOST_SCORED_WHOLE = 20_000
"""Of more records than this, only candidates are scored."""
MOST_EXAMPLES = 2_000
"""Of each decision, among the papers that are not scored whole."""
NOTHING_TO_LEARN = (
    "With no included paper and no usable topic there is nothing to learn from yet, so the most "
    "cited papers come first."
)


def screen(snapshot: Snapshot, request: ScreenRequest, deadline: _native.Deadline) -> Screening:
    deadline.check()
    with blaming_damage(snapshot):
        decisions = Decisions.read(snapshot, request, deadline)
        about, is_open = read_about(snapshot, request.about), decisions.is_open()
        notices = snapshot.notices + decisions.notices
        if about.fault:
            notices.append(f"The topic was not used. {about.fault}")
        if not is_open.any():
            papers = []
        elif len(decisions.included) or about:
            papers = _most_likely(snapshot, decisions, about, is_open, request.k, deadline)
        elif request.included or request.included_bibliographies:
            raise NotFoundError(" ".join(["No included paper was found.", *notices]))
        else:
            papers = _most_cited(snapshot, decisions, is_open, request.k, deadline)
            notices.append(NOTHING_TO_LEARN)
        deadline.check()
        return Screening(
            snapshot=snapshot.id,
            papers=papers,
            remaining=int(np.count_nonzero(is_open)),
            stopping=stopping(request, decisions),
            notices=notices,
        )


def _most_likely(
    snapshot: Snapshot,
    decisions: Decisions,
    about: About,
    is_open: Mask,
    k: int,
    deadline: _native.Deadline,
) -> list[Paper]:
    topic = Sparse(about.terms, about.counts.astype(float))
    if np.count_nonzero(decisions.is_record) <= MOST_SCORED_WHOLE:
        scored = np.flatnonzero(decisions.is_record).astype(np.uint32)
    else:
        scored = candidates(snapshot, decisions.included, topic, is_open, k)
    included, excluded = (_examples(it, scored) for it in (decisions.included, decisions.excluded))
    deadline.check()
    features = features_of(snapshot, np.union1d(scored, np.append(included, excluded)))
    deadline.check()
    weights = learn(features, included, excluded, topic)
    scores = Sparse(features.works, (features.matrix @ weights).astype(float))
    best = Sparse(*_native.top(scores.where(is_open[features.works]), k, NONE))

    seeds = snapshot.with_versions(decisions.included)
    papers = describe(View.present(snapshot), decisions.as_listed(snapshot, best, deadline), seeds)
    add_word_reasons(snapshot, papers, best.numbers, features, weights, included, topic)
    add_link_reasons(snapshot, papers, best.numbers, seeds)
    return papers


def _examples(decided: Numbers, scored: Numbers) -> Numbers:
    """The decided works to learn from: all that are scored anyway, and a bounded number more."""
    others = evenly_spaced(np.setdiff1d(decided, scored), MOST_EXAMPLES)
    return np.union1d(np.intersect1d(decided, scored), others)


def _most_cited(
    snapshot: Snapshot, decisions: Decisions, is_open: Mask, k: int, deadline: _native.Deadline
) -> list[Paper]:
    works = np.flatnonzero(is_open).astype(np.uint32)
    citations = Sparse(works, snapshot.citers.degrees(works).astype(float))
    best = decisions.as_listed(snapshot, Sparse(*_native.top(citations, k, NONE)), deadline)
    papers = describe(View.present(snapshot), best, NONE)
    for paper in papers:
        paper.reasons.append("among the most cited of the undecided papers")
    return papers
