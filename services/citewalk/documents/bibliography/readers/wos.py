"""Reads Web of Science exports, as plain text or tab-delimited."""

import re
from collections.abc import Iterator

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.extras import Extras, extras_in_row
from citewalk.documents.bibliography.readers.records import Problem, Record, make_entry, page_range
from citewalk.documents.bibliography.readers.rows import rows_below
from citewalk.documents.bibliography.readers.screening import Item, within_row_limit
from citewalk.documents.bibliography.readers.table import whole_number, with_decisions
from citewalk.documents.bibliography.readers.tagged import Tags, tagged_records
from citewalk.text.tables import Header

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


def read_table(text: str) -> Iterator[Item]:
    start = text.index("PT\t")
    names = text[start:].partition("\n")[0].split("\t")
    header = Header(text.count("\n", 0, start) + 1, "\t", names)
    if len(names) > _MOST_COLUMNS:
        yield Problem(header.line, "the header has too many columns")
        return

    def entry(line: int, cells: list[str]) -> Entry:
        return _entry(line, Tags({name: [it] for name, it in zip(names, cells, strict=False)}))

    rows: list[tuple[int, list[str]] | Problem] = []
    for line, cells in within_row_limit(rows_below(text, header)):
        if cells is None:
            rows.append(Problem(line, "a quotation mark is missing or misplaced"))
        elif cells[0] != "PT" and any(map(str.strip, cells)):
            rows.append((line, cells))
    yield from with_decisions(header, rows, entry, [names.index("TI")] if "TI" in names else [])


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
        extras=lambda: _extras(tags),
    )


def _extras(tags: Tags) -> Extras:
    headings = [re.sub(r"[\W_]", "", name.lower()) for name in tags]
    row = extras_in_row(headings, [values[0] for values in tags.values()])
    keywords = [" ".join(it.split()) for it in tags.every("DE", "ID")]
    return row._replace(keywords=keywords, database="Web of Science")
