"""KP-Miner (El-Beltagy and Rafea, 2009): the key phrases of one English text.

`find_candidates` needs only the text, and `rank` also needs a corpus's document frequencies.
Departures: a phrase has at most five words, and terms get no weight for their position.
"""

import math
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

import Stemmer

from citewalk.text.stopwords import STOP_WORDS

BOOST_ALPHA = 2.3
BOOST_SIGMA = 3.0
SHORTEST_WORD = 3
# Keeps the work linear in a text that has no punctuation or stop words.
LONGEST_PHRASE = 5
SHORTLISTED = 20
KEPT = 10

_PART = r"(?:[^\W_]|[\u0300-\u036f])+"
# A word, which may have hyphens, or else a TeX command, a blank line or a punctuation mark.
_TOKEN = re.compile(rf"({_PART}(?:-{_PART})*)|\\[a-z]+|\n[^\S\n]*\n|\S")


class Thresholds(NamedTuple):
    least_seen: int
    """How many times a phrase must occur."""
    cutoff: int
    """Within how many words it must first begin."""


FULL_TEXT = Thresholds(least_seen=3, cutoff=400)
ABSTRACT = Thresholds(least_seen=2, cutoff=100)


class Word(NamedTuple):
    position: int
    spelling: str
    stem: str


class Candidate(NamedTuple):
    stems: str
    """The phrase's identity: its stems, joined by spaces."""
    spelling: str
    """As the text first has it, in lower case."""
    seen: int


class Keyphrase(NamedTuple):
    stems: str
    spelling: str
    weight: float


def stem_words(words: Sequence[str]) -> list[str]:
    # A stemmer is cheap to make, and must not be shared between threads.
    stems: list[str] = Stemmer.Stemmer("english", 0).stemWords(words)
    return stems


def split_runs(text: str) -> list[list[Word]]:
    """The longest sequences of words that no punctuation, stop word or number interrupts."""
    tokens: list[str] = _TOKEN.findall(text.lower())
    usable = [token for token in set(tokens) if _can_be_in_a_phrase(token)]
    stem_of = dict(zip(usable, stem_words(usable), strict=True))
    runs: list[list[Word]] = [[]]
    position = 0
    for token in tokens:
        if token in stem_of:
            runs[-1].append(Word(position, token, stem_of[token]))
        elif runs[-1]:
            runs.append([])
        position += bool(token)
    return [run for run in runs if run]


def find_candidates(runs: Sequence[Sequence[Word]], thresholds: Thresholds) -> list[Candidate]:
    """The runs and their sub-phrases that occur early enough and often enough."""
    first_seen: dict[str, Sequence[Word]] = {}
    seen: Counter[str] = Counter()
    for run in runs:
        for start, first in enumerate(run):
            stems = ""
            for end, word in enumerate(run[start : start + LONGEST_PHRASE], start + 1):
                stems = f"{stems} {word.stem}" if stems else word.stem
                if stems not in first_seen:
                    if first.position >= thresholds.cutoff:
                        break
                    first_seen[stems] = run[start:end]
                seen[stems] += 1
    return [
        Candidate(stems, " ".join(word.spelling for word in first_seen[stems]), times)
        for stems, times in seen.items()
        if times >= thresholds.least_seen
    ]


def rank(
    candidates: Sequence[Candidate], document_frequency: Mapping[str, int], documents: int
) -> list[Keyphrase]:
    """A text's best candidates, heaviest first. Only single stems need a document frequency."""
    boost = _boosting_factor(candidates)

    def weigh(candidate: Candidate) -> float:
        if _is_compound(candidate):
            # A compound counts as occurring in this document alone.
            return candidate.seen * math.log2(documents) * boost
        return candidate.seen * math.log2(documents / document_frequency[candidate.stems])

    def heaviest_first(candidate: Candidate) -> tuple[float, str]:
        return -weigh(candidate), candidate.stems

    shortlist = sorted(candidates, key=heaviest_first)[:SHORTLISTED]
    best = sorted(_discount_sub_phrases(shortlist), key=heaviest_first)[:KEPT]
    return [Keyphrase(each.stems, each.spelling, weigh(each)) for each in best if weigh(each) > 0]


def _can_be_in_a_phrase(token: str) -> bool:
    return len(token) >= SHORTEST_WORD and token not in STOP_WORDS and any(map(str.isalpha, token))


def _is_compound(candidate: Candidate) -> bool:
    return " " in candidate.stems


def _boosting_factor(candidates: Sequence[Candidate]) -> float:
    """Makes up for compounds being rarer than single words."""
    compounds = sum(map(_is_compound, candidates))
    return min(len(candidates) / (compounds * BOOST_ALPHA), BOOST_SIGMA) if compounds else 1.0


def _discount_sub_phrases(shortlist: Sequence[Candidate]) -> Iterator[Candidate]:
    """Leave each phrase the occurrences that no longer phrase accounts for."""
    taken: Counter[str] = Counter()
    # Longest first, and by what is left, so that "a b c" comes off "a" once, not again via "a b".
    for candidate in sorted(shortlist, key=lambda each: -each.stems.count(" ")):
        left = candidate.seen - taken[candidate.stems]
        if left > 0:
            yield candidate._replace(seen=left)
            stems = candidate.stems.split(" ")
            for start in range(len(stems)):
                for end in range(start + 1, len(stems) + 1):
                    taken[" ".join(stems[start:end])] += left
