"""CSV, with Zotero's names for the columns that it has too."""

import csv
import io

from citewalk.bibliography.entry import Entry
from citewalk.bibliography.export.works import kind_of, link, written_doi
from citewalk.bibliography.readers.identifiers import ID_LABEL, quoted_id
from citewalk.bibliography.readers.table import FORMULA

_HEADER = (
    *("Key", "Item Type", "Publication Year", "Author", "Title", "Publication Title"),
    *("DOI", "Url", "arXiv", "PMID", "Retracted", ID_LABEL),
)
_TYPES = {"article": "journalArticle", "conference": "conferencePaper", "other": "document"}


def write(works: list[Entry]) -> str:
    output = io.StringIO()
    rows = csv.writer(output, lineterminator="\n")
    rows.writerow(_HEADER)
    for work in works:
        rows.writerow(f"'{cell}" if FORMULA.match(cell) else cell for cell in _cells(work))
    return output.getvalue()


def _cells(work: Entry) -> list[str]:
    return [
        work.key,
        _TYPES[kind_of(work)],
        str(work.year or ""),
        "; ".join(work.authors),
        work.title,
        work.venue,
        written_doi(work),
        link(work),
        work.arxiv,
        work.pmid,
        "yes" if work.retracted else "",
        quoted_id(work.id),
    ]
