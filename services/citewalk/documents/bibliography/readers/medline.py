"""Reads MEDLINE text, as PubMed and PubMed Central export it."""

import re
from collections.abc import Iterator
from functools import partial

from citewalk.documents.bibliography.readers.extras import Extras
from citewalk.documents.bibliography.readers.names import with_initials_last
from citewalk.documents.bibliography.readers.records import Record, make_entry
from citewalk.documents.bibliography.readers.tagged import Tags, tagged_records

# PubMed starts a record with PMID and has PMC further down. PubMed Central starts with PMC.
_BOUNDARIES = {
    "PMID": re.compile(r"^PMID-|(?<=\n\n)PMC -", re.MULTILINE),
    "PMC": re.compile(r"^PMC -|(?<=\n\n)PMID-", re.MULTILINE),
}
_FIRST_TAG = re.compile(r"^(PMID|PMC) ?-", re.MULTILINE)
_TAG = re.compile(r"^([A-Z]{2,4}) {0,2}[-\u2013](?: |$)", re.MULTILINE)


def read(text: str) -> Iterator[Record]:
    first = _FIRST_TAG.search(text)
    for line, tags in tagged_records(text, _BOUNDARIES[first[1] if first else "PMID"], _TAG):
        dois = (value for value in tags.every("AID", "LID") if value.endswith("[doi]"))
        people = tags.every("FAU") or [with_initials_last(name) for name in tags.every("AU")]
        yield make_entry(
            line=line,
            key=tags.first("PMID", "PMC").partition("\n")[0],
            title=tags.first("TI", "BTI", "TT").removesuffix("."),
            authors=people or tags.every("CN"),
            date=tags.first("DP", "DEP"),
            venue=tags.first("JT", "TA", "BTI"),
            doi=next(dois, "").removesuffix("[doi]"),
            pmid=tags.first("PMID").partition("\n")[0],
            links=[value for value in tags.every("AID", "LID") if value.startswith("arXiv")],
            kinds=tags.every("PT"),
            retracted=bool(tags.every("RIN")),
            types=["chapter" if tags.first("TI") else "book"]
            if tags.first("BTI")
            else tags.every("PT"),
            volume=tags.first("VI"),
            issue=tags.first("IP"),
            pages=tags.first("PG"),
            publisher=tags.first("PB"),
            extras=partial(_extras, tags),
        )


def _extras(tags: Tags) -> Extras:
    # A long heading runs on to the next line.
    keywords = [" ".join(it.split()) for it in tags.every("OT", "MH")]
    return Extras(tags.first("AB", "OAB"), keywords, "PubMed")
