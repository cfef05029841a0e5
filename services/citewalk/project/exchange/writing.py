"""Writes labelled records as CSV or RIS, with the columns and notes that ASReview reads."""

import csv
import io
import json
import re
from collections.abc import Sequence

from citewalk.documents.bibliography.readers.identifiers import quoted_id
from citewalk.documents.bibliography.readers.table import FORMULA
from citewalk.documents.export.types import TYPE_NAMES, type_of
from citewalk.documents.export.works import Work
from citewalk.project.exchange.labels import Labelled
from citewalk.project.records.record import Record

FORMATS = ("csv", "ris")
# ASReview has no "maybe", so such a record is unlabelled there.
_INCLUDED = {"include": "1", "exclude": "0"}
_RIS_LABELS = {"include": "ASReview_relevant", "exclude": "ASReview_irrelevant"}
_HEADER = (
    *("citewalk_id", "included", "decision", "citewalk_note", "title", "authors", "year"),
    *("journal", "volume", "issue", "pages", "publisher", "item_type", "doi", "pmid", "arxiv"),
    *("url", "retracted", "keywords", "abstract", "database", "citewalk_method"),
    *("citewalk_source", "citewalk_time", "citewalk_columns"),
)
_RANGE = re.compile(r"(\w++)-(\w++)")
_MEETING_ABSTRACT = "Conference Abstract"


def write(rows: Sequence[Labelled], format: str) -> str:
    if format == "ris":
        return "\n".join(map(_ris, rows))
    output = io.StringIO()
    table = csv.writer(output, lineterminator="\r\n")
    table.writerow(_HEADER)
    for row in rows:
        cells = _cells(row)
        table.writerow(_as_text(cells[name]) for name in _HEADER)
    return output.getvalue()


def _as_text(cell: str) -> str:
    return f"'{cell}" if FORMULA.match(cell) else cell


def _own_fields(row: Labelled) -> dict[str, str]:
    return {
        "citewalk_note": row.note.strip(),
        "citewalk_method": row.record.method,
        "citewalk_source": row.source,
        "citewalk_time": row.time.isoformat() if row.time else "",
        "citewalk_columns": json.dumps(row.columns, ensure_ascii=False) if row.columns else "",
    }


def _cells(row: Labelled) -> dict[str, str]:
    it = row.record
    same = ("title", "volume", "issue", "pages", "publisher", "doi", "pmid", "arxiv", "abstract")
    return {
        **{name: getattr(it, name) for name in (*same, "database")},
        **_own_fields(row),
        "citewalk_id": quoted_id(it.id),
        "included": _INCLUDED.get(row.decision, ""),
        "decision": row.decision,
        # A lone "Family, Given Names" would read back as two people.
        "authors": "; ".join(it.authors) + ";" * (len(it.authors) == 1),
        "year": str(it.year or ""),
        "journal": it.venue,
        "item_type": _MEETING_ABSTRACT if it.is_meeting_abstract else it.type,
        "url": _link(it),
        "retracted": "yes" if it.retracted else "",
        "keywords": "; ".join(it.keywords),
    }


def _ris(row: Labelled) -> str:
    it = row.record
    ends = _RANGE.fullmatch(it.pages)
    first_page, last_page = ends.groups() if ends else (it.pages, "")
    own = {"citewalk_id": it.id, "citewalk_decision": row.decision} | _own_fields(row)
    kind = _MEETING_ABSTRACT if it.is_meeting_abstract else "Erratum" * (it.type == "erratum")
    fields = [
        ("TY", TYPE_NAMES[type_of(it)].ris),
        ("TI", it.title and "RETRACTED: " * it.retracted + it.title),
        *(("AU", name) for name in it.authors),
        ("PY", str(it.year or "")),
        ("T2", it.venue),
        ("VL", it.volume),
        ("IS", it.issue),
        ("SP", first_page),
        ("EP", last_page),
        ("PB", it.publisher),
        ("M3", kind),
        ("DO", it.doi),
        ("UR", _link(it)),
        ("DB", it.database),
        *(("KW", word) for word in it.keywords),
        ("AB", it.abstract),
        ("N1", _RIS_LABELS.get(row.decision, "ASReview_not_seen")),
        ("N1", it.pmid and f"PMID: {it.pmid}"),
        ("N1", it.arxiv and f"arXiv: {it.arxiv}"),
        # In N1, a DOI or a label within the user's note would be taken for the record's own.
        ("RN", " ".join(f"{name}: {_quoted(text)}" for name, text in own.items() if text)),
    ]
    lines = (f"{tag}  - {' '.join(text.splitlines())}\n" for tag, text in fields if text)
    return "".join(lines) + "ER  - \n"


def _quoted(text: str) -> str:
    """JSON, with whatever could break a line escaped, and other letters as they are."""
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x85\xa0\u2028\u2029\ufeff]", lambda it: f"\\u{ord(it[0]):04x}", quoted)


def _link(record: Record) -> str:
    return Work(doi=record.doi, arxiv=record.arxiv, pmid=record.pmid).link()
