"""A linear classifier of included against excluded works: ridge regression on labels of ±1.

The cost and the balance are those of ASReview 3's default model, a linear support vector machine.
At so low a cost the examples lie within its margin, where its loss is the squared error.
"""

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import LinearOperator, cg

from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.methods.screening.features import Features, Singles

COST = 0.11
INCLUDED_TO_EXCLUDED = 9.8
"""The weight of all included examples, over that of all excluded ones."""
TOLERANCE = 1e-4
MOST_STEPS = 100


def learn(features: Features, included: Numbers, excluded: Numbers, topic: Sparse) -> Singles:
    """A weight for each column. It needs an included work or a topic, which counts as one.

    Until a work is excluded, the mean of all works stands in for one.
    """
    rows = features.rows(np.append(included, excluded))
    examples, labels = [features.matrix[rows]], [1.0] * len(included) + [-1.0] * len(excluded)
    if len(topic.numbers):
        examples.append(sparse.csr_array(features.of_text(topic)[None]))
        labels.append(1)
    if not len(excluded):
        size = len(features.works)
        mean = np.full(size, 1 / size, np.float32) @ features.matrix
        examples.append(sparse.csr_array(mean[None]))
        labels.append(-1)
    unshared = np.pad(features.unshared[rows], (0, len(labels) - len(rows)))
    return _ridge(sparse.vstack(examples, format="csr"), unshared, np.array(labels))


def _ridge(examples: sparse.csr_array, unshared: Floats, labels: Floats) -> Singles:
    """Solves the dual, with one unknown for each example, by conjugate gradients."""
    is_included = labels > 0
    shares = np.where(
        is_included, INCLUDED_TO_EXCLUDED / is_included.sum(), 1 / (~is_included).sum()
    )
    diagonal = unshared + shares.mean() / (2 * COST * shares)
    transposed = examples.T

    def times(dual: Floats) -> Floats:
        # The sum is the intercept, which is a column of ones.
        similar: Singles = examples @ (transposed @ dual.astype(np.float32))
        product: Floats = similar + dual.sum() + diagonal * dual
        return product

    system = LinearOperator((len(labels), len(labels)), matvec=times, dtype=float)
    scaling = sparse.diags_array(1 / (diagonal + 1))
    dual, _ = cg(system, labels, rtol=TOLERANCE, maxiter=MOST_STEPS, M=scaling)
    weights: Singles = transposed @ dual.astype(np.float32)
    return weights
