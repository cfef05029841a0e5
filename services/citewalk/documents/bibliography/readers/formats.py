"""Chooses a text's reader. Suffixes are often wrong, so only the content counts."""

import re
from collections.abc import Iterator, Set

from citewalk.documents.bibliography.readers import (
    bbl,
    csl,
    endnote,
    lists,
    medline,
    ris,
    table,
    wos,
)
from citewalk.documents.bibliography.readers.records import Record, UnreadableError
from citewalk.text.tables import find_header

_JSON = re.compile(r"\s*+(?://[^\n]*+\s*+)*+(?:\[\s*+(?:[\[\]{\"]|\Z)|\{\s*+[\"}])")
_FIRST_RECORD = re.compile(
    r"^[ \t]*+(?:(?P<bibtex>@[A-Za-z]++\s*+[{(])|(?P<ris>TY {1,2}-)|(?P<medline>PMID- |PMC - )"
    r"|(?P<wos>FN [^\n]*+\n++VR |PT [A-Z] *+$)|(?P<wos_table>PT\t[A-Z]{2}\t)|(?P<endnote>%0 )"
    r"|(?P<bbl>\\bibitem\b|\\begin\{thebibliography\}|\\entry\{))",
    re.MULTILINE,
)
_LATEX_DRAFT = re.compile(r"^\\(?:documentclass|begin\{document\})", re.MULTILINE)
_READERS = {
    "ris": ris.read,
    "medline": medline.read,
    "wos": wos.read,
    "wos_table": wos.read_table,
    "endnote": endnote.read,
    "bbl": bbl.read,
}


def is_plain_list(text: str) -> bool:
    """Whether it is neither JSON nor a table, and has no record of a format such as BibTeX."""
    if _JSON.match(text) or _FIRST_RECORD.search(text):
        return False
    # A draft's heading, such as "Title", looks like the header of one column.
    header = find_header(text, table.known_columns)
    return not header or table.known_columns(header) <= 1


def records_in(text: str, keys: Set[str] | None) -> Iterator[Record]:
    """Every record, though a reader may skip those that have none of the keys."""
    if _JSON.match(text):
        return csl.read(text)
    first = _FIRST_RECORD.search(text)
    # A table's cell may hold a record of another format.
    header = find_header(text[: first.start()] if first else text, table.known_columns)
    if header and (not first or table.known_columns(header) > 1):
        return table.read(text, header)
    if first and first["bibtex"]:
        from citewalk.documents.bibliography.readers import bibtex

        return bibtex.read(text, keys)
    if first:
        return _READERS[str(first.lastgroup)](text)
    if _LATEX_DRAFT.search(text):
        raise UnreadableError("is a LaTeX draft with no \\bibitem. Give its .bib file instead.")
    if table.has_unknown_header(text):
        raise UnreadableError("is a table with no column named Title, DOI, arXiv or PMID. Add one.")
    return lists.read(text)
