"""Chooses the paragraph of a draft in which a paper would be cited."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from citewalk._native import tokenise
from citewalk.corpus.arrays import numbers
from citewalk.corpus.text.texts import SENTENCE, PaperText
from citewalk.corpus.view import View
from citewalk.operations.messages.audit import DraftParagraph
from citewalk.text.terms import terms_of

MOST_SENTENCES = 50
TITLE_WEIGHT = 3
UNCITING_WEIGHT = 0.5
"""For a paragraph that cites nothing, such as one of results."""


class Paragraphs:
    """Compares paragraphs with a paper's title, abstract and citing sentences, by tf-idf."""

    def __init__(self, view: View, paragraphs: Sequence[DraftParagraph]) -> None:
        self._view, self._paragraphs = view, paragraphs

    def best_for(self, paper: int) -> DraftParagraph | None:
        terms = self._weighted(self._terms_of(paper))
        scores = [
            sum(weight * vector.get(term, 0) for term, weight in terms.items())
            * (1 if paragraph.markers else UNCITING_WEIGHT)
            for paragraph, vector in zip(self._paragraphs, self._vectors, strict=True)
        ]
        return self._paragraphs[int(np.argmax(scores))] if any(scores) else None

    @cached_property
    def _counts(self) -> list[Counter[str]]:
        return [_counted([tokenise(it.text)]) for it in self._paragraphs]

    @cached_property
    def _idf(self) -> dict[str, float]:
        """Among the draft's paragraphs, since a word that they all have points to none."""
        found = Counter(term for counts in self._counts for term in counts)
        return {term: math.log1p(len(self._counts) / count) for term, count in found.items()}

    @cached_property
    def _vectors(self) -> list[dict[str, float]]:
        return list(map(self._weighted, self._counts))

    def _weighted(self, counts: Counter[str]) -> dict[str, float]:
        known = (term for term in counts if term in self._idf)
        weights = {term: math.log1p(counts[term]) * self._idf[term] for term in known}
        length = math.hypot(*weights.values())
        return {term: weight / length for term, weight in weights.items()}

    def _terms_of(self, paper: int) -> Counter[str]:
        texts, own = self._view.text.texts, numbers([paper])
        title, abstract = texts.read(texts.of_papers(own, [PaperText.TITLE, PaperText.ABSTRACT]))
        contexts = self._view.text.contexts_citing(paper)[-MOST_SENTENCES:]
        sentences = texts.read(texts.of_contexts(contexts, SENTENCE))
        return _counted([*[title] * TITLE_WEIGHT, abstract, *sentences])


def _counted(texts: Iterable[list[str]]) -> Counter[str]:
    return Counter(term for tokens in texts for token in tokens for term in terms_of(token))
