"""Tells when two citations, or a citation and a formatted reference, are of the same work."""

from collections import defaultdict
from collections.abc import Iterable
from itertools import islice, product

from msgspec.structs import replace

from citewalk._native import fold
from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.names import family_and_given
from citewalk.documents.manuscripts.word.package import DocumentError

_TITLE_START = 3
_AUTHOR_WORDS = 6
_MOST_CANDIDATES = 200


class Works:
    """Different works, numbered in the order in which they were added."""

    def __init__(self, entries: Iterable[Entry] = ()) -> None:
        self.entries: list[Entry] = []
        self._numbers: dict[object, int] = {}
        self._by_words: dict[tuple[str, ...], list[int]] = defaultdict(list)
        self._words: list[tuple[str, str]] = []
        for entry in entries:
            self.add(entry)

    def add(self, entry: Entry, ids: Iterable[str] = ()) -> int:
        """The work's number, which is new unless the work is known by its data or its `ids`."""
        title, surname = fold(entry.title or entry.text), _surname(entry)
        # Chapters are often given their book's DOI.
        doi = entry.doi and ("doi", entry.doi, title if entry.type == "chapter" else "")
        # An author may write an "Editorial" in every issue.
        place = (entry.volume, entry.pages) if len(title.split()) < _TITLE_START else None
        description = (title, surname, entry.year, place)
        names = [name for name in (*ids, doi, title and description) if name]
        known = (self._numbers[name] for name in names if name in self._numbers)
        number = next((it for it in known if not _dois_differ(self.entries[it], entry)), None)
        if number is None:
            number = len(self.entries)
            if number >= limits.ENTRIES:
                raise DocumentError(f"cites over {limits.ENTRIES:,} works. Split it up.")
            self.entries.append(entry)
            self._words.append((title, surname))
            for words in (title.split()[:_TITLE_START], [surname, str(entry.year)]):
                self._by_words[tuple(words)].append(number)
        elif entry.doi and not self.entries[number].doi:
            self.entries[number] = replace(self.entries[number], doi=entry.doi)
        for name in names:
            self._numbers.setdefault(name, number)
        return number

    def number_of(self, ids: Iterable[str]) -> int | None:
        return next((self._numbers[id] for id in ids if id in self._numbers), None)

    def has(self, reference: Entry, *, generated: bool) -> bool:
        """Whether a formatted reference is of one of the works.

        One that a manager `generated` from the fields is expected to be, and needs less proof.
        """
        if ("doi", reference.doi, "") in self._numbers:
            return True
        text = f" {fold(reference.text)} "
        words = text.split()
        years = {word[:4] for word in words if word[:4].isdecimal()}
        starts: list[tuple[str, ...]] = [*product(words[:_AUTHOR_WORDS], sorted(years))]
        starts += [
            tuple(words[index : index + length])
            for length in range(_TITLE_START, 0, -1)
            for index in range(len(words))
        ]
        candidates = (it for start in starts for it in self._by_words.get(start, ()))
        for number in islice(candidates, _MOST_CANDIDATES):
            entry, (title, surname) = self.entries[number], self._words[number]
            if _dois_differ(entry, reference):
                continue
            has_title = bool(title) and f" {title} " in text
            has_author = not surname or f" {surname} " in text
            has_year = not entry.year or str(entry.year) in years
            # Styles in physics and chemistry print no title.
            place = [*fold(entry.volume).split()[:1], *fold(entry.pages).split()[:1]]
            has_place = all(f" {it} " in text for it in place)
            if generated:
                if has_title + has_author + (has_year and (has_title or has_place)) >= 2:
                    return True
            elif has_author and has_year and (has_title or (has_place and len(place) == 2)):
                return True
        return False


def _dois_differ(one: Entry, other: Entry) -> bool:
    """A DOI that is cut short, or has something after it, is not another."""
    return not (one.doi.startswith(other.doi) or other.doi.startswith(one.doi))


def _surname(entry: Entry) -> str:
    family = family_and_given(entry.authors[0])[0] if entry.authors else ""
    return fold(family).rpartition(" ")[2]
