"""Compares two lists of authors."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

from citewalk.text.fields import without_namesake_number
from citewalk.text.folding import fold

MOST_COMPARED = 12

_GROUP = re.compile(
    r"\b(?:collaboration|consortium|group|team|committee|investigators|project|network|society"
    r"|association|organi[sz]ation|institute|others|anonymous|unknown)\b"
)
_TEAM = re.compile("collaboration|consortium|group|team|investigators|others|anonymous|unknown")
_SUFFIXES = frozenset({"jr", "sr", "ii", "iii", "iv", "et", "al"})
_TRAILING_INITIALS = re.compile(r"(?<=[^\W\d_]{2}) +(?:[A-Z]\.?[ -]?){1,3}$")
_BETWEEN_NAMES = re.compile(r" (?:and|AND|und|et|y|with|&) |;|^(?:and|&) ")
_AFTER_NAMES = re.compile(r"\bet\.? al\b|\band others\b|\bu\. ?a\.|\.\.\.|\u2026", re.IGNORECASE)
_NOT_A_NAME = re.compile(r"^\s*+\[[^\]]*+\]|\([^()]*+\)|\d\w*+|\b(?:[Ee]ds?|editors?|[JS]r)\b\.?")
_INITIALS = re.compile(r"(?:[^\W\d_]{1,2}\.[ -]{0,2}|[^\W\d_a-z][ -]?){1,4}(?:[a-z]{2,3} ?){0,2}")


class Name(NamedTuple):
    family: str
    words: frozenset[str]
    initials: frozenset[str]


def people_in(authors: Sequence[str]) -> list[Name]:
    """Parses the first few names. Groups are left out, as other records list their members."""
    names = (_name(author) for author in authors[:MOST_COMPARED])
    return [name for name in names if name]


def is_group(name: str) -> bool:
    return bool(_GROUP.search(name.lower()))


def is_institution(name: str) -> bool:
    """Unlike a collaboration, it is not credited with papers that other records give to people."""
    return is_group(name) and not _TEAM.search(name.lower())


def name_words(authors: Sequence[str]) -> set[str]:
    """The folded words of the names, without initials."""
    return {word for word in fold(" ".join(authors)).split() if len(word) > 1}


def is_abridged(byline: str) -> bool:
    return bool(_AFTER_NAMES.search(byline))


def names_in_byline(byline: str) -> list[str]:
    """The names that start a formatted reference, however its style writes and separates them."""
    names: list[str] = []
    for group in _BETWEEN_NAMES.split(_NOT_A_NAME.sub("", _AFTER_NAMES.sub(";", byline))):
        is_family = False
        for part in (it.strip(' :"\u201c\u2018') for it in group.split(",")):
            if not re.search(r"[^\W\d_]", part):
                continue
            is_first_pair = is_family and " " not in names[-1] and group.count(",") < 3
            if is_family and (_INITIALS.fullmatch(part) or is_first_pair or len(names) == 1):
                names[-1], is_family = f"{names[-1]}, {part}", False
            else:
                names.append(part.rstrip("."))
                words = part.split()
                is_family = sum(it[0].isupper() for it in words) == 1 or not re.search(
                    r"\b[A-Z]{1,3}\b|^\S+ \S+$", part
                )
    return names


@lru_cache(maxsize=4096)
def _name(author: str) -> Name | None:
    author = without_namesake_number(author)
    words = [word for word in fold(author).split() if word not in _SUFFIXES]
    if not words or _GROUP.search(" ".join(words)):
        return None
    family_part = author.partition(",")[0]
    initials = {word[0] for word in words}
    if not family_part.isupper():
        family_part = _TRAILING_INITIALS.sub("", family_part)
    for run in re.findall(r"\b[A-Z]{2,3}\b", author):
        initials.update(run.lower())
    family = [word for word in fold(family_part).split() if word not in _SUFFIXES] or words
    longer = [word for word in family if len(word) > 1] or family
    return Name(
        _without_umlaut(longer[-1]), frozenset(map(_without_umlaut, words)), frozenset(initials)
    )


def _without_umlaut(word: str) -> str:
    """One spelling for Müller and Mueller."""
    return re.sub("([aou])e", r"\1", word)


def _same_person(one: Name, other: Name) -> bool:
    """Whether two names may be one person's, allowing for swapped order and compound surnames."""
    if one.family == other.family:
        # A common family name is weak evidence, so the given names must not disagree.
        return min(len(one.words), len(other.words)) < 2 or (
            len(one.initials & other.initials) >= min(2, len(one.initials), len(other.initials))
        )
    if one.family in other.words and len(one.family) > 3 and other.family[0] in one.initials:
        return True
    if other.family in one.words and len(other.family) > 3 and one.family[0] in other.initials:
        return True
    if one.words == other.words:
        return True
    shorter, longer = sorted((one.family, other.family), key=len)
    is_alike = len(shorter) > 4 and (longer.endswith(shorter) or OSA.distance(shorter, longer) == 1)
    given = [it.initials - {it.family[0]} for it in (one, other)]
    return is_alike and (not all(given) or bool(given[0] & given[1]))


class Agreement(NamedTuple):
    """The share of each list that the other has."""

    of_first: float
    of_second: float


def agreement(first: Sequence[Name], second: Sequence[Name]) -> Agreement | None:
    """How far two lists name the same people, or None if either is empty."""
    if not first or not second:
        return None
    same = [[_same_person(one, other) for other in second] for one in first]
    return Agreement(
        sum(map(any, same)) / len(first), sum(map(any, zip(*same, strict=True))) / len(second)
    )


def share_a_first_author(first: Sequence[Name], second: Sequence[Name]) -> bool:
    """Whether either list has the other's first author."""
    return any(_same_person(it, second[0]) for it in first) or any(
        _same_person(first[0], it) for it in second
    )


def named_in(text: str, people: Sequence[Name]) -> float:
    """The share of the people whose family names are among the text's words."""
    words = {_without_umlaut(word) for word in fold(text).split()}
    return sum(it.family in words for it in people) / max(1, len(people))
