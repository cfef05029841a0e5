"""Reads Ovid's text exports, whose records start with `<1>` and have tags or whole labels."""

import re
from collections.abc import Iterator

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.extras import Extras
from citewalk.documents.bibliography.readers.names import names_in_cell
from citewalk.documents.bibliography.readers.records import Record, make_entry, split_records
from citewalk.documents.bibliography.readers.tagged import Tags

_NUMBER = re.compile(r"^<\d++\.? ?>[ \t]*+$", re.MULTILINE)
_VENDOR = re.compile(r"^VN {1,2}- Ovid", re.MULTILINE)
_TAG = re.compile(r"^([A-Z][A-Z\d]{1,3}) {0,2}[-\u2013](?: |$)", re.MULTILINE)
# A label starts its line, and its value is indented below it or follows a colon.
_LABEL = re.compile(r"^([^\s:][^\n:]*+):?", re.MULTILINE)
_LABELS = {
    "TI": "title",
    "AU": "authors|author",
    "FA": "authors full name|author full name",
    "SO": "source",
    "JN": "journal name|journal title",
    "YR": "year of publication|publication year|year",
    "DP": "date of publication|publication date",
    "DO": "digital object identifier|doi|doi number",
    "UI": "unique identifier",
    "PM": "pmid|pubmed id",
    "AN": "accession number",
    "DB": "database",
    "PT": "publication type",
    "PB": "publisher",
    "AB": "abstract",
    "KW": "keyword|keywords|keyword heading|author keywords|key concepts",
    "MH": "mesh subject headings|subject headings|mesh|emtree heading",
}
_TAGS = {label: tag for tag, labels in _LABELS.items() for label in labels.split("|")}
_AFTER_TITLE = re.compile(
    r"(?:\.? ?\[(?:Review|References|\d++ refs|Article|Report|Miscellaneous|Letter|Editorial"
    r"|[A-Z][a-z]++(?:ish|ese|an|ch))\]){0,4}\.?$"
)
_NUMBERS = re.compile(r"\b(\d{1,4}) ?\(([\w -]{1,12})\)(?:(?::| \(pp )(\w{1,9}(?:-\w{1,9})?))?")
# A volume or a page can look like a year.
_NOT_A_YEAR = re.compile(r"\b\d++ ?\([^()]{0,12}\)|(?:(?<!Publication):|\bpp\.?) ?\w++(?:-\w++)?")


def read(text: str) -> Iterator[Record]:
    boundary = _NUMBER if _NUMBER.search(text) else _VENDOR
    for line, record in split_records(text, boundary):
        if not boundary.match(record):
            continue  # The search strategy comes first.
        is_tagged = _TAG.match(_NUMBER.sub("", record, count=1).lstrip())
        _, *parts = (_TAG if is_tagged else _LABEL).split(record)
        tags = Tags()
        for name, value in zip(parts[::2], parts[1::2], strict=True):
            tag = name if is_tagged else _TAGS.get(name.strip().lower(), "")
            tags.setdefault(tag, []).append(value.strip())
        yield _entry(line, tags)


def _entry(line: int, tags: Tags) -> Entry:
    source = " ".join(tags.first("SO")[: limits.FIELD_CHARACTERS].split())
    title = " ".join(tags.first("TI")[: limits.FIELD_CHARACTERS].split())
    numbers = _NUMBERS.search(source)
    volume, issue, pages = numbers.groups("") if numbers else ("", "", "")
    venue, _, details = source.partition(". ")
    # Only in MEDLINE is the unique identifier a PMID. Embase's has as many digits.
    database = tags.first("DB").lower()
    is_medline = "medline" in database or not (database or tags.first("AN"))
    return make_entry(
        line=line,
        key=tags.first("UI", "AN"),
        title=_AFTER_TITLE.sub("", title, count=1),
        authors=[name for it in tags.every("FA") or tags.every("AU") for name in _names(it)],
        date=tags.first("YR", "DP") or _NOT_A_YEAR.sub("", details),
        venue=tags.first("JN", "JT") or venue,
        doi=tags.first("DO", "DI", "DOI"),
        pmid=tags.first("PM", "PMID", "UI" if is_medline else "PM").partition(" ")[0],
        kinds=tags.every("PT"),
        types=[kind for it in tags.every("PT") for kind in re.split(r"[.;\n]", it)],
        volume=volume,
        issue=issue,
        pages=tags.first("PG") or pages,
        publisher=tags.first("PB"),
        extras=lambda: Extras(
            tags.first("AB"), tags.every("KW", "KF", "MH", "SH", "ID"), tags.first("DB") or "Ovid"
        ),
    )


def _names(value: str) -> Iterator[str]:
    """Names are divided by semicolons, lines or two spaces, and may have a role in brackets."""
    value = re.sub(r"\[[^\[\]]*+\]", "", value)
    for part in re.split(";" if ";" in value else r"\n| {2}", value):
        name = re.sub(r"(?<=\w\w)\.$", "", part.strip())
        is_list = name.count(",") > 1 or re.search(r" [A-Z.-]{1,8},", name) or "," not in name
        yield from names_in_cell(name) if is_list else [name]
