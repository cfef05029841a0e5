"""A linear classifier of included against excluded works."""

import numpy as np
from numpy.typing import NDArray

from citewalk.corpus.arrays import Numbers, Sparse
from citewalk.methods.screening.features import Features


def learn(
    features: Features, included: Numbers, excluded: Numbers, topic: Sparse
) -> NDArray[np.float32]:
    """A weight for each column."""
    shares = np.full(len(features.works), -0.5 / len(features.works), np.float32)
    shares[features.rows(included)] += 1 / max(len(included), 1)
    shares[features.rows(excluded)] -= 0.5 / max(len(excluded), 1)
    weights: NDArray[np.float32] = shares @ features.matrix + features.of_text(topic)
    return weights
