"""Every text as token numbers: three for each paper, then four for each citation context."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from citewalk._native import Bags, Matrix, Strings
from citewalk.core.errors import CorpusError
from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import Numbers, Sparse, numbers
from citewalk.corpus.manifest import REMEDY


class PaperText(IntEnum):
    TITLE = 0
    ABSTRACT = 1
    BODY = 2


class ContextText(IntEnum):
    """A context is cut at its sentence's ends and at its marker. Every marker is masked."""

    EARLIER = 0
    BEFORE_MARKER = 1
    AFTER_MARKER = 2
    LATER = 3


SENTENCE = (ContextText.BEFORE_MARKER, ContextText.AFTER_MARKER)
WINDOW = tuple(ContextText)
NEAR_WORDS = 6
"""The words just before a marker, which often name the cited work's subject."""


class Parts(NamedTuple):
    """Which texts make up which documents, in rising order of document."""

    documents: Numbers
    texts: Numbers
    weights: NDArray[np.float32]

    @classmethod
    def of(
        cls, documents: Numbers, texts: Sequence[Numbers], weights: NDArray[np.floating] | float = 1
    ) -> "Parts":
        """Each document takes one text from each of the arrays."""
        each = np.broadcast_to(np.asarray(weights, np.float32), len(documents))
        return cls(
            documents.repeat(len(texts)), np.stack(texts, 1).ravel(), each.repeat(len(texts))
        )

    @classmethod
    def merged(cls, *several: "Parts") -> "Parts":
        columns = [np.concatenate(column) for column in zip(*several, strict=True)]
        order = np.argsort(columns[0], kind="stable")
        return cls(*(column[order] for column in columns))


class Texts:
    """A snapshot's tokens. Contexts are in order of cited, then citing paper. Words are sorted."""

    def __init__(self, store: ArrayStore) -> None:
        self.papers = len(store.array("days"))
        self.citing: Numbers = store.array("contexts.citing")
        self.cited: Numbers = store.array("contexts.cited")
        self.markers: Numbers = store.array("contexts.markers")
        """Contexts of one marker, such as [3, 7], have one number."""
        self.sentences = store.strings("contexts.sentences")
        self.offsets: NDArray[np.uint64] = store.array("texts.offsets")
        self.tokens: Numbers = store.array("texts.tokens")
        self.words, self.word_count = store.strings("words"), store.count("words")
        self.word_lengths: NDArray[np.uint8] = store.array("words.plain_lengths")
        """In characters, or zero for a word with digits."""
        self.terms, self.term_count = store.strings("terms"), store.count("terms")
        self.terms_of = store.matrix("words.terms", self.term_count)

    def bags(self, terms_of: Matrix | None = None, tail: int | None = None) -> Bags:
        return Bags(self.offsets, self.tokens, terms_of or self.terms_of, tail)

    def of_papers(self, papers: Numbers, which: Iterable[PaperText]) -> list[Numbers]:
        return [papers * np.uint32(len(PaperText)) + np.uint32(text) for text in which]

    def of_contexts(self, contexts: Numbers, which: Iterable[ContextText]) -> list[Numbers]:
        first = np.uint32(self.papers * len(PaperText)) + contexts * np.uint32(len(ContextText))
        return [first + np.uint32(text) for text in which]

    def read(self, texts: Iterable[Numbers]) -> list[list[str]]:
        """The tokens of each text."""
        numbered = np.concatenate(list(texts))
        bounds = zip(
            self.offsets[numbered].tolist(), self.offsets[numbered + 1].tolist(), strict=True
        )
        return [self.words.take(self.tokens[start:end]) for start, end in bounds]

    def ends_of(self, contexts: Numbers) -> tuple[Numbers, Numbers]:
        """The citing and the cited papers. They are checked, since tables are sized by them."""
        ends = self.citing[contexts], self.cited[contexts]
        if any(papers.max(initial=0) >= self.papers for papers in ends):
            raise CorpusError(f"The snapshot's contexts are damaged. {REMEDY}")
        return ends

    def contexts_citing(self, paper: int) -> Numbers:
        start, end = np.searchsorted(self.cited, numbers([paper, paper + 1]))
        return np.arange(start, end, dtype=np.uint32)


def counted(names: Strings, texts: Iterable[str] | Mapping[str, float]) -> Sparse:
    """Count the texts, as a vector over a sorted column. Those not in it are dropped."""
    counts = Counter(texts)
    found = zip(names.find(None, list(counts)), counts.values(), strict=True)
    known = sorted((number, count) for number, count in found if number is not None)
    return Sparse(numbers(it[0] for it in known), np.array([it[1] for it in known], float))
