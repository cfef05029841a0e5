"""Bibliographic coupling (Kessler, 1963), which Jia and Saule call CoCoupling."""

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import Method, Params, added, spread
from citewalk.methods.query import Query


def score(view: View, query: Query, params: Params) -> Sparse:
    inside = spread(query.seeds, view.references, view.citers)
    if not view.outside:
        return inside
    return added(inside, spread(query.seeds, view.outside.of_paper, view.outside.papers))


METHOD = Method(
    "cocoupling",
    "neighbourhood",
    "The references that a paper shares with each seed, in the corpus or not.",
    Params,
    score,
)
