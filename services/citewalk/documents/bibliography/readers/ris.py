"""Reads RIS."""

import re
from collections.abc import Iterator

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.extras import Extras
from citewalk.documents.bibliography.readers.names import with_initials_last
from citewalk.documents.bibliography.readers.records import Record, make_entry, page_range
from citewalk.documents.bibliography.readers.tagged import Tags, tagged_records

# A record may lack TY or ER, so either divides two.
_BOUNDARY = re.compile(r"^[ \t]*+TY {1,2}[-\u2013]|(?<=^ER  -)|(?<=^ER -)", re.MULTILINE)
_TAG = re.compile(r"^[ \t]*+([A-Z][A-Z\d]) {1,2}[-\u2013](?:[ \t]|$)", re.MULTILINE)
_TITLES = ("TI", "T1", "CT", "BT")
_VENUES = ("T2", "JF", "JO", "JA", "J2", "J1")
_LINKS = ("UR", "L2", "L3", "LK", "M1", "M3", "VL", "AN")
# Those that `work_type` does not know.
_TYPES = {"UNPB": "preprint", "ECHAP": "chapter"}


def read(text: str) -> Iterator[Record]:
    for line, tags in tagged_records(text, _BOUNDARY, _TAG):
        if tags.keys() != {"ER"}:
            yield _entry(line, tags)


def _entry(line: int, tags: Tags) -> Entry:
    kind = re.split(r"\W", tags.first("TY"))[0]
    from_pubmed = re.search("pubmed|medline|nlm", " ".join(tags.every("DB", "DP")), re.IGNORECASE)
    # Scopus puts the PMID in C2, where EndNote puts the PMC id.
    from_scopus = tags.first("DB") == "Scopus"
    return make_entry(
        line=line,
        key=tags.first("ID"),
        title=tags.first(*_TITLES),
        authors=[
            with_initials_last(name) if from_pubmed else name
            for names in tags.every("AU", "A1") or tags.every("ED", "A2")
            for name in names.split("\n")
        ],
        date=" ".join(tags.every("PY", "Y1", "DA")),
        venue=tags.first(*_VENUES),
        doi=tags.first("DO", "DI"),
        pmid=tags.first("PM", "AN" if from_pubmed else "C2" if from_scopus else "PM"),
        links=tags.every(*_LINKS),
        notes=tags.every("N1", "M2"),
        kinds=tags.every("M3"),
        types=[_TYPES.get(kind, kind)],
        volume=tags.first("VL"),
        issue=tags.first("IS"),
        pages=page_range(tags.first("SP"), tags.first("EP")),
        publisher=tags.first("PB"),
        extras=lambda: Extras(
            "\n".join(tags.every("AB") or tags.every("N2")),
            tags.every("KW"),
            tags.first("DB", "DP"),
            tags.every("N1", "RN"),
        ),
    )
