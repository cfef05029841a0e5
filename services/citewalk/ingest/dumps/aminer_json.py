"""AMiner's DBLP citation network, releases V10 to V14."""

import re
from collections.abc import Mapping
from typing import Any

import msgspec
from msgspec import Struct, field

from citewalk.ingest.details import detail_of, page_range
from citewalk.ingest.dumps.batch_builder import BatchBuilder, Paper
from citewalk.ingest.dumps.json_records import decode
from citewalk.ingest.dumps.table_cells import items_of
from citewalk.ingest.values import (
    BrokenRecordError,
    Scalar,
    arxiv_of,
    doi_of,
    text_of,
    text_of_index,
    title_of,
)

_OWN_KEYS = {"n_citation", "indexed_abstract", "fos"}
_V10_KEYS = {"id", "title", "authors", "venue", "year", "n_citation", "references", "abstract"}
_QUOTED_UUID = re.compile(rb'"[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}"')
_OBJECTS = re.compile(rb"\[?\s*\{")
_NATIVE_KEYS = {"date", "body", "cited_only", "retracted"}


class _Named(Struct, gc=False):
    id: Scalar = None
    mongo_id: Scalar = field(default=None, name="_id")
    name: Scalar = None
    raw: Scalar = None
    name_d: Scalar = None


class _Index(Struct, gc=False):
    words: dict[str, list[int]] = field(default={}, name="InvertedIndex")


class _Record(Struct, gc=False):
    id: Scalar = None
    mongo_id: Scalar = field(default=None, name="_id")
    title: Scalar = None
    year: Scalar = None
    authors: list[_Named | str | None] | None = None
    venue: _Named | str | None = None
    keywords: list[Scalar] | str | None = None
    fos: list[_Named | str | None] | None = None
    references: list[Scalar] | None = None
    doi: str | None = None
    url: list[str | None] | str | None = None
    abstract: str | None = None
    indexed_abstract: _Index | str | None = None
    # Publication details are `Any`, since an odd one must not cost the record.
    doc_type: Any = None
    volume: Any = None
    issue: Any = None
    page_start: Any = None
    page_end: Any = None
    publisher: Any = None
    n_citation: Any = None


COLUMNS = _Record.__struct_encode_fields__
_RECORD = msgspec.json.Decoder(_Record, strict=False)


def recognises(fields: Mapping[str, Any]) -> bool:
    """Whether these are an AMiner record's fields. Native files may have `n_citation` or `fos`."""
    if _NATIVE_KEYS & fields.keys():
        return False
    if "indexed_abstract" in fields or ({"_id", "title"} <= fields.keys() and "id" not in fields):
        return True
    if not _OWN_KEYS & fields.keys():
        return False
    if any(_OBJECTS.match(fields.get(name, b"")) for name in ("authors", "venue")):
        return True
    return fields.keys() <= _V10_KEYS and bool(_QUOTED_UUID.fullmatch(fields.get("id", b"")))


def may_be_record(fields: Mapping[str, Any]) -> bool:
    """Whether an object in an AMiner file is a record, rather than an author or venue in one."""
    return bool(_OWN_KEYS & fields.keys()) or {"_id", "title"} <= fields.keys()


def read(text: str, batch: BatchBuilder) -> None:
    record = decode(_RECORD, text)
    if not (identifier := _id_of(record)):
        raise BrokenRecordError('no "id"')
    year, _ = batch.parse_date(record.year)
    topics = [name for topic in record.fos or () if (name := _name_of(topic))]
    # Each kind of id belongs to other releases. V10, with UUIDs, has no fields of study.
    release = "v11" if identifier.startswith("mag:") else "v10" if "-" in identifier else "v13"
    if not batch.selects(year, None if release == "v10" else topics):
        return
    authors = [(name, _id_of(it)) for it in record.authors or () if (name := _name_of(it))]
    doi = doi_of(record.doi)
    links = [doi, *(record.url if isinstance(record.url, list) else [record.url])]
    index = record.indexed_abstract
    keywords = items_of(record.keywords) if isinstance(record.keywords, str) else record.keywords
    batch.add(
        Paper(
            source=f"aminer:{release}",
            id=identifier,
            title=title_of(record.title),
            year=year,
            authors=[name for name, _ in authors],
            author_ids=[author for _, author in authors],
            venue=_name_of(record.venue),
            venue_id=_id_of(record.venue),
            keywords=list(dict.fromkeys([*filter(None, map(text_of, keywords or ())), *topics])),
            references=list(filter(None, map(_prefixed, record.references or ()))),
            doi=doi,
            arxiv=next(filter(None, (arxiv_of(it) for it in links if it and "arxiv" in it)), None),
            abstract=record.abstract
            or (text_of_index(index.words) if isinstance(index, _Index) else None),
            type=detail_of(record.doc_type),
            volume=detail_of(record.volume),
            issue=detail_of(record.issue),
            pages=page_range(detail_of(record.page_start), detail_of(record.page_end)),
            publisher=detail_of(record.publisher),
            worldwide_citations=detail_of(record.n_citation),
        )
    )


def _prefixed(identifier: Scalar) -> str | None:
    """The id with its namespace. V11 and V12 use Microsoft Academic's numbers, so get `mag:`."""
    if not (text := text_of(identifier)):
        return None
    return f"mag:{text}" if text.isdigit() and len(text) < 20 else f"aminer:{text}"


def _id_of(value: _Record | _Named | str | None) -> str | None:
    if value is None or isinstance(value, str):
        return None
    return _prefixed(value.mongo_id if value.id in (None, "") else value.id)


def _name_of(value: _Named | str | None) -> str | None:
    return text_of(value.name or value.raw or value.name_d if isinstance(value, _Named) else value)
