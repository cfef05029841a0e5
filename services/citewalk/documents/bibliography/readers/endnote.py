"""Reads EndNote's tagged text, whose records start with %0, and Refer, which has no %0."""

import re
from collections.abc import Iterator
from functools import partial

from citewalk.documents.bibliography.readers.extras import Extras
from citewalk.documents.bibliography.readers.records import Problem, Record, make_entry
from citewalk.documents.bibliography.readers.tagged import Tags, tagged_records

_BOUNDARY = re.compile(r"^[ \t]*+%0 ", re.MULTILINE)
_REFER_BOUNDARY = re.compile(r"^[ \t]*+\n(?=[ \t]*+%\S )", re.MULTILINE)
_TAG = re.compile(r"^[ \t]*+%(\S)(?: |$)", re.MULTILINE)


def read(text: str) -> Iterator[Record]:
    return _records(text, _BOUNDARY)


def read_refer(text: str) -> Iterator[Record]:
    return _records(text, _REFER_BOUNDARY)


def _records(text: str, boundary: re.Pattern[str]) -> Iterator[Record]:
    for line, tags in tagged_records(text, boundary, _TAG):
        if boundary is _REFER_BOUNDARY and len(tags.every("T")) > 1:
            yield Problem(line, "it has several titles. Put an empty line between records")
            continue
        from_pubmed = re.search("pubmed|medline|nlm", " ".join(tags.every("W", "~")), re.IGNORECASE)
        yield make_entry(
            line=line,
            key=tags.first("F") if "0" in tags else tags.first("F", "L"),
            title=tags.first("T"),
            authors=tags.every("A") or tags.every("Q") or tags.every("E"),
            date=" ".join(tags.every("D", "8")),
            venue=tags.first("J", "B"),
            doi=tags.first("R"),
            pmid=tags.first("M") if from_pubmed else "",
            links=tags.every("U", "M"),
            notes=tags.every("Z", "O"),
            kinds=tags.every("9"),
            types=[tags.first("0").replace("Conference Proceedings", "Conference Paper")],
            volume=tags.first("V"),
            issue=tags.first("N"),
            pages=tags.first("P"),
            publisher=tags.first("I"),
            extras=partial(_extras, tags),
        )


def _extras(tags: Tags) -> Extras:
    return Extras(tags.first("X"), tags.every("K"), tags.first("~", "W"), tags.every("Z", "<"))
