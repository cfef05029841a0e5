"""The methods: one folder for each family, one module for each method, and one registry.

A new method needs only the names here:

    def score(view: View, query: Query, params: Params) -> Sparse:
        return Sparse(*view.references.spread(query.seeds))

    METHOD = Method("cited", "neighbourhood", "What the seeds cite.", Params, score)
"""

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import Method, Params
from citewalk.methods.query import Query

__all__ = ["Method", "Params", "Query", "Sparse", "View"]
