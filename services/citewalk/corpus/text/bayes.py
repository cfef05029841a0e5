"""The counts behind naive Bayes: each cited paper is a class, and each context an example."""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from citewalk._native import Bags, Matrix
from citewalk.corpus.arrays import Floats, Mask, Numbers
from citewalk.corpus.text.index import TextIndex
from citewalk.corpus.text.inverted import Inverted
from citewalk.corpus.text.texts import WINDOW, PaperText, Parts, Texts
from citewalk.text.stopwords import STOP_WORDS

LEAST_PAIR_COUNT = 3

Model = Literal["global", "local"]


@dataclass(frozen=True)
class WordRules:
    """Which words are features."""

    common_words: int = 1000
    min_length: int = 3
    min_count: int = 3


@dataclass(frozen=True)
class Totals:
    """What add-one smoothing divides by: a class's count of features, plus how many there are."""

    features: int
    by_class: NDArray[np.floating]


class Lexicon:
    """The statistics of words over all the text that an index allows."""

    def __init__(self, index: TextIndex) -> None:
        self.texts = index.texts
        self._index = index
        self.counts = index.derived("lexicon.counts", "<f8", lambda: self._measure[0])
        self.idf = index.derived("lexicon.idf", "<f8", lambda: self._measure[1])
        self.ranks = index.derived("lexicon.ranks", "<u4", self._ranks)

    @cached_property
    def bags(self) -> Bags:
        return self.texts.bags(selection(self.texts.word_lengths > 0))

    @cached_property
    def _measure(self) -> tuple[Floats, Floats]:
        """A document is a paper's own text, with the contexts that it wrote if it has no body."""
        texts, papers, contexts = self.texts, self._index.papers(), self._index.contexts()
        [bodies] = texts.of_papers(texts.citing[contexts], [PaperText.BODY])
        contexts = contexts[texts.offsets[bodies] == texts.offsets[bodies + 1]]
        # One context of each marker, since [3, 7] does not repeat its words.
        contexts = contexts[np.unique(texts.markers[contexts], return_index=True)[1]]
        parts = Parts.merged(
            Parts.of(papers, texts.of_papers(papers, PaperText)),
            Parts.of(texts.citing[contexts], texts.of_contexts(contexts, WINDOW)),
        )
        counts, documents = np.zeros(texts.word_count), np.zeros(texts.word_count)
        cuts = np.searchsorted(parts.documents, np.arange(0, texts.papers + 20_000, 20_000))
        for start, end in pairwise(cuts):
            _, words, times = self.bags.entries(Parts._make(it[start:end] for it in parts))
            counts += np.bincount(words, times, texts.word_count)
            documents += np.bincount(words, minlength=texts.word_count)
        return counts, np.log(len(papers) / documents.clip(min=1))

    def _ranks(self) -> NDArray[np.intp]:
        return np.argsort(np.argsort(-self.counts, kind="stable"))

    def keeps(self, rules: WordRules, words: Numbers | slice = slice(None)) -> Mask:
        kept: Mask = (
            (self.ranks[words] >= rules.common_words)
            & (self.texts.word_lengths[words] >= rules.min_length)
            & (self.counts[words] >= rules.min_count)
        )
        return kept


