"""Reads RefWorks tagged text, whose records start with RT."""

import re
from collections.abc import Iterator
from functools import partial

from citewalk.documents.bibliography.readers.extras import Extras
from citewalk.documents.bibliography.readers.names import names_in_cell
from citewalk.documents.bibliography.readers.records import Record, make_entry, page_range
from citewalk.documents.bibliography.readers.tagged import Tags, tagged_records

_BOUNDARY = re.compile(r"^RT ", re.MULTILINE)
_TAG = re.compile(r"^([A-Z][A-Z\d])(?: |$)", re.MULTILINE)


def read(text: str) -> Iterator[Record]:
    for line, tags in tagged_records(text, _BOUNDARY, _TAG):
        if "RT" not in tags:
            continue
        from_pubmed = re.search("pubmed|medline", " ".join(tags.every("DB", "DS")), re.IGNORECASE)
        kind = tags.first("RT").replace("Conference Proceedings", "Conference Paper")
        yield make_entry(
            line=line,
            key=tags.first("ID"),
            title=tags.first("T1"),
            authors=[
                name
                for names in tags.every("A1") or tags.every("A2")
                for name in (names_in_cell(names) if ";" in names else [names])
            ],
            date=" ".join(tags.every("YR", "FD")),
            venue=tags.first("JF", "JO", "T2"),
            doi=tags.first("DO"),
            pmid=tags.first("PM", "AN" if from_pubmed else "PM"),
            links=tags.every("UL", "LK"),
            notes=tags.every("NO"),
            types=[kind, re.split("[,/]", kind)[0]],
            volume=tags.first("VO"),
            issue=tags.first("IS"),
            pages=page_range(tags.first("SP"), tags.first("OP")),
            publisher=tags.first("PB"),
            extras=partial(_extras, tags),
        )


def _extras(tags: Tags) -> Extras:
    return Extras(tags.first("AB"), tags.every("K1"), tags.first("DB", "DS"), tags.every("NO"))
