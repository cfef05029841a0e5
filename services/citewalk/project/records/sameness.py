"""Whether two records are one report. A wrong merge loses a study, so doubt keeps them apart."""

import re

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.authors import agreement, people_in
from citewalk.documents.bibliography.matching import (
    PREPRINT_DOI,
    contradicts,
    identifiers_differ,
    match_among,
)
from citewalk.documents.bibliography.titles import (
    Similarity,
    Title,
    is_follow_up,
    title_similarity,
)
from citewalk.documents.bibliography.venues import names_venue
from citewalk.documents.export.types import is_preprint
from citewalk.project.records.record import Record
from citewalk.text.folding import fold

IDENTIFIERS = {"doi": "DOI", "pmid": "PMID", "arxiv": "arXiv id"}
_SUPPLEMENT = re.compile(r"suppl|abstract", re.IGNORECASE)


def evidence(one: Record, other: Record) -> str:
    """What shows that they are the same, such as "DOI". Empty if that is in doubt."""
    shared = [
        label
        for name, label in IDENTIFIERS.items()
        if getattr(one, name) and getattr(one, name) == getattr(other, name)
    ]
    if shared:
        return shared[0] if _identifier_holds(one, other, shared) else ""
    if not (one.title and other.title) or are_distinct(one, other) or not _is_placed(one, other):
        return ""
    if title_similarity(Title(one.title), Title(other.title)) < Similarity.TYPO and not (
        _same_place(one, other)
    ):
        return ""
    found = match_among(_described(one), [_described(other)])
    return found.how if found.status == "matched" else ""


def are_distinct(one: Record, other: Record) -> bool:
    """Whether anything but their titles and authors shows them to be two reports."""
    if identifiers_differ(one, other) or (one.type == "erratum") != (other.type == "erratum"):
        return True
    if is_preprint(one) != is_preprint(other):
        return _is_abstract(one) or _is_abstract(other)
    # Two abstracts on one page of a supplement may have DOIs that differ by a last digit.
    if one.doi and other.doi and one.doi != other.doi:
        return True
    if _same_place(one, other):
        return False
    volumes, pages = (_number(one.volume), _number(other.volume)), _first_pages(one, other)
    return (
        _is_abstract(one) != _is_abstract(other)
        or any(all(pair) and pair[0] != pair[1] for pair in (volumes, pages))
        or bool(one.venue and other.venue and not _same_venue(one, other))
    )


def could_be_same(one: Record, other: Record) -> bool:
    """Whether nothing that both give disagrees, for two records with one title."""
    has_other_year = one.year and other.year and one.year != other.year
    if has_other_year or identifiers_differ(one, other) or _have_other_authors(one, other):
        return False
    if one.abstract and other.abstract and not _same_abstract(one, other):
        return False
    return not (one.venue and are_distinct(one, other))


def _same_abstract(one: Record, other: Record) -> bool:
    first, second = (fold(it.abstract[:1000]).replace(" ", "")[:200] for it in (one, other))
    return bool(first) and first == second


def _identifier_holds(one: Record, other: Record, shared: list[str]) -> bool:
    """A supplement's abstracts may share a DOI, and so may a letter and its reply."""
    if one.pmid and other.pmid and one.pmid != other.pmid:
        return False
    if not (one.title and other.title):
        return not contradicts(_described(one), _described(other))
    titles = Title(one.title), Title(other.title)
    similarity = title_similarity(*titles)
    is_same_title = similarity >= Similarity.TYPO
    if is_same_title and "PMID" in shared:
        return True
    if not is_same_title and (is_follow_up(*titles) or titles[0].is_reply != titles[1].is_reply):
        return False
    if (one.type == "erratum") != (other.type == "erratum") and not is_same_title:
        return False
    if is_same_title or similarity is Similarity.SHORTENED:
        return not _have_other_authors(one, other)
    pages = _first_pages(one, other)
    if _is_abstract(one) or _is_abstract(other) or (all(pages) and pages[0] != pages[1]):
        return False
    return not contradicts(_described(one), _described(other))


def _have_other_authors(one: Record, other: Record) -> bool:
    found = agreement(people_in(one.authors), people_in(other.authors))
    return found is not None and not any(found)


def _is_placed(one: Record, other: Record) -> bool:
    """Whether there is more than a title to go by. A report is often repeated a year later."""
    if _same_place(one, other):
        return not _have_other_authors(one, other)
    if not (one.authors and other.authors and one.year and other.year):
        years_agree = not (one.year and other.year) or one.year == other.year
        has_same_abstract = len(one.abstract) > 200 and _same_abstract(one, other)
        return has_same_abstract and years_agree and not _have_other_authors(one, other)
    if _have_other_authors(one, other):
        return False
    if one.year == other.year or is_preprint(one) != is_preprint(other):
        return True
    # One may have been exported while it was only online.
    is_early = not (one.volume and other.volume) and not _is_abstract(one)
    return abs(one.year - other.year) == 1 and is_early and _same_venue(one, other)


def _described(record: Record) -> Entry:
    doi = "" if re.match(PREPRINT_DOI, record.doi) else record.doi
    return Entry(
        title=record.title,
        authors=record.authors,
        year=record.year,
        venue=record.venue,
        doi=doi,
        type=record.type,
        volume=record.volume,
        pages=record.pages,
    )


def _is_abstract(record: Record) -> bool:
    return record.is_meeting_abstract or bool(_SUPPLEMENT.search(f"{record.volume} {record.issue}"))


def _number(text: str) -> str:
    found = re.search(r"[1-9]\d*+", text)
    return found[0] if found else ""


def _first_pages(one: Record, other: Record) -> tuple[str, str]:
    """Page S12 of a supplement is not page 12."""
    first, second = (
        "S" * bool(re.match(r"S\d|\d++S", it.pages, re.IGNORECASE)) + _number(it.pages)
        for it in (one, other)
    )
    return first, second


def _same_place(one: Record, other: Record) -> bool:
    """Whether both give the same volume and first page."""
    first, second = _first_pages(one, other)
    volume = _number(one.volume)
    return bool(volume and first) and (volume, first) == (_number(other.volume), second)


def _same_venue(one: Record, other: Record) -> bool:
    return names_venue(one.venue, other.venue) or names_venue(other.venue, one.venue)
