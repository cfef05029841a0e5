"""Works as rows of numbers: tf-idf of their words and their citation links, and their year."""

from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from citewalk._native import Matrix
from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.corpus.snapshot import NO_YEAR, Snapshot
from citewalk.corpus.text.texts import PaperText, Texts

# What each part adds to the similarity of two works that have it alike. Their words add one.
LINK_WEIGHT = 0.125
YEAR_WEIGHT = 0.02

MOST_TOKENS = 1_000
"""Of a title or an abstract. Some sources put a whole paper in the abstract."""
MOST_LINKS = 500
"""Of each kind, for one paper."""
_PAIR_KEYS = 2**44
"""Few enough that a key times the number of works fits in 64 bits."""

Integers = NDArray[np.int64]
Singles = NDArray[np.float32]


@dataclass(frozen=True)
class Features:
    works: Numbers
    """In rising order, with a row of the matrix for each."""
    matrix: sparse.csr_array
    unshared: Floats
    """Each row's sum of squares over the columns that no other row has, which are left out."""
    terms: Numbers
    """The terms that the first columns stand for, in rising order."""
    idf: Floats
    """Of those terms."""

    def rows(self, works: Numbers) -> NDArray[np.intp]:
        return np.searchsorted(self.works, works)

    def of_text(self, counts: Sparse) -> Singles:
        """A row for a text with these counts of terms."""
        own = counts.at(self.terms)
        columns = np.flatnonzero(own)
        weights = (1 + np.log(own[columns])) * self.idf[columns]
        row = np.zeros(self.matrix.shape[1], np.float32)
        row[columns] = weights / np.linalg.norm(weights)
        return row


class _Block(NamedTuple):
    """Some columns of the features."""

    matrix: sparse.csr_array
    unshared: Floats
    keys: Integers
    idf: Floats


def features_of(snapshot: Snapshot, works: Numbers) -> Features:
    """The last two answers are kept, since screening asks about one set again and again."""
    return _features(snapshot, works.tobytes())


@lru_cache(maxsize=2)
def _features(snapshot: Snapshot, packed: bytes) -> Features:
    works, texts = np.frombuffer(packed, np.uint32), snapshot.text.texts
    papers = snapshot.with_versions(works)
    rows = np.searchsorted(works, snapshot.works[papers])

    def block(*parts: tuple[Integers, Integers], weight: float, kept: int = 0) -> _Block:
        places, keys = map(np.concatenate, zip(*parts, strict=True))
        return _tf_idf(rows[places], keys, len(works), weight, kept)

    def linked(matrix: Matrix) -> tuple[Integers, Integers]:
        places, others = _some_entries(matrix, papers)
        return places, snapshot.works[others].astype(np.int64)

    references, citers = linked(snapshot.references), linked(snapshot.citers)
    itself = np.arange(len(papers)), works[rows].astype(np.int64)
    outside = []
    if snapshot.outside:
        places, cited = _some_entries(snapshot.outside.of_paper, papers)
        outside.append((places, cited + snapshot.size))
    # A topic may have a term that only one work has, so every term keeps its column.
    words = block(*_terms_and_pairs(texts, papers), weight=1, kept=texts.term_count)
    blocks = [
        words,
        block(references, *outside, weight=LINK_WEIGHT),
        block(citers, weight=LINK_WEIGHT),
        # With its own number among its links, a work is like those that it cites or is cited by.
        block(itself, references, citers, weight=LINK_WEIGHT),
    ]
    columns = [*(it.matrix for it in blocks), _years(snapshot.years[works])]
    is_term = words.keys < texts.term_count
    return Features(
        works,
        sparse.hstack(columns, format="csr"),
        np.sum([it.unshared for it in blocks], axis=0),
        words.keys[is_term].astype(np.uint32),
        words.idf[is_term],
    )


def _some_entries(matrix: Matrix, papers: Numbers) -> tuple[Integers, Integers]:
    """The last entries of each paper's row, up to the limit."""
    places, columns = matrix.entries(papers)
    is_kept = np.ones(len(places), bool)
    is_kept[:-MOST_LINKS] = places[:-MOST_LINKS] != places[MOST_LINKS:]
    return places[is_kept].astype(np.int64), columns[is_kept].astype(np.int64)


def _terms_and_pairs(texts: Texts, papers: Numbers) -> list[tuple[Integers, Integers]]:
    """The terms, then the pairs of neighbouring words, each as a paper's place and a key.

    Pairs keep their endings and stop words, which tell "we randomised" from "were randomised".
    """
    own = np.concatenate(texts.of_papers(papers, [PaperText.TITLE, PaperText.ABSTRACT]))
    starts, ends = (texts.offsets[own + step].astype(np.int64) for step in (0, 1))
    lengths = np.minimum(ends - starts, MOST_TOKENS)
    at = np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
    tokens, text = texts.tokens[at], np.repeat(np.arange(len(own)), lengths)
    places, terms = texts.terms_of.entries(tokens)
    first = np.flatnonzero(text[:-1] == text[1:])
    pairs = (tokens[first].astype(np.int64) * texts.word_count + tokens[first + 1]) % _PAIR_KEYS
    paper = text % len(papers)
    return [(paper[places], terms.astype(np.int64)), (paper[first], pairs + texts.term_count)]


def _tf_idf(rows: Integers, keys: Integers, size: int, weight: float, kept: int) -> _Block:
    """Rows whose squares sum to `weight`. A key from `kept` up has a column only if it is shared.

    The weighting is that of scikit-learn's TfidfVectorizer with `sublinear_tf`.
    """
    cells, counts = np.unique(keys * size + rows, return_counts=True)
    keys, rows = np.divmod(cells, size)
    starts = np.flatnonzero(np.diff(keys, prepend=-1))
    keys, frequencies = keys[starts], np.diff(starts, append=len(cells))
    idf = 1 + np.log((1 + size) / (1 + frequencies))
    values = (1 + np.log(counts)) * idf.repeat(frequencies)
    values *= np.sqrt(weight / np.bincount(rows, values**2, size).clip(min=1))[rows]

    has_column = (frequencies > 1) | (keys < kept)
    stays = has_column.repeat(frequencies)
    offsets = np.append(0, frequencies[has_column].cumsum()).astype(np.int32)
    matrix = sparse.csc_array(
        (values[stays].astype(np.float32), rows[stays].astype(np.int32), offsets),
        shape=(size, len(offsets) - 1),
    )
    unshared = np.bincount(rows[~stays], values[~stays] ** 2, size).astype(float)
    return _Block(matrix.tocsr(), unshared, keys[has_column], idf[has_column])


def _years(years: NDArray[np.int32]) -> sparse.csr_array:
    """Overlapping bell curves, so that works are alike if their years are near for this set."""
    is_known = years != NO_YEAR
    standard = np.zeros(len(years))
    if len(known := years[is_known]):
        standard[is_known] = ((known - known.mean()) / (known.std() or 1)).clip(-4, 4)
    curves = np.exp(-((standard[:, None] - np.arange(-4, 5)) ** 2))
    curves *= np.sqrt(YEAR_WEIGHT) / np.linalg.norm(curves, axis=1, keepdims=True)
    return sparse.csr_array(curves.astype(np.float32))
