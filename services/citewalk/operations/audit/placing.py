"""Chooses the paragraph of a draft in which a paper would be cited."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from functools import cached_property

import numpy as np

from citewalk._native import tokenise
from citewalk.corpus.arrays import Numbers, numbers
from citewalk.corpus.text.texts import SENTENCE, PaperText
from citewalk.corpus.view import View
from citewalk.operations.audit.references import Reference
from citewalk.operations.messages.audit import DraftParagraph
from citewalk.text.terms import terms_of

MOST_SENTENCES = 50
MOST_CITERS = 2_000
TITLE_WEIGHT = 3
COCITATION_WEIGHT = 1.0
UNCITING_WEIGHT = 0.5
"""For a paragraph that cites nothing, such as one of results."""


class Paragraphs:
    """Scores paragraphs by their words, and by how often their citations are made with a paper."""

    def __init__(
        self, view: View, paragraphs: Sequence[DraftParagraph], references: Sequence[Reference]
    ) -> None:
        self._view, self._paragraphs = view, paragraphs
        papers = {place: it.paper for place, it in enumerate(references) if it.paper is not None}
        self._cited = [
            {papers[entry] for marker in it.markers for entry in marker.entries if entry in papers}
            for it in paragraphs
        ]

    def best_for(self, paper: int) -> DraftParagraph | None:
        terms = self._weighted(self._terms_of(paper))
        near = self._cocited(paper)
        scores = [
            sum(weight * vector.get(term, 0) for term, weight in terms.items())
            * (1 if paragraph.markers else UNCITING_WEIGHT)
            + COCITATION_WEIGHT * max((near[it] for it in cited), default=0)
            for paragraph, vector, cited in zip(
                self._paragraphs, self._vectors, self._cited, strict=True
            )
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

    def _cocited(self, paper: int) -> dict[int, float]:
        """For each paper that the draft cites, the cosine between its citers and this paper's."""
        cited = numbers(set().union(*self._cited))
        citers = self._citers(paper)
        together = Counter(self._view.references.entries(citers)[1].tolist())
        counts = self._view.citers.degrees(cited).tolist()
        # One is added, so that a single shared citer of two obscure papers is not certainty.
        return {
            it: together[it] / math.sqrt((count + 1) * (len(citers) + 1))
            for it, count in zip(cited.tolist(), counts, strict=True)
        }

    def _citers(self, paper: int) -> Numbers:
        return self._view.citers.entries(numbers([paper]))[1][-MOST_CITERS:]


def _counted(texts: Iterable[list[str]]) -> Counter[str]:
    return Counter(term for tokens in texts for token in tokens for term in terms_of(token))
