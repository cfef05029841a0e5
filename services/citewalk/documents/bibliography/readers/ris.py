"""RIS."""

import re
from collections.abc import Iterator

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.names import with_initials_last
from citewalk.documents.bibliography.readers.records import Record, make_entry, page_range, pieces
from citewalk.documents.bibliography.readers.tagged import Tags

# rispy loses a record that lacks TY or ER, so it is given one whole record at a time.
_BOUNDARY = re.compile(r"^[ \t]*+TY {1,2}-|(?<=^ER  -)|(?<=^ER -)", re.MULTILINE)
_TAG = re.compile(r"^[ \t]*+([A-Z][A-Z\d]) {1,2}[-\u2013](?:[ \t]|$)", re.MULTILINE)
_WRAP = re.compile(r"\n(?![A-Z][A-Z\d]  - )")
_LINE_BREAK = "\x1e"
_TITLES = ("TI", "T1", "CT", "BT")
_VENUES = ("T2", "JF", "JO", "JA", "J2", "J1")
_LINKS = ("UR", "L2", "L3", "LK", "M1", "M3", "VL", "AN")
_OTHERS = "TY ID AU A1 ED A2 PY Y1 DA DO DI N1 M2 DB DP PM C2 IS SP EP PB"
_TYPE = re.compile(r"TY  - *+(\w*+)")
# Those that `work_type` does not know.
_TYPES = {"UNPB": "preprint", "ECHAP": "chapter"}
_USED = (*_TITLES, *_VENUES, *_LINKS, *_OTHERS.split())


def read(text: str) -> Iterator[Record]:
    from rispy import RisParser

    parser = RisParser(
        mapping={tag: tag for tag in _USED},
        list_tags=[tag for tag in _USED if tag != "TY"],
        delimiter_tags_mapping={},
        skip_unknown_tags=True,
    )
    for line, source in pieces(text, _BOUNDARY):
        if (start := _TAG.search(source)) and start[1] != "ER":
            fields = _WRAP.sub(_LINE_BREAK, _TAG.sub(r"\1  - ", source[start.start() :]))
            record = parser.parse(f"TY  - \n{fields}\nER  - ")[0]
            del record["TY"]
            kind = _TYPE.match(fields)
            yield _entry(line, kind[1] if kind else "", Tags(record))


def _entry(line: int, kind: str, tags: Tags) -> Entry:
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
            for name in names.split(_LINE_BREAK)
        ],
        date=" ".join(tags.every("PY", "Y1", "DA")),
        venue=tags.first(*_VENUES),
        doi=tags.first("DO", "DI"),
        pmid=tags.first("PM", "AN" if from_pubmed else "C2" if from_scopus else "PM"),
        links=tags.every(*_LINKS),
        notes=[note.replace(_LINE_BREAK, "\n") for note in tags.every("N1", "M2")],
        kinds=tags.every("M3"),
        types=[_TYPES.get(kind, kind)],
        volume=tags.first("VL"),
        issue=tags.first("IS"),
        pages=page_range(tags.first("SP"), tags.first("EP")),
        publisher=tags.first("PB"),
    )
