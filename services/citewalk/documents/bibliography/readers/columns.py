"""Tells which field of an entry each column of a table holds."""

import re
from collections.abc import Sequence

from citewalk.text.tables import Header

Columns = dict[str, list[int]]
"""Each field's columns, the best first."""

# Each field's column names, in lower case and without punctuation, the best first.
_COLUMNS = {
    "title": "title articletitle documenttitle itemtitle papertitle primarytitle titleprimary "
    "studytitle titles ti t1 titel titre título",
    # These may hold titles, or else people, keys or whole references.
    "name": "name papername displayname paper article publication study reference citation",
    "doi": "doi itemdoi doilink doiurl dois di",
    "arxiv": "arxiv arxivid eprint",
    "pmid": "pmid pubmedid pubmed pmids pm",
    "id": "citewalkid corpusid paperid",
    "key": "key citationkey citekey bibtexkey eid utuniquewosid ut referenceid refid id",
    "authors": "authorfullnames authors author authorsprimary primaryauthors firstauthor af au "
    "editor",
    "date": "year publicationyear pubyear publishedyear date publicationdate published py",
    "venue": "sourcetitle publicationtitle journal journalbook periodicalfull periodicalabbrev "
    "venue booktitle so",
    "link": "url link links",
    "note": "extra note",
    "kind": "documenttype publicationtype itemtype referencetype reftype dt",
    "retracted": "retracted isretracted",
}
# These do not help to tell a header from a row.
_DETAILS = {
    "type": "type",
    "volume": "volume vl",
    "issue": "issue",
    "pages": "pages pagination",
    "first page": "pagestart startpage firstpage bp",
    "last page": "pageend endpage lastpage otherpages ep",
    "article number": "artno articlenumber",
    "publisher": "publisher",
}
_HEADINGS = {heading: field for field, names in _COLUMNS.items() for heading in names.split()}
_ESSENTIAL = {"title", "doi", "arxiv", "pmid", "id"}
_LEAST_TITLE_WORDS = 4
# Chinese and Japanese have no spaces, and about two characters a word.
_WORD = re.compile(r"[\u3040-\u9fff]{2}|[^\W\d_]{2,}")
_SHORT_CITATION = re.compile(r"\bet al\b|(?:19|20)\d\d[a-z]?\)?$")
_FULL_CITATION = re.compile(r"\((?:19|20)\d\d[a-z]?\)|[,.] (?:19|20)\d\d\b|\b10\.\d{4,9}/")


def headings_of(header: Header) -> list[str]:
    return [re.sub(r"[\W_]", "", cell.lower()) for cell in header.cells]


def fields_of(header: Header) -> set[str]:
    return {_HEADINGS[heading] for heading in headings_of(header) if heading in _HEADINGS}


def known_columns(header: Header) -> int:
    """How many fields the row names, or 0 if it is not a bibliography's header."""
    fields = fields_of(header)
    has_number = any(heading.isdecimal() for heading in headings_of(header))
    # A formatted reference may have ", arXiv," in it.
    is_reference = any(re.search(r"^[A-Z]\.|\d{4}\)|\d\.$", cell) for cell in header.cells)
    is_data = (has_number or is_reference) and len(fields) < 2
    is_comment = header.cells[0].startswith("%")
    is_usable = fields & _ESSENTIAL or ("name" in fields and (len(fields) > 1 or header.line == 1))
    return len(fields) if is_usable and not (is_data or is_comment) else 0


def columns_of(header: Header, rows: Sequence[Sequence[str]]) -> Columns | None:
    """None if no column says which paper a row is.

    Without a title column, one such as `Name` is the title or a whole `reference` if its cells are.
    """
    headings = headings_of(header)
    columns = {
        field: [headings.index(name) for name in names.split() if name in headings]
        for field, names in (_COLUMNS | _DETAILS | {"reference": ""}).items()
    }
    names, columns["name"] = columns["name"], []
    for index in names:
        if not columns["title"] and not columns["reference"]:
            cells = [row[index][:500].strip() for row in rows if index < len(row)]
            if field := _field_of(list(filter(None, cells)), bool(columns["authors"])):
                columns[field] = columns["name"] = [index]
    has_links = any("doi.org/" in row[at] for at in columns["link"] for row in rows if row[at:])
    return columns if has_links or any(columns[it] for it in (*_ESSENTIAL, "reference")) else None


def _field_of(cells: list[str], has_authors: bool) -> str | None:
    long = [cell for cell in cells if len(_WORD.findall(cell)) >= _LEAST_TITLE_WORDS]
    references = [it for it in long if _FULL_CITATION.search(it) and len(it.split()) > 6]
    if 2 * len(references) > len(cells):
        return "reference"
    # Beside a column of authors, a short name is not a person's.
    titles = [cell for cell in cells if len(_WORD.findall(cell)) > 1] if has_authors else long
    titles = [it for it in titles if len(it.split()) > 6 or not _SHORT_CITATION.search(it)]
    return "title" if cells and 2 * len(titles) >= len(cells) else None
