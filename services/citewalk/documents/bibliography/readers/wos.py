"""Reads Web of Science exports, as plain text or tab-delimited."""

import re
from collections.abc import Iterator

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.records import Problem, Record, make_entry, page_range
from citewalk.documents.bibliography.readers.table import whole_number
from citewalk.documents.bibliography.readers.tagged import Tags, tagged_records

_BOUNDARY = re.compile(r"^PT |(?<=^ER\n)", re.MULTILINE)
# Only an indent of two spaces or more continues a value.
_TAG = re.compile(r"^( ?\S++)", re.MULTILINE)
# Text with none of these, such as the file's header, is not a record.
_USED = "PT AU AF CA TI SO DT PY EA DI PM UT VL IS BP EP AR PU"
_MOST_COLUMNS = 200


def read(text: str) -> Iterator[Record]:
    for line, tags in tagged_records(text, _BOUNDARY, _TAG):
        if tags.every(*_USED.split()):
            yield _entry(line, tags)


def read_table(text: str) -> Iterator[Record]:
    start = text.index("PT\t")
    header_line = text.count("\n", 0, start) + 1
    header, *rows = text[start:].split("\n")
    if len(names := header.split("\t")) > _MOST_COLUMNS:
        yield Problem(header_line, "the header has too many columns")
        return
    for line, row in enumerate(rows, header_line + 1):
        if row.strip(" \t") and (cells := row.split("\t"))[0] != "PT":
            fields = zip(names, cells, strict=False)
            yield _entry(line, Tags({name: [_unquoted(cell)] for name, cell in fields}))


def _unquoted(cell: str) -> str:
    """Web of Science quotes nothing, but a spreadsheet that saves its file does."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*+"', cell) else cell


def _entry(line: int, tags: Tags) -> Entry:
    first = tags.first
    return make_entry(
        line=line,
        key=first("UT"),
        title=first("TI"),
        authors=re.split("[;\n]", first("AF", "AU"))
        if first("AF", "AU")
        else first("CA").split(";"),
        date=whole_number(first("PY", "EA")),
        venue=first("SO"),
        doi=first("DI"),
        pmid=whole_number(first("PM")),
        links=[first("UT")],
        kinds=[first("DT")],
        types=first("DT").split(";"),
        volume=whole_number(first("VL")),
        issue=whole_number(first("IS")),
        pages=page_range(whole_number(first("BP")), whole_number(first("EP"))) or first("AR"),
        publisher=first("PU"),
    )
