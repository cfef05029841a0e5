"""Rocchio's classifier: the nearest centroid of tf-idf vectors, by cosine.

It has no negative term, which would give every class a weight for every word.
"""

import numpy as np

from citewalk.corpus.arrays import Sparse
from citewalk.corpus.view import View
from citewalk.methods.base import Method, Params
from citewalk.methods.context.needs import check_has_contexts
from citewalk.methods.query import Query
from citewalk.methods.terms import term_counts


def score(view: View, query: Query, params: Params) -> Sparse:
    check_has_contexts(view, "rocchio")
    index, counts = view.text, term_counts(view.text.texts, query.passage.sentence)
    idf = index.sentence_idf[counts.numbers]
    length = float(np.linalg.norm(counts.values * idf)) or 1
    products = Sparse(*index.centroids.postings.dot(counts.scaled(idf * idf / length)))
    return products.scaled(1 / index.centroid_norms[products.numbers].astype(float).clip(min=1e-12))


METHOD = Method(
    "rocchio",
    "context",
    "The cosine between the sentence and the mean of the sentences that cite a paper.",
    Params,
    score,
    needs="passage",
)
