"""Bibliographic coupling (Kessler, 1963), which Jia and Saule call CoCoupling."""

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import Method, Params, Query, spread


def score(view: View, query: Query, params: Params) -> Sparse:
    return spread(query.seeds, view.references, view.citers)


METHOD = Method(
    "cocoupling",
    "neighbourhood",
    "The references that a paper shares with each seed.",
    Params,
    score,
)
