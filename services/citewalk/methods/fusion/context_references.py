"""What `context-fusion` makes of a draft's known references, some of which it may suggest again."""

from dataclasses import dataclass, field

import numpy as np

from citewalk.corpus.arrays import NONE, Floats, Numbers, Sparse, among
from citewalk.corpus.text.matches import Matches
from citewalk.corpus.view import View
from citewalk.methods.base import spread
from citewalk.methods.fusion.signals import best, powered
from citewalk.methods.neighbourhood.cf import similar_citers
from citewalk.methods.query import Query

SIMILAR_CITERS = 100
MOST_PROPOSED = 60
"""Of the draft's own references, for one gap."""
HEAD_START = 1.0
"""What is added to the score of one of them, since authors cite a paper more than once.

Twice as much fits real papers' gaps best, but finds no more first and far fewer new papers.
"""
USUAL_REFERENCES = 50
ODDS_OF_A_NEW_PAPER = 0.6
"""The factor on its confidence's odds, fitted on gaps of drafts whose references compete."""
FEW_REFERENCES = 5


@dataclass(frozen=True)
class DraftQuery(Query):
    """A query in which some of the seeds can be listed."""

    own: Numbers = field(default_factory=lambda: NONE)
    """Those seeds: the draft's own references, less any that it cites at this very gap."""


def own_references(query: Query) -> Numbers:
    return query.own if isinstance(query, DraftQuery) else NONE


def never_listed(query: Query) -> Numbers:
    seeds, own = query.seeds.numbers, own_references(query)
    return seeds[~among(seeds, own)] if len(own) else seeds


def proposed_again(query: Query, search: Matches) -> Numbers:
    """The draft's own references that are candidates: all, or those that match the words best."""
    own = own_references(query)
    if len(own) <= MOST_PROPOSED:
        return own
    return best(Sparse(own, search.at(own)), MOST_PROPOSED).numbers


def head_starts(query: Query, papers: Numbers) -> Floats:
    """What to add to each paper's score. It is less in a long list, and none in a whole library."""
    own = own_references(query)
    excess = np.log(max(len(own) / USUAL_REFERENCES, 1))
    return np.where(among(papers, own), max(HEAD_START - float(excess), 0.0), 0.0)


def beside_own(chances: Floats, papers: Numbers, own: Numbers) -> Floats:
    """The papers' confidences, given that the draft may cite one of its own references again."""
    factor = ODDS_OF_A_NEW_PAPER ** min(len(own) / FEW_REFERENCES, 1)
    lowered = factor * chances / (1 + (factor - 1) * chances)
    return np.where(among(papers, own), chances, lowered)


def cocited(view: View, query: Query) -> Sparse:
    """What is cited by the papers whose references are most like the seeds.

    A seed is scored as if it were not one. Otherwise each of its citers would vote for it, and
    the model has never seen such a score.
    """
    seeds, cache = query.seeds, query.about.cache
    key = (cocited, seeds.numbers.tobytes(), seeds.values.tobytes())
    if key not in cache:
        citers = powered(best(similar_citers(view, seeds), SIMILAR_CITERS), 2)
        votes = spread(citers, view.references)
        shared = spread(seeds, view.citers).at(citers.numbers).clip(min=1)
        by_the_rest = spread(citers.scaled((1 - 1 / shared) ** 2), view.references)
        is_seed = among(votes.numbers, seeds.numbers)
        values = np.where(is_seed, by_the_rest.at(votes.numbers), votes.values)
        if view.budget and view.budget.was_reached:  # Each list must say that it was cut short.
            return Sparse(votes.numbers, values)
        cache[key] = Sparse(votes.numbers, values)
    found: Sparse = cache[key]
    return found
