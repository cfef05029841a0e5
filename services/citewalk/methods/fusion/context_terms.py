"""A passage's terms, weighted in several ways by where they stand around the gap."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache, reduce
from itertools import pairwise

import numpy as np

from citewalk.corpus.arrays import Floats, Numbers, Sparse, numbers
from citewalk.corpus.text.inverted import Inverted
from citewalk.corpus.text.texts import Texts
from citewalk.corpus.view import View
from citewalk.methods.query import Passage, Query, Tokens
from citewalk.text.terms import terms_of

NEARNESS = 0.75
"""What a word keeps of its weight for each word between it and the gap, stop words aside."""
NEAR_TERMS = 3
MOST_WORDS = 120
"""On each side of the gap, and of each neighbouring part. It bounds the work for a long text."""
_PIECE = re.compile(r"[A-Z][a-z]{2,}|[A-Z]{2,}(?![a-z])")
_VERSIONED = re.compile(r"([^\W\d_]{3,})-?v?\d")

Word = tuple[str, ...]


@lru_cache(maxsize=20_000)
def word_of(token: str) -> Word:
    """A token's terms. A name with a version, such as "resnet50", also gives the name."""
    name = _VERSIONED.match(token)
    return tuple(dict.fromkeys(terms_of(token) + (terms_of(name[1]) if name else [])))


def words_of(tokens: Tokens) -> list[Word]:
    return [word for word in map(word_of, tokens) if word]


class PassageTerms:
    """The terms of a passage, with a row of weights for each of its parts.

    A gap's clause runs from the marker before it to the gap. If no word stands there, as in
    "[?] showed that", it runs from the gap to the next marker.
    """

    def __init__(self, texts: Texts, passage: Passage) -> None:
        before, after = passage.before_marker[-MOST_WORDS:], passage.after_marker[:MOST_WORDS]
        sentence, gap = [*before, *after], len(before)
        others = [gap + it for it in passage.other_markers if -gap <= it <= len(after)]
        start = max((it for it in others if it < gap), default=0)
        end = min((it for it in others if it > gap), default=len(sentence))
        self.before, self.after = sentence[start:gap], sentence[gap:end]
        """The tokens between the gap and the markers on each side."""
        self.markers_before = sum(it < gap for it in others)
        self.markers_after = sum(it > gap for it in others)
        self.sentence = words_of(sentence)
        backwards, following = words_of(self.before)[::-1], words_of(self.after)
        self.clause = backwards[::-1] or following
        near = (backwards or following)[:NEAR_TERMS]
        written = {word.lower(): word for word in passage.capitalised}
        # A title may spell "OrderedGNN" as two words.
        pieces = _PIECE.findall(" ".join(written.get(it, "") for it in self.before[-2:]))

        theirs: list[Word] = []
        for previous, place in pairwise([0, *sorted([*others, gap])]):
            theirs += words_of(sentence[previous:place])[-2:] if place != gap else []
        taken = {term for word in theirs for term in word} - {t for word in near for t in word}
        around = words_of([*passage.earlier[-MOST_WORDS:], *passage.later[:MOST_WORDS]])
        parts = {
            "sentence": _each(self.sentence),
            "clause": _each(self.clause),
            "near": _each(near),
            "last": _each(backwards[:1]),
            "names": _each(words_of([it for it in self.before[-6:] if it in written])),
            "after": _fading(following),
            "others": dict.fromkeys(taken, 1.0),
            "around": _each(around),
        }
        parts["focus"] = _sum(
            ({term: 0.15 if term in taken else 0.5 for term in parts["sentence"]}, 1),
            (_fading(backwards), 2),
            (
                dict.fromkeys(
                    _each(words_of([it.lower() for it in pieces])).keys() - parts["sentence"], 1
                ),
                0.8,
            ),
            (parts["after"], 0.1 if self.markers_after and backwards else 0.5),
        )

        self.name_terms = len(parts["names"])
        self.last_name_terms = len(parts["names"].keys() & parts["last"])

        names = sorted({*parts["focus"], *parts["around"]})
        found = texts.terms.find(None, names)
        weights = np.array([[part.get(it, 0.0) for it in names] for part in parts.values()])
        is_known = np.array([it is not None for it in found], bool)
        self.parts = list(parts)
        self.terms: Numbers = numbers(it for it in found if it is not None)
        self.weights: Floats = weights[:, is_known]
        self.unknown: Floats = weights[:, ~is_known].sum(axis=1)
        """Each part's weight on terms that the corpus lacks."""
        self._places = {it: place for place, it in enumerate(np.compress(is_known, names))}

    def row(self, part: str) -> Floats:
        weights: Floats = self.weights[self.parts.index(part)]
        return weights

    def vector(self, **parts: float) -> Sparse:
        """The weighted sum of some parts."""
        weights = reduce(np.add, (self.row(part) * weight for part, weight in parts.items()))
        return Sparse(self.terms, weights).where(weights > 0)

    def places(self, words: Iterable[Word]) -> list[int]:
        """Each term's place in `terms`, in the words' order. It is -1 for an unknown one."""
        return [self._places.get(term, -1) for word in words for term in word]


def passage_terms(view: View, query: Query) -> PassageTerms:
    """Those of the query's passage. The last are kept, since its confidence needs them again."""
    passage, terms = query.about.cache.get(PassageTerms, (None, None))
    if passage is not query.passage:
        terms = PassageTerms(view.text.texts, query.passage)
        query.about.cache[PassageTerms] = query.passage, terms
    found: PassageTerms = terms
    return found


def absent_idf(index: Inverted) -> float:
    """The IDF of a term that no document has, which is also that of an unknown one."""
    return float(np.log(2 * index.size + 2))


def _each(words: Iterable[Word]) -> dict[str, float]:
    return {term: 1.0 for word in words for term in word}


def _fading(words: list[Word]) -> dict[str, float]:
    """The nearest use of a term counts."""
    return {
        term: NEARNESS**place for place, word in list(enumerate(words[:12]))[::-1] for term in word
    }


def _sum(*parts: tuple[dict[str, float], float]) -> dict[str, float]:
    total: dict[str, float] = defaultdict(float)
    for part, factor in parts:
        for term, weight in part.items():
            total[term] += factor * weight
    return total
