"""BM25 (Robertson and Zaragoza, 2009) of the text about a work, over titles and abstracts."""

from typing import Annotated

from msgspec import Meta

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import Method, Params
from citewalk.methods.query import Query
from citewalk.methods.terms import term_counts


class SearchParams(Params, frozen=True, kw_only=True):
    k1: Annotated[float, Meta(ge=0, le=100, description="How slowly repeats stop counting.")] = 1.2
    b: Annotated[float, Meta(ge=0, le=1, description="How much long texts are marked down.")] = 0.75


def score(view: View, query: Query, params: SearchParams) -> Sparse:
    terms = term_counts(view.snapshot.text.texts, query.about.tokens)
    return query.scores_of(view.matches(terms, params.k1, params.b))


METHOD = Method(
    "text-bm25",
    "context",
    "Word search for the text about your work, in titles and abstracts. It ignores seeds.",
    SearchParams,
    score,
    needs="text",
    uses_text=True,
)
