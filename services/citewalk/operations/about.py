"""Reads a request's text about the work, and says what is wrong with it for a corpus."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache

from citewalk.core import limits
from citewalk.core.errors import CitewalkError, InvalidInputError, NotFoundError
from citewalk.core.validation import some_of
from citewalk.corpus.arrays import NONE, Numbers, numbers
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.vectors import meaning_notice
from citewalk.methods.query import MOST_ABOUT_CHARACTERS, WorkText
from citewalk.text.identifiers import find_arxiv, find_doi
from citewalk.text.spelling import american_spelling
from citewalk.text.terms import NO_WORDS, terms_of

MOST_UNKNOWN = 1 / 3
"""The share of a text's terms that a corpus may lack before the user is told."""
_UNKNOWN_SHOWN = 5
_LANGUAGE = "Check the spelling, write in the corpus's language, or use a corpus of its field."
_WORD = re.compile(r"[A-Za-z]{4,40}")


@dataclass(frozen=True)
class About:
    """Text about the work. It is empty if there is none, or if it has a `fault`."""

    text: WorkText = field(default_factory=WorkText)
    terms: Numbers = field(default_factory=lambda: NONE)
    """Its distinct terms that the corpus has."""
    counts: Numbers = field(default_factory=lambda: NONE)
    """How often it has each."""
    words: list[str] = field(default_factory=list)
    """The first word that gave each."""
    notices: list[str] = field(default_factory=list)
    fault: CitewalkError | None = None
    """Why nothing can be found from it."""
    by_meaning: bool = False
    """Whether the corpus's vectors can be used for it."""

    def __bool__(self) -> bool:
        return bool(self.words)


def read_about(snapshot: Snapshot, given: str) -> About:
    if not given.strip():
        return About()
    if _is_identifier(given.strip()):
        named = some_of([given.strip()])
        return About(fault=InvalidInputError(f"{named} names a paper. Give it as a seed."))
    text, notices = WorkText.of(_respelled(snapshot, given[:MOST_ABOUT_CHARACTERS])), []
    if len(given) > MOST_ABOUT_CHARACTERS:
        notices.append(
            f"Only the first {MOST_ABOUT_CHARACTERS:,} characters of your text were read."
        )
    word_of: dict[str, str] = {}
    counts: Counter[str] = Counter()
    for word, count in Counter(text.tokens).items():
        # A paper with "citation" does not have "co-citation".
        parts = {term: it for it in re.split("[-_]", word) for term in terms_of(it)}
        for term in terms_of(word):
            word_of.setdefault(term, parts.get(term, word))
            counts[term] += count
    if not counts:
        return About(fault=InvalidInputError(f"{NO_WORDS} Name your subject."))

    found = snapshot.text.texts.terms.find(None, list(counts))
    known = {term: it for term, it in zip(counts, found, strict=True) if it is not None}
    unknown = list(dict.fromkeys(word_of[term] for term in counts if term not in known))
    if not known:
        return About(
            fault=NotFoundError(
                "No paper in this corpus has any word of your text "
                f"({some_of(unknown, _UNKNOWN_SHOWN)}). {_LANGUAGE}"
            )
        )
    if len(counts) - len(known) >= MOST_UNKNOWN * len(counts):
        notices.append(
            f"The list may be poor, since no paper in this corpus has these words of your text: "
            f"{some_of(unknown, _UNKNOWN_SHOWN)}. {_LANGUAGE}"
        )
    if unused_vectors := meaning_notice(snapshot):
        notices.append(unused_vectors)
    return About(
        text,
        numbers(known.values()),
        numbers(counts[term] for term in known),
        [word_of[term] for term in known],
        notices,
        by_meaning=bool(snapshot.vectors) and not unused_vectors,
    )


def _is_identifier(text: str) -> bool:
    is_one_word = len(text) <= limits.IDENTIFIER_CHARACTERS and len(text.split()) == 1
    return is_one_word and bool(find_doi(text) or find_arxiv(text))


def _respelled(snapshot: Snapshot, text: str) -> str:
    """With American spellings, where more papers have them than the British ones."""

    def papers_with(word: str) -> int:
        found = snapshot.text.texts.terms.find(None, terms_of(word))
        terms = numbers(it for it in found if it is not None)
        return int(snapshot.text.content.frequencies(terms).sum())

    @cache
    def commoner(word: str) -> str:
        own = word.lower()
        other = american_spelling(own)
        if other == own or papers_with(other) <= papers_with(own):
            return word
        return other if word.islower() else other.capitalize()

    return _WORD.sub(lambda found: commoner(found[0]), text)
