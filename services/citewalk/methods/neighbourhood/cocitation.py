"""Co-citation (Small, 1973).

Jia and Saule's formula swaps Cit and Ref against its own text. This follows the text.
"""

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import Method, Params, spread
from citewalk.methods.query import Query


def score(view: View, query: Query, params: Params) -> Sparse:
    return spread(query.seeds, view.citers, view.references)


METHOD = Method(
    "cocitation", "neighbourhood", "How often a paper is cited together with a seed.", Params, score
)
