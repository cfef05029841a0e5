"""Sets an entry beside a paper, and says how far their titles, authors, years and venues agree."""

import re
from functools import cached_property
from typing import NamedTuple

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.authors import (
    Agreement,
    agreement,
    is_abridged,
    is_group,
    is_institution,
    name_words,
    named_in,
    names_in_byline,
    people_in,
    share_a_first_author,
)
from citewalk.documents.bibliography.formatted import FormattedReference, Parts
from citewalk.documents.bibliography.kinds import is_other_kind
from citewalk.documents.bibliography.titles import Similarity, Title, title_similarity
from citewalk.documents.bibliography.venues import (
    YEAR,
    names_venue,
    same_pages,
    without_links,
)
from citewalk.text.folding import fold

NO_SHARED_AUTHOR = Agreement(0, 0)

_NAMES = re.compile(r"\b[A-Z][\w.-]*+,? [A-Z]")
_SAME_AUTHORS = re.compile(r"\s*+[_\u2013\u2014\u2015-]")


class Comparison(NamedTuple):
    """Each part is None where the entry or the paper does not say."""

    title: Title
    """The entry's own."""
    similarity: Similarity
    authors: Agreement | None
    year: int | None
    """The entry's own."""
    years_apart: int | None
    same_venue: bool
    same_pages: bool | None
    is_other_kind: bool


class ComparableEntry:
    """An entry, prepared to be compared with several papers."""

    def __init__(self, entry: Entry) -> None:
        self.entry = entry
        self.is_formatted = bool(entry.text) and not entry.authors
        self.title = Title(entry.text if self.is_formatted else entry.title or entry.text)

    @cached_property
    def reference(self) -> FormattedReference:
        entry = self.entry
        return FormattedReference(entry.text, "" if entry.title == entry.text else entry.title)

    def by_title(self, paper: Entry) -> Comparison | None:
        """The comparison, if the entry has a title that is anything like the paper's."""
        other = Title(paper.title)
        found = self._by_title(paper, other)
        if found and found.similarity > Similarity.RELATED:
            return found
        # A label may also be all that tells two papers apart, so their pages must agree.
        title, unlabelled = found.title if found else self.title, None
        if other.without_label is not other:
            unlabelled = self._by_title(paper, other.without_label)
        elif title.without_label is not title:
            similarity = title_similarity(title.without_label, other)
            unlabelled = (found or self.without_title(paper))._replace(similarity=similarity)
        if unlabelled and unlabelled.same_pages and unlabelled.similarity >= Similarity.TYPO:
            return unlabelled._replace(similarity=Similarity.SHORTENED)
        return found

    def _by_title(self, paper: Entry, other: Title) -> Comparison | None:
        title, parts = self.title, None
        similarity = title_similarity(title, other)
        if self.is_formatted and similarity < Similarity.TYPO:
            if not (parts := self.reference.divided(other, paper)):
                return None
            title = Title(parts.title)
            least = Similarity.RELATED if other.is_distinctive else Similarity.DIFFERENT
            similarity = max(title_similarity(title, other), least)
        if not similarity:
            return None
        return self._compared(paper, title, similarity, parts)

    def without_title(self, paper: Entry) -> Comparison:
        """The comparison of all but the titles."""
        if not self.is_formatted:
            return self._compared(paper, self.title, Similarity.DIFFERENT, None)
        text = self.entry.text
        found = self._compared(paper, self.title, Similarity.DIFFERENT, Parts("", "", text))
        people = people_in(paper.authors)
        share = named_in(text, people) and max(named_in(text, people), named_in(text, people[:1]))
        has_no_byline = not share and names_venue(text, paper.venue, at_start=True)
        is_known = people and not has_no_byline
        return found._replace(authors=Agreement(share, share) if is_known else None)

    def _compared(
        self, paper: Entry, title: Title, similarity: Similarity, parts: Parts | None
    ) -> Comparison:
        entry = self.entry
        if parts:
            details, year = parts.details, _year_in(parts, paper)
            authors = _authors_of(parts, paper)
            # A byline after the title would be taken for a publisher.
            place = "" if authors and not parts.byline else details
            if authors and not re.search(r"\w", parts.byline):
                own = name_words(paper.authors)
                place = re.sub(r"[^\W\d]++", lambda it: "" if fold(it[0]) in own else it[0], place)
        else:
            details = " ".join([entry.venue, entry.volume, entry.pages, entry.publisher]).strip()
            year = None if self.is_formatted else entry.year
            authors, place = _agreement(entry.authors, paper), details
        same_venue, has_pages = names_venue(details, paper.venue), same_pages(details, paper)
        names = names_in_byline(parts.byline) if parts and not authors else entry.authors
        is_by_people = paper.authors and not any(map(is_group, paper.authors))
        if (
            names
            and all(map(is_institution, names))
            and is_by_people
            and not (same_venue or has_pages)
        ):
            authors = NO_SHARED_AUTHOR
        return Comparison(
            title=title,
            similarity=similarity,
            authors=authors,
            year=year,
            years_apart=abs(year - paper.year) if year and paper.year else None,
            same_venue=same_venue,
            same_pages=has_pages,
            is_other_kind=is_other_kind(entry, place, paper),
        )


def _agreement(names: list[str], paper: Entry) -> Agreement | None:
    """In two long lists, a common name or two can be shared by chance, but seldom the first."""
    own, other = people_in(names), people_in(paper.authors)
    found = agreement(own, other)
    if found and any(found) and min(found) <= 0.5 and not share_a_first_author(own, other):
        return Agreement(*(min(share, 0.25) for share in found))
    return found


def _authors_of(parts: Parts, paper: Entry) -> Agreement | None:
    people = people_in(paper.authors)
    if not people or _SAME_AUTHORS.match(parts.byline):
        return None
    if names := names_in_byline(parts.byline):
        found = _agreement(names, paper)
        if found and is_abridged(parts.byline):
            return Agreement(found.of_first, max(found))
        # Names that run together, with no commas between them, are not told apart.
        share = named_in(parts.byline, people)
        return (
            Agreement(share, share) if found and share > max(*found, 0.7) and people[1:] else found
        )
    # The title comes first, as on a paper's own first page.
    if share := named_in(parts.details, people):
        share = max(share, named_in(parts.details, people[:1]))
        return Agreement(share, share)
    details = without_links(parts.details)
    has_names = _NAMES.search(details) and not names_venue(details, paper.venue, at_start=True)
    return NO_SHARED_AUTHOR if has_names else None


def _year_in(parts: Parts, paper: Entry) -> int | None:
    """Of the numbers that may be the year, the nearest to the paper's."""
    details = without_links(parts.details)
    years = YEAR.findall(parts.byline) or YEAR.findall(details)
    years = years or re.findall(r"\b((?:19|20)\d\d)-\d\d(?:-\d\d)?\b(?![-\d])", details)
    return min(map(int, years), key=lambda year: abs(year - (paper.year or 0)), default=None)
