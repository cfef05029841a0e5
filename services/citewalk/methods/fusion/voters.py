"""Voters: earlier papers that resemble the work, whose references are votes for what it cites."""

import numpy as np

from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import spread
from citewalk.methods.fusion.model import Columns
from citewalk.methods.fusion.signals import ratio, relative


def votes_of(view: View, voters: Sparse) -> Sparse:
    """What the voters cite, as a share of their weight. A long reference list counts for less."""
    weights = voters.values / (view.references.degrees(voters.numbers) + 5.0) ** 0.3
    return spread(Sparse(voters.numbers, weights / (weights.sum() or 1)), view.references)


def later_weight(view: View, papers: Numbers, voters: Sparse) -> Floats:
    """For each paper, the weight of the voters that came after it, and so could have cited it."""
    order, days = np.argsort(voters.numbers), view.snapshot.days
    later = np.append(np.cumsum(voters.values[order][::-1])[::-1], 0)
    weights: Floats = later[np.searchsorted(days[voters.numbers[order]], days[papers], "right")]
    return weights


def voter_columns(view: View, name: str, papers: Numbers, voters: Sparse) -> Columns:
    """A paper's votes, against its citations and against the voters that could have cited it.

    A new paper's few votes may be all that there were.
    """
    voters = relative(voters)
    total, most = view.citers.gather(papers, voters)
    could = later_weight(view, papers, voters)
    return {
        f"{name}_most": most,
        f"{name}/citations": total / (view.citers.degrees(papers) + 1.0),
        f"{name}/later": (total + 0.02) / (np.maximum(could, total) + 0.5),
        f"{name}_later": ratio(could, voters.values.sum()),
    }
