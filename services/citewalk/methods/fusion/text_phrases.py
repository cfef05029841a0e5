"""Pairs of neighbouring terms that a text shares with papers' titles and abstracts."""

import numpy as np

from citewalk.corpus.arrays import Floats, Numbers, Sparse
from citewalk.corpus.text.index import TextIndex
from citewalk.corpus.text.texts import PaperText


def shared_phrases(index: TextIndex, terms: Numbers, papers: Numbers) -> Floats:
    """The weight of the pairs that each paper has.

    `terms` are the text's, in its order. No index has pairs, so one weighs by its terms' IDF and
    by how few of these papers have it. A pair's order does not count.
    """
    distinct, places = np.unique(terms, return_inverse=True)
    count, size = len(distinct) + 1, len(papers)
    asked = np.unique(_pairs(places + 1, count))
    if not len(asked) or not size:
        return np.zeros(size)
    texts = index.texts
    own = np.concatenate(texts.of_papers(papers, [PaperText.TITLE, PaperText.ABSTRACT]))
    starts, ends = (texts.offsets[own + step].astype(np.intp) for step in (0, 1))
    lengths = ends - starts
    at = np.repeat(starts - np.cumsum(lengths) + lengths, lengths) + np.arange(lengths.sum())
    tokens, theirs = texts.terms_of.entries(texts.tokens[at])
    places = Sparse(distinct, np.arange(1.0, count)).at(theirs).astype(np.intp)
    both = np.flatnonzero((places[:-1] > 0) & (places[1:] > 0))
    first, second = (
        np.searchsorted(np.cumsum(lengths), tokens[both + it], "right") for it in (0, 1)
    )
    pairs = _pairs(np.stack([places[both], places[both + 1]]), count).ravel()
    which = np.searchsorted(asked, pairs).clip(max=len(asked) - 1)
    shared = (asked[which] == pairs) & (first == second)

    has = np.zeros((size, len(asked)), np.float32)
    has[first[shared] % size, which[shared]] = 1
    idf = index.content.idf(distinct)
    weights = (idf[asked // count - 1] + idf[asked % count - 1]) / np.sqrt(has.sum(axis=0) + 2)
    shared_weights: Floats = has @ weights
    return shared_weights


def _pairs(places: np.ndarray, count: int) -> np.ndarray:
    """A number for each two neighbours along the first axis."""
    first, second = places[:-1], places[1:]
    pairs: np.ndarray = np.minimum(first, second) * count + np.maximum(first, second)
    return pairs