class BayesCounts:
    """Word counts by class. Every word is counted, so a request can set its own `WordRules`."""

    def __init__(self, index: TextIndex, lexicon: Lexicon | None = None) -> None:
        self._index, self._texts = index, index.texts
        self.lexicon = lexicon or Lexicon(index)
        self.totals = lru_cache(maxsize=8)(self._totals)

    @property
    def examples(self) -> Numbers:
        return self._index.times_cited

    @cached_property
    def classes(self) -> Numbers:
        return self._index.derived("bayes.classes", "<u4", lambda: np.flatnonzero(self.examples))

    @cached_property
    def example_count(self) -> int:
        return int(self.examples[self.classes].sum())

    @cached_property
    def local_words(self) -> Inverted:
        return self._index.inverted("bayes.local", lambda: (self.lexicon.bags, self._windows()))

    @cached_property
    def global_words(self) -> Inverted:
        """A citing paper's own text counts for a class once for each context that cites it."""

        def source() -> tuple[Bags, Parts]:
            texts, contexts = self._texts, self._index.contexts()
            keys = texts.cited[contexts].astype(np.uint64) << 32 | texts.citing[contexts]
            _, first, times = np.unique(keys, return_index=True, return_counts=True)
            citing, cited = texts.citing[contexts[first]], texts.cited[contexts[first]]
            return self.lexicon.bags, Parts.of(
                cited, texts.of_papers(citing, PaperText), times * 1.0
            )

        return self._index.inverted("bayes.global", source)

    def _windows(self) -> Parts:
        contexts = self._index.contexts()
        return Parts.of(self._texts.cited[contexts], self._texts.of_contexts(contexts, WINDOW))

    def _totals(self, model: Model, rules: WordRules) -> Totals:
        def compute() -> Floats:
            words = self.global_words if model == "global" else self.local_words
            return words.postings.totals(self.lexicon.keeps(rules).astype(float), 1)

        def features() -> NDArray[np.intp]:
            return np.array([self.lexicon.keeps(rules).sum()])

        if rules != WordRules():
            return Totals(int(features()[0]), compute())
        stored = self._index.derived(f"bayes.{model}.totals", "<f8", compute)
        return Totals(int(self._index.derived("bayes.features", "<u4", features)[0]), stored)

    @cached_property
    def pair_keys(self) -> NDArray[np.uint64]:
        """The bigrams that are features, in rising order."""
        return self._index.derived("bayes.pairs.keys", "<u8", lambda: self._pairs[0])

    @cached_property
    def local_pairs(self) -> Inverted:
        def source() -> tuple[Bags, Parts]:
            texts, parts = self._texts, self._windows()
            first = texts.papers * len(PaperText)
            offsets = texts.offsets[first:] - texts.offsets[first]
            bags = Bags(offsets, self._pairs[1], selection(np.ones(len(self.pair_keys), bool)))
            return bags, parts._replace(texts=parts.texts - np.uint32(first))

        return self._index.inverted("bayes.pairs", source)

    @cached_property
    def _pairs(self) -> tuple[NDArray[np.uint64], Numbers]:
        return _number_pairs(self._texts, self._windows().texts)


def pair_key(first: Numbers, second: Numbers) -> NDArray[np.uint64]:
    return first.astype(np.uint64) << np.uint64(32) | second


def selection(kept: Mask) -> Matrix:
    """Each kept number stands for itself, and the others for nothing."""
    offsets = np.concatenate([np.zeros(1, np.uint64), np.cumsum(kept, dtype=np.uint64)])
    return Matrix(offsets, np.flatnonzero(kept).astype(np.uint32), len(kept))


def _number_pairs(texts: Texts, allowed: Numbers) -> tuple[NDArray[np.uint64], Numbers]:
    """The keys of the bigrams without stop words, and the one that starts at each context token."""
    first = texts.papers * len(PaperText)
    offsets = texts.offsets[first:].astype(np.int64)
    tokens = texts.tokens[offsets[0] :]
    usable_word = texts.word_lengths > 1
    usable_word[[it for it in texts.words.find(None, list(STOP_WORDS)) if it is not None]] = False
    usable_text = np.zeros(len(offsets) - 1, bool)
    usable_text[allowed - first] = True
    usable = usable_word[tokens] & usable_text.repeat(np.diff(offsets))
    continues = np.append(usable, False)
    continues[offsets - offsets[0]] = False
    starts = np.flatnonzero(usable & continues[1:])

    keys, which, counts = np.unique(
        pair_key(tokens[starts], tokens[starts + 1]), return_inverse=True, return_counts=True
    )
    kept = counts >= LEAST_PAIR_COUNT
    none = np.iinfo(np.uint32).max
    pairs = np.full(len(tokens), none, np.uint32)
    pairs[starts] = np.where(kept, np.cumsum(kept) - 1, none)[which]
    return keys[kept], pairs
