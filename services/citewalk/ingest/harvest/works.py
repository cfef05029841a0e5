"""The little that planning needs of an OpenAlex work. The importer reads the whole record."""

import re
from typing import Any

from msgspec import Struct

from citewalk.core import limits
from citewalk.core.entry import Entry

Record = dict[str, Any]

FIELDS = (
    "id,doi,ids,title,type,publication_year,publication_date,authorships,primary_location,"
    "locations,primary_topic,topics,keywords,abstract_inverted_index,referenced_works,"
    "cited_by_count,biblio,open_access,is_retracted,is_pulled,is_xpac"
)
ARXIV_DOI_PREFIX = "10.48550/arxiv."

_ID = re.compile(r"(?:https?://(?:api\.)?openalex\.org/(?:\w+/)?|openalex:)?([WAT]\d{1,18})", re.I)
_ARXIV_PAGE = re.compile(r"(?:arxiv\.org/(?:abs|pdf)/|10\.48550/arxiv\.)(.+?)(?:v\d+)?(?:\.pdf)?$")


class Work(Struct, frozen=True, array_like=True, gc=False):
    """The fields of an OpenAlex record that a harvest plans with. It is stored as an array."""

    id: str
    identifiers: list[str]
    """Each as "doi:...", "arxiv:..." or "pmid:..."."""
    title: str
    year: int | None
    authors: list[str]
    author_ids: list[str]
    topic: str
    references: list[str]
    citations: int

    def as_entry(self) -> Entry:
        known = dict(identifier.split(":", 1) for identifier in reversed(self.identifiers))
        return Entry(
            id=self.id,
            title=self.title,
            authors=self.authors,
            year=self.year,
            doi=known.get("doi", ""),
            arxiv=known.get("arxiv", ""),
            pmid=known.get("pmid", ""),
        )


def bare_id(value: object, kind: str = "W") -> str:
    """Like W123, from any spelling of an OpenAlex id of that kind. Otherwise empty."""
    found = _ID.fullmatch(_text(value).strip())
    return found[1].upper() if found and found[1][0].upper() == kind else ""


def summarise(record: Record) -> Work:
    """The `Work` of a record. Any field may be null or of a type that it should not have."""
    authors = [_dig(authorship, "author") for authorship in _items(record, "authorships")]
    year, citations = record.get("publication_year"), record.get("cited_by_count")
    return Work(
        id=bare_id(record.get("id")),
        identifiers=_identifiers(record),
        title=_text(record.get("title"))[: limits.FIELD_CHARACTERS],
        year=year if isinstance(year, int) and 0 < year < 10_000 else None,
        authors=[name for author in authors if (name := _text(_dig(author, "display_name")))],
        author_ids=[name for author in authors if (name := bare_id(_dig(author, "id"), "A"))],
        topic=bare_id(_dig(record, "primary_topic", "id"), "T"),
        references=list(
            dict.fromkeys(filter(None, map(bare_id, _items(record, "referenced_works"))))
        ),
        citations=citations if isinstance(citations, int) and 0 < citations < 2**32 else 0,
    )


def is_paratext(record: Record) -> bool:
    return record.get("type") == "paratext" or record.get("is_paratext") is True


def _identifiers(record: Record) -> list[str]:
    doi = _text(record.get("doi")).lower().removeprefix("https://doi.org/")
    pmid = re.search(r"(\d+)/?$", _text(_dig(record, "ids", "pmid")))
    pages = [_text(_dig(place, "landing_page_url")) for place in _items(record, "locations")]
    on_arxiv = filter(None, (_ARXIV_PAGE.search(page.lower()) for page in [doi, *pages]))
    return [
        *([f"doi:{doi}"] if doi else []),
        *dict.fromkeys(f"arxiv:{found[1]}" for found in on_arxiv),
        *([f"pmid:{pmid[1]}"] if pmid else []),
    ]


def _dig(value: object, *path: str) -> object:
    for name in path:
        value = value.get(name) if isinstance(value, dict) else None
    return value


def _text(value: object) -> str:
    return value if isinstance(value, str) else ""


def _items(record: Record, name: str) -> list[object]:
    value = record.get(name)
    return value if isinstance(value, list) else []
