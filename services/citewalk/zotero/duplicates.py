"""Finds the items that are the same work as a paper. Each is compared with only a few."""

from collections import defaultdict
from typing import Generic, NamedTuple, TypeVar

from msgspec.structs import replace

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.authors import people_in
from citewalk.documents.bibliography.matching import contradicts, identifiers_differ, match_among
from citewalk.documents.bibliography.titles import Title

K = TypeVar("K")
MOST_COMPARED = 20
"""For one identifier or title. Hundreds of abstracts may share the DOI of their supplement."""
_IDENTIFIERS = ("doi", "pmid", "arxiv")
_LETTERS = 20


class Found(NamedTuple, Generic[K]):
    same: list[K]
    """The surest first."""
    similar: list[K]


class WorkIndex(Generic[K]):
    """Entries under names of the caller's choice."""

    def __init__(self) -> None:
        self._entries: dict[K, Entry] = {}
        self._having = defaultdict[str, list[K]](list)

    def add(self, name: K, entry: Entry) -> None:
        self._entries[name] = entry
        for key in _keys(entry):
            self._having[key].append(name)

    def discard(self, name: K) -> None:
        self._entries.pop(name, None)

    def find(self, entry: Entry) -> Found[K]:
        found = Found[K]([], [])
        near = (it for key in _keys(entry) for it in self._having.get(key, [])[:MOST_COMPARED])
        for name in dict.fromkeys(near):
            if (other := self._entries.get(name)) is not None:
                verdict = _compare(entry, other)
                if verdict != "not_found":
                    (found.same if verdict == "matched" else found.similar).append(name)
        return found


def _compare(entry: Entry, other: Entry) -> str:
    if _content(entry) == _content(other):
        return "matched"
    differ = identifiers_differ(entry, other)
    if any(getattr(entry, it) and getattr(entry, it) == getattr(other, it) for it in _IDENTIFIERS):
        is_other = differ or (other.title and contradicts(entry, other))
        return "ambiguous" if is_other else "matched"
    status = match_among(entry, [other]).status
    return "ambiguous" if status == "matched" and (differ or _elsewhere(entry, other)) else status


def _elsewhere(entry: Entry, other: Entry) -> bool:
    """One author's editorials have one title, and only their pages tell them apart."""
    pages = {it.pages.partition("-")[0] for it in (entry, other)}
    return "" not in pages and len(pages) == 2 and not Title(entry.title).is_distinctive


def _content(entry: Entry) -> str:
    """Even a paper that is too bare to be matched must be known again on a second run."""
    return repr(replace(entry, key="", id="", line=None, retracted=False))


def _keys(entry: Entry) -> list[str]:
    """A typo or a subtitle leaves a title's start or its end as it was."""
    keys = [_content(entry)]
    keys += [f"{name} {value}" for name in _IDENTIFIERS if (value := getattr(entry, name))]
    title = Title(entry.title)
    if letters := "".join(title.content_words):
        family = next((it.family for it in people_in(entry.authors[:1])), "")
        keys.append(f"title {family} {entry.year} {title.letters}")
        keys.append(f"title {title.letters}")
        keys.append(f"main {family} {title.without_subtitle.letters}")
        keys.append(f"start {family} {letters[:_LETTERS]}")
        keys.append(f"end {family} {letters[-_LETTERS:]}")
    return keys
