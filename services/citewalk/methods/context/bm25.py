"""BM25 (Robertson and Zaragoza, 2009) over titles, abstracts and citing sentences.

It needs no contexts, and finds papers that nobody has cited yet.
"""

from typing import Annotated

from msgspec import Meta

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.text.matches import Matches
from citewalk.corpus.view import View
from citewalk.methods.base import Method, Params
from citewalk.methods.query import Passage, Query
from citewalk.methods.terms import weighted_terms


class Bm25Params(Params, frozen=True, kw_only=True):
    k1: Annotated[float, Meta(ge=0, le=100, description="How slowly repeats stop counting.")] = 2
    b: Annotated[float, Meta(ge=0, le=1, description="How much long texts are marked down.")] = 0.5
    near_weight: Annotated[
        float, Meta(ge=0, le=10, description="Added for the six words before the marker.")
    ] = 1
    window_weight: Annotated[
        float, Meta(ge=0, le=10, description="For the words of the neighbouring sentences.")
    ] = 0.2


def score(view: View, query: Query, params: Bm25Params) -> Sparse:
    return query.scores_of(matches(view, query.passage, params))


def matches(view: View, passage: Passage, params: Bm25Params) -> Matches:
    terms = weighted_terms(
        view.text.texts,
        (passage.sentence, 1),
        (passage.near, params.near_weight),
        ([*passage.earlier, *passage.later], params.window_weight),
    )
    return Matches(view.text.search, terms, params.k1, params.b, view.budget)


METHOD = Method(
    "bm25",
    "context",
    "Word search in each paper's title, abstract and the sentences that cite it.",
    Bm25Params,
    score,
    needs="passage",
)
