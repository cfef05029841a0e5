"""Compares where an entry says that a work appeared with where a paper did."""

import re

from citewalk.core.entry import Entry
from citewalk.text.folding import fold

YEAR = re.compile(r"(?<![\w\u2013/-])(1[5-9]\d\d|20\d\d)[a-z]?(?![\w\u2013/]|[.-]\d)")

_SMALL_WORDS = frozenset({"a", "an", "the", "and", "of", "on", "in", "for", "to", "de", "fur"})
_LINK = re.compile(r"(?:https?://|www\.|\b10\.\d{4,9}/|arxiv:|pmid:? ?)\S*+", re.IGNORECASE)


def without_links(text: str) -> str:
    return _LINK.sub(" ", text)


def names_venue(details: str, venue: str, *, at_start: bool = False) -> bool:
    """Whether the text has the venue's name, abbreviated or as its initials."""
    wanted, words = (
        [word for word in fold(text).split() if word not in _SMALL_WORDS and not word.isdigit()]
        for text in (venue.partition(" (")[0], details)
    )
    if not wanted:
        return False
    initials, letters = "".join(word[0] for word in wanted), "".join(wanted)
    for start, word in enumerate(words[:1] if at_start else words):
        if word[0] != letters[0]:
            continue
        if word == letters or (word == initials and len(word) > 2):
            return True
        pairs = zip(words[start:], wanted[:5], strict=False)
        if sum(_abbreviates(*sorted(pair, key=len)) for pair in pairs) == len(wanted[:5]):
            return True
    return False


def _abbreviates(short: str, long: str) -> bool:
    """As "natl" does "national"."""
    letters = iter(long)
    return short[:3] == long[: len(short[:3])] and all(letter in letters for letter in short)


def same_pages(details: str, paper: Entry) -> bool | None:
    """Whether the text has the paper's volume and first page, or neither. None if it is unclear."""
    found = re.findall(r"[1-9]\d*+", without_links(details))
    own = [re.findall(r"[1-9]\d*+", it)[:1] for it in (paper.volume, paper.pages)]
    wanted = [*own[0], *own[1]]
    if len(wanted) < 2:
        # Some publishers make a DOI of the two, as in 10.1103/PhysRevLett.116.061102.
        wanted = re.findall(r"(?<=\.)0*+([1-9]\d*+)(?=\.|$)", paper.doi.partition("/")[2])
        return (len(wanted) > 1 and _has_all(found, wanted)) or None
    if _has_all(found, wanted):
        return True
    others = [number for number in found if not YEAR.fullmatch(number)]
    return False if len(others) > 1 and not {*found} & {*wanted} else None


def _has_all(found: list[str], wanted: list[str]) -> bool:
    """Whether it has them in that order."""
    numbers = iter(found)
    return all(number in numbers for number in wanted)
