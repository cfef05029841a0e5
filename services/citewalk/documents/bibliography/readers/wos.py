"""Web of Science, as plain text or tab-delimited."""

import csv
import io
import re
from collections.abc import Iterator, Mapping

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.records import (
    Problem,
    Record,
    make_entry,
    page_range,
    pieces,
)
from citewalk.documents.bibliography.readers.table import whole_number

# wosfile stops at a missing header, ER or EF and at a tag that is new to it, so it is given the
# wanted fields of one record at a time.
_BOUNDARY = re.compile(r"^PT |(?<=^ER\n)", re.MULTILINE)
_WANTED = re.compile(
    r"^(?:PT|AU|AF|CA|TI|SO|DT|PY|EA|DI|PM|UT|VL|IS|BP|EP|AR|PU)"
    r" ++\S[^\n]*+(?:\n++  [^\n]*+)*+",
    re.MULTILINE,
)
_EMPTY_ROW = re.compile(r"^[ \t]++$", re.MULTILINE)
_MOST_COLUMNS = 200


def read(text: str) -> Iterator[Record]:
    from wosfile import PlainTextReader

    for line, source in pieces(text, _BOUNDARY):
        if fields := "\n".join(_WANTED.findall(source)):
            yield _entry(line, next(PlainTextReader(io.StringIO(f"FN\nVR 1.0\n{fields}\nER\n"))))


def read_table(text: str) -> Iterator[Record]:
    from wosfile import TabDelimitedReader

    csv.field_size_limit(max(csv.field_size_limit(), limits.BIBLIOGRAPHY_BYTES))
    start = text.index("PT\t")
    lines_before = text.count("\n", 0, start)
    rows = TabDelimitedReader(
        io.StringIO(_EMPTY_ROW.sub("", text[start:])), quoting=csv.QUOTE_NONE, restval=""
    )
    if len(rows.reader.fieldnames) > _MOST_COLUMNS:
        yield Problem(lines_before + 1, "the header has too many columns")
        return
    for row in rows:
        if row.get("PT") != "PT":
            fields = {tag: _unquoted(cell) for tag, cell in row.items()}
            yield _entry(lines_before + rows.reader.line_num, fields)


def _unquoted(cell: str) -> str:
    """Web of Science quotes nothing, but a spreadsheet that saves its file does."""
    return cell[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")*+"', cell) else cell


def _entry(line: int, fields: Mapping[str, str]) -> Entry:
    def first(*tags: str) -> str:
        return next(filter(None, map(fields.get, tags)), "")

    return make_entry(
        line=line,
        key=first("UT"),
        title=first("TI"),
        authors=first("AF", "AU", "CA").split(";"),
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
