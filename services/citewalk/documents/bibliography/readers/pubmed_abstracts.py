"""Reads PubMed's "Abstract (text)" export, in which each field is a paragraph."""

import re
from collections.abc import Iterator

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.extras import Extras
from citewalk.documents.bibliography.readers.names import with_initials_last
from citewalk.documents.bibliography.readers.records import (
    Problem,
    Record,
    make_entry,
    split_records,
)

_PMID = re.compile(r"^PMID: (\d{1,9})(?: ++\[[^\]\n]*+\])? *+$", re.MULTILINE)
_DOI = re.compile(r"^DOI: (\S++)", re.MULTILINE)
_AFTER_RECORD = re.compile(rf"{_PMID.pattern}\n?", re.MULTILINE)
_BLANK_LINE = re.compile(r"\n[ \t]*+\n\s*+")
_NUMBER = re.compile(r"\d{1,5}[.:] ")
_SOURCE = re.compile(
    r"(?P<venue>[^.]{2,150}+)\. (?P<year>\d{4})\b[^;:.]{0,20}+"
    r"(?:;(?P<volume>[^(:.]*+)(?:\((?P<issue>[^)]*+)\))?(?::(?P<pages>[^.]++))?)?"
)
_AFFILIATION = re.compile(r"\(\d++\)|\(#\)")
_NO_ABSTRACT = re.compile(
    r"Author information:|Collaborators:|DOI:|PMCID:|Copyright|\u00a9|Conflict of interest"
    r"|(?:Comment|Erratum|Update|Retraction|Republished|Expression of concern)"
    r" (?:in|on|for|of|from)\b"
)
_RETRACTED = "RETRACTED ARTICLE"
_FIRST_RECORD_CHARACTERS = 200_000


def recognises(text: str) -> bool:
    """Whether it starts with a journal and a date alone, and paragraphs lead to a PMID's line."""
    end = _PMID.search(text, 0, _FIRST_RECORD_CHARACTERS)
    paragraphs = _paragraphs(text[: end.start()]) if end else []
    return len(paragraphs) > 2 and bool(_SOURCE.match(paragraphs[0]))


def read(text: str) -> Iterator[Record]:
    for line, record in split_records(text, _AFTER_RECORD, after=True):
        if pmid := _PMID.search(record):
            yield _entry(line, record[: pmid.start()], pmid[1])
        else:
            yield Problem(line, "it is cut short before its PMID")


def _paragraphs(record: str) -> list[str]:
    """Each on one line, without the record's number, a retraction's banner or a language."""
    parts = [it[: limits.FIELD_CHARACTERS] for it in _BLANK_LINE.split(record.strip(), 6)]
    if number := _NUMBER.match(parts[0]):
        parts[0] = parts[0][number.end() :]
    lines = (" ".join(part.split()) for part in parts)
    return [it for it in lines if it != _RETRACTED and not it.startswith("[Article in ")]


def _entry(line: int, record: str, pmid: str) -> Entry:
    first, title, names, *_ = [*_paragraphs(record), "", "", ""]
    source = found.groupdict("") if (found := _SOURCE.match(first)) else {}
    if not source:  # A book starts with its title.
        title, names = first, title
    people = _AFFILIATION.sub("", names).partition(";")[0].removesuffix(".").split(", ")
    is_byline = re.search(r" [A-Z]{1,3}\b", people[0]) and len(people[0]) < 60
    doi = _DOI.search(record)
    return make_entry(
        line=line,
        key=pmid,
        title=title.removesuffix("."),
        authors=map(with_initials_last, people if is_byline else []),
        date=source.get("year", ""),
        venue=source.get("venue", ""),
        doi=doi[1] if doi else "",
        pmid=pmid,
        retracted=_RETRACTED in record or "\nRetraction in" in record,
        volume=source.get("volume", ""),
        issue=source.get("issue", ""),
        pages=source.get("pages", ""),
        extras=lambda: Extras(_abstract(record), database="PubMed"),
    )


def _abstract(record: str) -> str:
    """The paragraphs after the source, the title and the authors that have no label of PubMed's."""
    parts = _BLANK_LINE.split(record.strip())
    parts = [it for it in parts if not it.startswith((_RETRACTED, "[Article in "))]
    return " ".join(it for it in parts[3:] if not _NO_ABSTRACT.match(it))
