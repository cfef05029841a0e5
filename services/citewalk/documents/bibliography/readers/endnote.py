"""Reads EndNote's tagged text, whose records start with %0."""

import re
from collections.abc import Iterator

from citewalk.documents.bibliography.readers.records import Record, make_entry
from citewalk.documents.bibliography.readers.tagged import tagged_records

_BOUNDARY = re.compile(r"^[ \t]*+%0 ", re.MULTILINE)
_TAG = re.compile(r"^[ \t]*+%(\S)(?: |$)", re.MULTILINE)


def read(text: str) -> Iterator[Record]:
    for line, tags in tagged_records(text, _BOUNDARY, _TAG):
        from_pubmed = re.search("pubmed|medline|nlm", " ".join(tags.every("W", "~")), re.IGNORECASE)
        yield make_entry(
            line=line,
            key=tags.first("F"),
            title=tags.first("T"),
            authors=tags.every("A") or tags.every("E"),
            date=" ".join(tags.every("D", "8")),
            venue=tags.first("J", "B"),
            doi=tags.first("R"),
            pmid=tags.first("M") if from_pubmed else "",
            links=tags.every("U", "M"),
            notes=tags.every("Z"),
            kinds=tags.every("9"),
            types=[tags.first("0").replace("Conference Proceedings", "Conference Paper")],
            volume=tags.first("V"),
            issue=tags.first("N"),
            pages=tags.first("P"),
            publisher=tags.first("I"),
        )
