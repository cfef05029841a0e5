"""Works as rows of tf-idf weights, over their words and their citation links."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from citewalk.corpus.arrays import Numbers, Sparse
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.text.texts import PaperText

LINK_WEIGHT = 0.5
MOST_TOKENS = 1_000
"""Of a title or an abstract. Some sources put a whole paper in the abstract."""

Integers = NDArray[np.int64]


@dataclass(frozen=True)
class Features:
    works: Numbers
    """In rising order, with a row of the matrix for each."""
    matrix: sparse.csr_array
    terms: Numbers
    """The terms that the first columns stand for, in rising order."""
    idf: NDArray[np.float32]
    """Of those terms."""

    def rows(self, works: Numbers) -> NDArray[np.intp]:
        return np.searchsorted(self.works, works)

    def of_text(self, counts: Sparse) -> NDArray[np.float32]:
        """A row for a text with these counts of terms."""
        own = counts.at(self.terms)
        weights = np.log(own, where=own > 0, out=np.full(len(own), -1.0)) + 1
        row = np.zeros(self.matrix.shape[1], np.float32)
        row[: len(own)] = weights * self.idf
        return row / (np.linalg.norm(row) or np.float32(1))


def features_of(snapshot: Snapshot, works: Numbers) -> Features:
    """The last two sets of works are kept, since screening asks about one set again and again."""
    return _features(snapshot, works.tobytes())


@lru_cache(maxsize=2)
def _features(snapshot: Snapshot, packed: bytes) -> Features:
    works = np.frombuffer(packed, np.uint32)
    papers = snapshot.with_versions(works)
    rows = np.searchsorted(works, snapshot.works[papers])
    words, columns, idf = _tf_idf(*_words(snapshot, papers, rows), len(works))
    links = _tf_idf(*_links(snapshot, papers, rows), len(works))[0]
    matrix = sparse.hstack([words, links * np.float32(LINK_WEIGHT)], format="csr")
    terms = columns[columns < snapshot.text.texts.term_count].astype(np.uint32)
    return Features(works, matrix, terms, idf[: len(terms)])


def _words(snapshot: Snapshot, papers: Numbers, rows: Integers) -> tuple[Integers, Integers]:
    texts = snapshot.text.texts
    own = np.concatenate(texts.of_papers(papers, [PaperText.TITLE, PaperText.ABSTRACT]))
    starts, ends = (texts.offsets[own + step].astype(np.int64) for step in (0, 1))
    lengths = np.minimum(ends - starts, MOST_TOKENS)
    at = np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
    tokens, found = texts.terms_of.entries(texts.tokens[at])
    text, terms = np.repeat(np.arange(len(own)), lengths)[tokens], found.astype(np.int64)
    paired = np.flatnonzero(text[:-1] == text[1:])
    pairs = (terms[paired] + 1) * texts.term_count + terms[paired + 1]
    return np.tile(rows, 2)[np.append(text, text[paired])], np.append(terms, pairs)


def _links(snapshot: Snapshot, papers: Numbers, rows: Integers) -> tuple[Integers, Integers]:
    places, linked = snapshot.links.entries(papers)
    owners, keys = [rows, rows[places]], [snapshot.works[papers], snapshot.works[linked]]
    if snapshot.outside:
        places, cited = snapshot.outside.of_paper.entries(papers)
        owners.append(rows[places])
        keys.append(cited + np.uint32(snapshot.size))
    return np.concatenate(owners), np.concatenate(keys).astype(np.int64)


def _tf_idf(
    rows: Integers, keys: Integers, count: int
) -> tuple[sparse.csr_array, Integers, NDArray[np.float32]]:
    columns, places = np.unique(keys, return_inverse=True)
    matrix = sparse.csr_array(
        (np.ones(len(rows), np.float32), (rows.astype(np.int32), places.astype(np.int32))),
        shape=(count, len(columns)),
    )
    frequencies = np.bincount(matrix.indices, minlength=len(columns))
    idf = (1 + np.log((1 + count) / (1 + frequencies))).astype(np.float32)
    matrix.data = (1 + np.log(matrix.data)) * idf[matrix.indices]
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix, columns, idf
