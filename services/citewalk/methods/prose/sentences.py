"""A draft's paragraphs as sentences, with the places where they cite."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple

from citewalk._native import tokenise
from citewalk.text.sentences import sentence_spans
from citewalk.text.terms import terms_of

MOST_CHARACTERS = 1_000
"""A longer sentence is a table or a list that was read as prose, and is not judged."""


class Marker(NamedTuple):
    """A citation or a placeholder, with those of its papers that the corpus has."""

    offset: int
    papers: tuple[int, ...]


@dataclass(frozen=True, eq=False)
class Sentence:
    text: str
    start: int
    """In its paragraph, where its markers' offsets count from too."""
    markers: Sequence[Marker]
    paragraph: int
    heading: str

    @cached_property
    def tokens(self) -> list[str]:
        return tokenise(self.text[:MOST_CHARACTERS])

    @cached_property
    def terms(self) -> list[str]:
        return list(dict.fromkeys(term for token in self.tokens for term in terms_of(token)))

    @cached_property
    def papers(self) -> set[int]:
        return {paper for marker in self.markers for paper in marker.papers}


def sentences_of(
    text: str, markers: Sequence[Marker], paragraph: int, heading: str
) -> Iterator[Sentence]:
    """A marker that follows a full stop belongs to the sentence before it."""
    letters = list(text)
    for offset, _ in markers:
        # "[3] showed that" starts a sentence, although "showed that" would not.
        if text[offset : offset + 1].islower() and text.endswith((". ", "? ", "! "), 0, offset):
            letters[offset] = "X"
    spans = sentence_spans("".join(letters))
    within: list[list[Marker]] = [[] for _ in spans]
    for marker in sorted(markers):
        within[bisect_right(spans, marker.offset, key=lambda span: span[0]) - 1].append(marker)
    for (start, end), own in zip(spans, within, strict=True):
        yield Sentence(text[start:end], start, own, paragraph, heading[:MOST_CHARACTERS])


def neighbours(sentences: Sequence[Sentence], place: int) -> list[Sentence]:
    """The sentences on each side of one, in its paragraph."""
    own, around = sentences[place], sentences[max(place - 1, 0) : place + 2]
    return [it for it in around if it is not own and it.paragraph == own.paragraph]


def clauses(sentence: Sentence) -> Iterator[tuple[Marker, str]]:
    """Each marker, with the text back to the one before it. If there is none, the text after."""
    cuts = [0, *(it.offset - sentence.start for it in sentence.markers), len(sentence.text)]
    pieces = [sentence.text[start:end] for start, end in pairwise(cuts)]
    for marker, (before, after) in zip(sentence.markers, pairwise(pieces), strict=True):
        yield marker, before if any(map(terms_of, tokenise(before))) else after
