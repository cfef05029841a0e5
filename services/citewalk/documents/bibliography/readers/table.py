"""Reads tables with a header: the CSV of Scopus, Zotero and PubMed, or a researcher's own."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from itertools import islice
from urllib.parse import unquote

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.names import names_in_cell
from citewalk.documents.bibliography.readers.records import (
    MOST_RECOVERIES,
    Problem,
    Record,
    UnreadableError,
    make_entry,
    page_range,
)
from citewalk.text.tables import Header

# A spreadsheet runs such a cell as a formula, unless an apostrophe is put before it.
FORMULA = re.compile(r"'*+[=+@-]")

# Each field's column names, in lower case and without punctuation, the best first.
_COLUMNS = {
    "title": "title articletitle documenttitle itemtitle papertitle primarytitle titles ti",
    "doi": "doi itemdoi doilink doiurl dois di",
    "arxiv": "arxiv arxivid eprint",
    "pmid": "pmid pubmedid pubmed pmids pm",
    "id": "citewalkid corpusid paperid",
    "key": "key citationkey citekey bibtexkey eid utuniquewosid ut id",
    "authors": "authorfullnames authors author firstauthor af au editor",
    "date": "year publicationyear pubyear date publicationdate published py",
    "venue": "sourcetitle publicationtitle journal journalbook venue booktitle so",
    "link": "url link",
    "note": "extra note",
    "kind": "documenttype publicationtype itemtype dt",
    "retracted": "retracted isretracted",
}
# These do not help to tell a header from a row.
_DETAILS = {
    "type": "type",
    "volume": "volume",
    "issue": "issue",
    "pages": "pages",
    "first page": "pagestart startpage firstpage",
    "last page": "pageend endpage lastpage",
    "article number": "artno articlenumber",
    "publisher": "publisher",
}
_HEADINGS = {heading: field for field, names in _COLUMNS.items() for heading in names.split()}
_ESSENTIAL = {"title", "doi", "arxiv", "pmid", "id"}
_UNKNOWN_HEADER = re.compile(
    r"\s*+\"?[A-Za-z][\w .()]{0,30}+\"?(?:[,;\t]\"?[A-Za-z][\w .()]*+\"?)++\n"
)
_GROUPED = re.compile(r"\d{1,3}(?:[,. ']\d{3})++(?:[.,]0{1,2})?")
_EXPONENT = re.compile(r"(\d)[.,](\d++)E\+?(\d{1,2})", re.IGNORECASE)
_SCOPUS_ID = "2-s2.0-"
_SCOPUS_AUTHOR_ID = re.compile(r" \(\d{5,}\)")


def _headings(header: Header) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.lower()) for cell in header.cells]


def known_columns(header: Header) -> int:
    """How many fields the row names, or 0 if it is not a bibliography's header."""
    headings = _headings(header)
    fields = {_HEADINGS[heading] for heading in headings if heading in _HEADINGS}
    is_data = any(heading.isdecimal() for heading in headings) and len(fields) < 2
    is_comment = header.cells[0].startswith("%")
    return len(fields) if fields & _ESSENTIAL and not (is_data or is_comment) else 0


def has_unknown_header(text: str) -> bool:
    found = _UNKNOWN_HEADER.match(text)
    return bool(found and not re.search(r"\d", found[0]))


def read(text: str, header: Header) -> Iterator[Record]:
    headings = _headings(header)
    columns = {
        field: [headings.index(name) for name in names.split() if name in headings]
        for field, names in (_COLUMNS | _DETAILS).items()
    }
    is_zotero = "itemtype" in headings
    for line, cells in _rows(text, header):
        surplus = len(cells or ()) - len(headings)
        if cells is None:
            yield Problem(line, "a quotation mark is missing or misplaced")
        elif cells == header.cells or not any(cell.strip(" \t\xa0:-") for cell in cells):
            continue
        elif cells[0].strip().lower() == "total":
            yield Problem(line, "it is a row of totals")
        elif len(headings) == 1:
            yield _entry(line, [header.separator.join(cells)], columns, is_zotero)
        elif surplus > 0 and "references" in headings and cells[-1].startswith(_SCOPUS_ID):
            # Scopus writes more funding texts than its header names, just before the references.
            start = headings.index("references")
            yield _entry(line, cells[:start] + cells[start + surplus :], columns, is_zotero)
        elif any(cell.strip() for cell in cells[len(headings) :]):
            yield Problem(line, f"it has more cells than the header's {len(headings)}")
        else:
            yield _entry(line, cells, columns, is_zotero)


def _rows(text: str, header: Header) -> Iterator[tuple[int, list[str] | None]]:
    """Each row's line and cells. A broken row is None, and reading goes on at its next line."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.BIBLIOGRAPHY_BYTES))
    lines, done = io.StringIO(text).readlines(), header.line
    for _ in range(MOST_RECOVERIES):
        skipped = done
        rows = csv.reader(
            islice(lines, skipped, None),
            delimiter=header.separator,
            skipinitialspace=True,
            strict=True,
        )
        try:
            for cells in rows:
                yield done + 1, cells
                done = skipped + rows.line_num
        except csv.Error:
            done += 1
            yield done, None
        else:
            return
    raise UnreadableError(f"has many broken quotes, as at line {done}. Save it as CSV again.")


def _entry(line: int, cells: list[str], columns: dict[str, list[int]], is_zotero: bool) -> Entry:
    def cell(field: str) -> str:
        values = (cells[index].strip() for index in columns[field] if index < len(cells))
        value = next(filter(None, values), "")
        return value.removeprefix("'") if FORMULA.match(value) else value

    def number(field: str) -> str:
        """A volume, issue or page need not be a number."""
        whole = whole_number(cell(field)).removesuffix(".0")
        return whole if whole.isdecimal() and cell(field).isascii() else cell(field)

    authors = cell("authors")
    pages = page_range(number("first page"), number("last page"))
    return make_entry(
        line=line,
        key=cell("key"),
        id=unquote(cell("id")),
        title=cell("title"),
        authors=(
            authors.split(";") if is_zotero else names_in_cell(_SCOPUS_AUTHOR_ID.sub("", authors))
        ),
        date=whole_number(cell("date")),
        venue=cell("venue"),
        doi=cell("doi"),
        arxiv=cell("arxiv"),
        pmid=whole_number(cell("pmid")),
        links=[cell("link")],
        notes=[cell("note")],
        kinds=[cell("kind")],
        retracted=cell("retracted").lower() in ("true", "yes", "y", "1", "retracted"),
        types=[*cell("kind").split(";"), cell("type")],
        volume=number("volume"),
        issue=number("issue"),
        pages=cell("pages") or pages or cell("article number"),
        publisher=cell("publisher"),
    )


def whole_number(cell: str) -> str:
    """A number as it was before a spreadsheet formatted it, unless digits have been lost."""
    cell = unicodedata.normalize("NFKC", cell)
    if _GROUPED.fullmatch(cell):
        return re.sub(r"[.,]0{1,2}$|\D", "", cell)
    if (number := _EXPONENT.fullmatch(cell)) and len(number[2]) >= int(number[3]):
        return number[1] + number[2][: int(number[3])]
    return cell
