"""How far to trust the suggestions for a gap, and when to call their list weak."""

from collections.abc import Sequence

from citewalk.corpus.arrays import NONE, Numbers, Sparse
from citewalk.corpus.view import View
from citewalk.methods.fusion import context_fusion
from citewalk.methods.fusion.context_confidence import calibrator_for, evidence
from citewalk.methods.fusion.context_references import beside_own
from citewalk.methods.query import Query
from citewalk.methods.registry import Choice

JUDGED = 10
"""A list is judged by this many of the best papers, however long it is."""
WEAK_BELOW = 0.25


def confidences(
    view: View, query: Query, choice: Choice, allowed: Sparse, papers: Sparse, own: Numbers = NONE
) -> list[float] | None:
    """Those of some of the allowed papers. None for a method from another package.

    `own` are the draft's own references that could be listed.
    """
    calibrator = calibrator_for(view.snapshot, choice.method.name, choice.params)
    if calibrator is None:
        return None
    if not len(papers.numbers):
        return []
    chances = calibrator.chances(evidence(view, query, allowed, papers))
    if len(own) and choice.method is context_fusion.METHOD:
        chances = beside_own(chances, papers.numbers, own)
    return [round(chance, 4) for chance in chances.tolist()]


def is_weak(of_the_best: Sequence[float]) -> bool:
    """Whether the best papers, all together, are unlikely to include one to cite."""
    return sum(of_the_best[:JUDGED]) < WEAK_BELOW
