"""The inverted indexes over papers and the sentences that cite them."""

import threading
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from citewalk._native import Bags
from citewalk.corpus.array_store import ArrayStore
from citewalk.corpus.arrays import Floats, Mask, Numbers
from citewalk.corpus.manifest import Dtype
from citewalk.corpus.text.inverted import Inverted
from citewalk.corpus.text.texts import (
    NEAR_WORDS,
    SENTENCE,
    WINDOW,
    ContextText,
    PaperText,
    Parts,
    Texts,
)

TITLE_WEIGHT = 2


class TextIndex:
    """The text indexes of some papers and contexts, by default all of them.

    Each is read from the store, or built there on first use. A snapshot's store has them all.
    """

    def __init__(
        self,
        texts: Texts,
        store: ArrayStore,
        papers: Mask | None = None,
        contexts: Mask | None = None,
    ) -> None:
        self.texts, self.store = texts, store
        self._papers, self._contexts = papers, contexts
        self._building = threading.RLock()

    def papers(self) -> Numbers:
        return _allowed(self._papers, self.texts.papers)

    def contexts(self) -> Numbers:
        return _allowed(self._contexts, len(self.texts.cited))

    def contexts_citing(self, paper: int) -> Numbers:
        contexts = self.texts.contexts_citing(paper)
        return contexts if self._contexts is None else contexts[self._contexts[contexts]]

    def inverted(
        self, name: str, source: Callable[[], tuple[Bags, Parts]], size: int | None = None
    ) -> Inverted:
        with self._building:
            if f"{name}.summary" in self.store:
                return Inverted(self.store, name)
            return Inverted.build(
                self.store, name, *source(), self.texts.papers if size is None else size
            )

    def derived(self, name: str, dtype: Dtype, compute: Callable[[], NDArray[Any]]) -> NDArray[Any]:
        with self._building:
            if name not in self.store:
                self.store.put(name, dtype, compute())
            return self.store.array(name)

    def content_parts(self, papers: Numbers, documents: Numbers | None = None) -> Parts:
        texts = [PaperText.TITLE] * TITLE_WEIGHT + [PaperText.ABSTRACT]
        return Parts.of(
            papers if documents is None else documents, self.texts.of_papers(papers, texts)
        )

    def _context_parts(self, which: Sequence[ContextText], weights: Floats | float = 1) -> Parts:
        contexts = self.contexts()
        return Parts.of(
            self.texts.cited[contexts], self.texts.of_contexts(contexts, which), weights
        )

    @cached_property
    def content(self) -> Inverted:
        """Each paper's own title and abstract."""
        return self.inverted(
            "content", lambda: (self.texts.bags(), self.content_parts(self.papers()))
        )

    @cached_property
    def search(self) -> Inverted:
        """Each paper's title and abstract, and the sentences that cite it."""
        if not len(self.texts.cited):
            return self.content

        def source() -> tuple[Bags, Parts]:
            parts = Parts.merged(self.content_parts(self.papers()), self._context_parts(SENTENCE))
            return self.texts.bags(), parts

        return self.inverted("search", source)

    @cached_property
    def titles(self) -> Inverted:
        def source() -> tuple[Bags, Parts]:
            papers = self.papers()
            return self.texts.bags(), Parts.of(
                papers, self.texts.of_papers(papers, [PaperText.TITLE])
            )

        return self.inverted("titles.index", source)

    def _citing(self, name: str, which: Sequence[ContextText], tail: int | None = None) -> Inverted:
        return self.inverted(name, lambda: (self.texts.bags(tail=tail), self._context_parts(which)))

    @cached_property
    def sentences(self) -> Inverted:
        """The sentences that cite each paper."""
        return self._citing("citing.sentences", SENTENCE)

    @cached_property
    def windows(self) -> Inverted:
        return self._citing("citing.windows", WINDOW)

    @cached_property
    def near(self) -> Inverted:
        return self._citing("citing.near", [ContextText.BEFORE_MARKER], NEAR_WORDS)

    @cached_property
    def last(self) -> Inverted:
        """The two words before each marker, which are often a method's name."""
        return self._citing("citing.last", [ContextText.BEFORE_MARKER], 2)

    @cached_property
    def times_cited(self) -> Numbers:
        """How many contexts cite each paper."""

        def compute() -> NDArray[np.intp]:
            return np.bincount(self.texts.cited[self.contexts()], minlength=self.texts.papers)

        return self.derived("citing.contexts", "<u4", compute)

    @cached_property
    def by_sentence(self) -> Inverted:
        """The citing sentences, each as a document of its own."""

        def source() -> tuple[Bags, Parts]:
            contexts = self.contexts()
            return self.texts.bags(), Parts.of(contexts, self.texts.of_contexts(contexts, SENTENCE))

        return self.inverted("contexts.index", source, len(self.texts.cited))

    @cached_property
    def sentence_idf(self) -> NDArray[np.float64]:
        """Each term's IDF among citing sentences, or zero if none has it."""

        def compute() -> Floats:
            return self.by_sentence.idf() * (self.by_sentence.frequencies() > 0)

        return self.derived("centroids.idf", "<f8", compute)

    @cached_property
    def centroids(self) -> Inverted:
        """The sum of the unit tf-idf vectors of the sentences that cite a paper, before IDF."""

        def source() -> tuple[Bags, Parts]:
            squares = self.by_sentence.postings.totals(self.sentence_idf, 2)[self.contexts()]
            return self.texts.bags(), self._context_parts(
                SENTENCE, 1 / np.sqrt(squares.clip(min=1e-12))
            )

        return self.inverted("centroids", source)

    @cached_property
    def centroid_norms(self) -> NDArray[np.float32]:
        def compute() -> Floats:
            return np.sqrt(self.centroids.postings.totals(self.sentence_idf, 2))

        return self.derived("centroids.norms", "<f4", compute)


def _allowed(mask: Mask | None, count: int) -> Numbers:
    return (
        np.arange(count, dtype=np.uint32)
        if mask is None
        else np.flatnonzero(mask).astype(np.uint32)
    )
