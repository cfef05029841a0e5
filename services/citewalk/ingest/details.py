"""Validates and normalises publication details, such as volume and pages, for every source."""

import re
from collections.abc import Callable
from copy import deepcopy
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from citewalk.ingest.build.records import EXAMPLES_KEPT, PAPER_SCHEMA, Batch
from citewalk.ingest.values import text_of, title_of
from citewalk.text.work_types import work_type

RAW_PAPER_SCHEMA = PAPER_SCHEMA.set(
    PAPER_SCHEMA.get_field_index("worldwide_citations"),
    pa.field("worldwide_citations", pa.string()),
)
"""PAPER_SCHEMA before `with_checked_details`, when every detail is still text."""

SYNONYMS = {
    "type": "item_type document_type doc_type publication_type work_type entry_type type_crossref",
    "volume": "vol biblio_volume",
    "issue": "issue_number biblio_issue",
    "pages": "page page_range",
    "first_page": "page_start start_page biblio_first_page",
    "last_page": "page_end end_page biblio_last_page",
    "article_number": "art_no",
    "publisher": "publisher_name primary_location_source_host_organization_name",
    "open_access_url": "oa_url open_access_oa_url",
    "worldwide_citations": "cited_by_count citation_count n_citation times_cited",
}
"""What else native records and tables may call each detail."""

_LONGEST_LABEL = 100
_LONGEST_PUBLISHER = 500
_UNKNOWN = re.compile(r"[\s-]*(?:(?:#?n/?a|nan|null|none|\\n)[\s-]*){0,2}", re.IGNORECASE)
_MANGLED = re.compile(r"#.*[!?]|\d[.,]\d+E\+\d+|inf(?:inity)?", re.IGNORECASE)
_DASH = re.compile(r" ?[-\u2010-\u2015\u2212]+ ?")
_WEB_ADDRESS = re.compile(r"https?://[^\s/?#\\]+(?:[/?#].*)?", re.IGNORECASE)
_LONGEST_ADDRESS = 2000
_COUNT = re.compile(r"(\d{1,9}|\d{1,3}(?:,\d{3}){1,2})(?:\.0{1,2})?")


def detail_of(value: Any, *keys: str) -> str | None:
    """The text or number under these keys of decoded JSON. None if it has any other shape."""
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return text_of(value) if type(value) in (str, int, float) else None


def page_range(first: str | None, last: str | None) -> str | None:
    if first and last and not _UNKNOWN.fullmatch(last) and not _DASH.search(first):
        return f"{first}-{last}"
    return first or None


def _label(text: str) -> str:
    """Validate a volume, issue or page, and drop the `.0` that pandas gives a number."""
    if len(text) > _LONGEST_LABEL:
        raise ValueError(f"it has over {_LONGEST_LABEL} characters")
    if _MANGLED.fullmatch(text):
        raise ValueError("a spreadsheet seems to have changed it")
    return re.sub(r"^(\d+)\.0$", r"\1", text)


def _pages(text: str) -> str | None:
    ends = [_label(end) for end in _DASH.split(re.sub(r"^pp?\. ?", "", _label(text))) if end]
    return "-".join(ends[:1] if len(set(ends)) == 1 else ends) or None


def _publisher(text: str) -> str | None:
    if len(text) > _LONGEST_PUBLISHER:
        raise ValueError(f"it has over {_LONGEST_PUBLISHER} characters")
    # Until nothing changes, so that reading a snapshot's own records changes nothing either.
    while (plain := title_of(text) or "") != text:
        text = plain
    return text or None


def _web_address(text: str) -> str:
    """Validate a URL. It becomes a link, where a scheme other than HTTP could run a script."""
    address = re.sub(r'[ "<>]', lambda found: f"%{ord(found[0]):02X}", text)
    if len(address) > _LONGEST_ADDRESS or not (_WEB_ADDRESS.fullmatch(text) and text.isprintable()):
        raise ValueError("write an address that starts with https:// or http://")
    return address


def _count(text: str) -> int | None:
    if found := _COUNT.fullmatch(text):
        return int(found[1].replace(",", ""))
    # AMiner's count where it has none.
    if text == "-1":
        return None
    raise ValueError("write a whole number")


_READERS: dict[str, Callable[[str], str | int | None]] = {
    "type": work_type,
    "volume": _label,
    "issue": _label,
    "pages": _pages,
    "publisher": _publisher,
    "open_access_url": _web_address,
    "worldwide_citations": _count,
}


def with_checked_details(batch: Batch) -> Batch:
    """Normalise a batch's details. Unreadable ones are emptied, and reported unless types."""
    papers, unreadable = batch.papers, deepcopy(batch.unreadable)
    for name, read in _READERS.items():
        written = papers[name].combine_chunks().dictionary_encode()
        values, faults = _read_each(name, written.dictionary.to_pylist(), read)
        if any(faults):
            causes = pa.array(faults, pa.string()).take(written.indices)
            rows = papers.append_column("cause", causes).filter(pc.is_valid(causes))
            first = rows[:EXAMPLES_KEPT].to_pylist()
            unreadable.add(
                len(rows),
                (f"{it.get('file', batch.file)} line {it['line']}: {it['cause']}" for it in first),
            )
        column = pa.array(values, PAPER_SCHEMA.field(name).type).take(written.indices)
        papers = papers.set_column(papers.column_names.index(name), name, column)
    return replace(batch, papers=papers, unreadable=unreadable)


def _read_each(
    name: str, texts: list[str], read: Callable[[str], str | int | None]
) -> tuple[list[str | int | None], list[str | None]]:
    """The value of each text, and in a second list the error of each that cannot be read."""
    values: list[str | int | None] = [None] * len(texts)
    faults: list[str | None] = [None] * len(texts)
    for place, text in enumerate(texts):
        try:
            if not _UNKNOWN.fullmatch(text := " ".join(text.split())):
                values[place] = read(text)
        except ValueError as advice:
            faults[place] = f'cannot read the {name} "{text:.40}": {advice}'
    return values, faults
