"""Writes CSV, with Zotero's names for the columns that it has too."""

import csv
import io

from citewalk.documents.bibliography.readers.identifiers import ID_LABEL, quoted_id
from citewalk.documents.bibliography.readers.records import UNTITLED
from citewalk.documents.bibliography.readers.table import FORMULA
from citewalk.documents.export.types import TYPE_NAMES
from citewalk.documents.export.unicode import without_tex
from citewalk.documents.export.works import COUNT_LABEL, Work

_HEADER = (
    *("Key", "Item Type", "Publication Year", "Author", "Title", "Publication Title"),
    *("DOI", "Url", "arXiv", "PMID", "Retracted", ID_LABEL),
    *("Volume", "Issue", "Pages", "Publisher", "Open Access Url", COUNT_LABEL, "Abstract Note"),
)


def write(works: list[Work]) -> str:
    output = io.StringIO()
    rows = csv.writer(output, lineterminator="\n")
    rows.writerow(_HEADER)
    for work in works:
        rows.writerow(f"'{cell}" if FORMULA.match(cell) else cell for cell in _cells(work))
    return output.getvalue()


def _cells(work: Work) -> list[str]:
    return [
        work.key,
        TYPE_NAMES[work.type].zotero,
        str(work.year or ""),
        "; ".join(work.authors),
        without_tex(work.title) or UNTITLED,
        work.venue,
        work.written_doi(),
        work.link(),
        work.arxiv,
        work.pmid,
        "yes" if work.retracted else "",
        quoted_id(work.id),
        work.volume,
        work.issue,
        work.pages,
        work.publisher,
        work.open_access_url,
        work.written_count(),
        without_tex(work.abstract),
    ]
