"""Finding papers by the words of their titles and their authors' names."""

import numpy as np

from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import Floats, Numbers, Sparse, numbers
from citewalk.corpus.text.texts import counted

COMPLETIONS = 8
COMPLETIONS_WEIGHED = 5_000


class TitleIndex:
    """An inverted index of the folded words in each paper's title, authors and year."""

    def __init__(self, store: ArrayStore, papers: int) -> None:
        self._size = papers
        self._words = store.strings("headings.words")
        self._papers_of = store.matrix("headings.papers", papers)
        self._title_offsets = store.array("titles.offsets")

    def weighted(self, words: list[str]) -> Sparse:
        """The numbers of those words that the index has, each weighted by its IDF."""
        known = counted(self._words, set(words)).numbers
        return Sparse(known, self._idf(self._papers_of.degrees(known)))

    def completed(self, beginning: str) -> Sparse:
        """The commonest words with this beginning, all with the IDF of their union."""
        first, end = map(self._words.place_of, (beginning, beginning + "\U0010ffff"))
        words = numbers(range(first, min(end, first + COMPLETIONS_WEIGHED)))
        counts = self._papers_of.degrees(words)
        order = np.argsort(-counts.astype(int), kind="stable")[:COMPLETIONS]
        return Sparse.ones(words[order]).scaled(self._idf(counts.sum(keepdims=True)))

    def having(self, words: Sparse, share: float) -> Sparse:
        """Papers scored by the weights of the words they have, down to this share of the best."""
        return Sparse(*self._papers_of.overlap(words, share))

    def title_bytes(self, papers: Numbers) -> Floats:
        lengths: Floats = (self._title_offsets[papers + 1] - self._title_offsets[papers]) * 1.0
        return lengths

    def _idf(self, counts: np.ndarray) -> Floats:
        idf: Floats = np.log1p(self._size / counts.clip(min=1))
        return idf
