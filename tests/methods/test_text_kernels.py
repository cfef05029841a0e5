"""The kernels that work in blocks, against plain arithmetic on inputs of several blocks."""

import numpy as np
import pytest
from scipy.sparse import csr_array

from citewalk._native import Forest, Postings
from citewalk.corpus.arrays import Sparse, numbers

DOCUMENTS = 7000
TERMS = numbers(range(5))


@pytest.fixture(scope="module")
def counts():
    rng = np.random.default_rng(0)
    has = rng.random((len(TERMS), DOCUMENTS)) < np.array([[0.9], [0.3], [0.01], [0.001], [0]])
    return (has * rng.integers(1, 5, has.shape)).astype(np.float32)


def postings(counts, end):
    rows = csr_array(counts)
    return Postings(rows.indptr.astype(np.uint64), rows.indices.astype(np.uint32), rows.data, end)


@pytest.mark.parametrize("end", [DOCUMENTS, 4096, 2049, 1])
def test_bm25(counts, end):
    lengths, weights = np.linspace(0.5, 2, DOCUMENTS, dtype=np.float32), TERMS + 1.0
    found = Sparse(*postings(counts, end).bm25(Sparse(TERMS, weights), lengths, 2, 0.5))
    expected = (weights @ (counts / (counts + 1 + lengths)))[:end]
    assert sorted(found.numbers) == np.flatnonzero(expected).tolist()
    assert found.values == pytest.approx(expected[found.numbers])


@pytest.mark.parametrize(
    "wanted", [[], [6999, 0, 0, 17], range(0, DOCUMENTS, 97), range(DOCUMENTS)]
)
def test_counts(counts, wanted):
    found = postings(counts, DOCUMENTS).counts_of(TERMS, numbers(wanted))
    assert np.array_equal(found, counts[:, list(wanted)].ravel())


def test_a_split_compares_with_its_exact_threshold():
    """As a float32, 0.1 is a little more than 0.1."""
    forest = Forest([0, 0, 0], [0.1, -1, 1], [1, 0, 0], [0], 1)
    tenth = np.float32(0.1)
    rows = np.array([tenth, np.nextafter(tenth, np.float32(0)), np.nan] * 50, np.float32)
    assert forest.predict(rows).tolist() == [1, -1, -1] * 50
