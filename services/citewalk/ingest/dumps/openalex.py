"""OpenAlex works, from the snapshot or the API, in the schemas of 2022 to 2026."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import msgspec
from msgspec import Raw, Struct

from citewalk.ingest.details import detail_of, page_range
from citewalk.ingest.dumps.batch_builder import BatchBuilder, Paper
from citewalk.ingest.dumps.json_records import decode
from citewalk.ingest.values import (
    BrokenRecordError,
    Scalar,
    arxiv_of,
    doi_of,
    instant_of,
    pmid_of,
    text_of,
    text_of_index,
    title_of,
)
from citewalk.text.work_types import WorkType, work_type

SOURCE = "openalex"

_LEAST_CONCEPT_SCORE = 0.3
_WORK_ID = re.compile(r"W\d+")
_QUOTED_WORK_URL = re.compile(rb'"\s*https?:\\?/\\?/openalex\.org\\?/W\d+\s*"')
_OWN_KEYS = {"authorships", "referenced_works", "abstract_inverted_index", "primary_location"}
_NATIVE_KEYS = {"authors", "references", "year", "venue"}
_PARTITION = re.compile(r"updated_date=(\d{4}-\d\d-\d\d)")
_NOTICE_TITLE = re.compile(
    r"(?:retraction(?: note| notice| statement)?|erratum|corrigendum|expression of concern"
    r"|(?:author |publisher )?correction)(?:(?: to| for| of)? ?[:\"\u201c\u2018]|$)"
    r"|(?:retraction (?:note|notice)|(?:withdrawal|removal) notice|erratum|corrigendum"
    r"|notice of (?:withdrawal|removal) (?:to|for))\b",
    re.IGNORECASE,
)
# Stand-ins for unknown and deleted authors, which would join millions of works.
_NO_AUTHOR = ("A9999999999", "A5317838346")


class _Named(Struct, gc=False):
    id: Scalar = None
    display_name: str | None = None


# Publication details are `Any`, since an odd one must not cost the record.
class _Source(_Named, gc=False):
    type: str | None = None
    url: str | None = None
    host_organization_name: Any = None
    publisher: Any = None


class _Location(Struct, gc=False):
    source: _Source | None = None
    raw_source_name: str | None = None
    landing_page_url: str | None = None
    pdf_url: str | None = None
    raw_type: Any = None
    is_oa: Any = None


class _Authorship(Struct, gc=False):
    author: _Named | None = None
    raw_author_name: str | None = None


class _Topic(_Named, gc=False):
    subfield: _Named | None = None
    field: _Named | None = None
    domain: _Named | None = None


class _Concept(_Named, gc=False):
    level: int | None = None
    score: float | None = None


class _Keyword(_Named, gc=False):
    keyword: str | None = None


class _Ids(Struct, gc=False):
    openalex: str | None = None
    doi: str | None = None
    pmid: Scalar = None


class _Work(Struct, gc=False):
    id: str | None = None
    ids: _Ids | None = None
    doi: str | None = None
    title: Scalar = None
    display_name: Scalar = None
    type: str | None = None
    publication_year: Scalar = None
    publication_date: Scalar = None
    updated_date: str | None = None
    authorships: list[_Authorship] | None = None
    primary_location: _Location | None = None
    locations: list[_Location] | None = None
    host_venue: _Source | None = None
    alternate_host_venues: list[_Source] | None = None
    primary_topic: _Topic | None = None
    topics: list[_Topic] | None = None
    keywords: list[_Keyword | str] | None = None
    concepts: list[_Concept] | None = None
    referenced_works: list[str | None] | None = None
    # Not decoded until the work has passed the filters.
    abstract_inverted_index: Raw = Raw(b"null")
    is_retracted: bool | None = None
    is_pulled: Any = None
    type_crossref: Any = None
    biblio: Any = None
    open_access: Any = None
    best_oa_location: Any = None
    cited_by_count: Any = None
    is_paratext: bool | None = None
    is_xpac: bool | None = None
    results: list[Raw] | None = None


COLUMNS = _Work.__struct_fields__
_WORK = msgspec.json.Decoder(_Work, strict=False)
_INDEX = msgspec.json.Decoder(dict[str, list[int]] | str | None, strict=False)


def recognises(fields: Mapping[str, Any]) -> bool:
    if {"meta", "results"} <= fields.keys():
        return True
    if _NATIVE_KEYS & fields.keys():
        return False
    return bool(
        _OWN_KEYS & fields.keys()
        or {"id", "display_name", "publication_year"} <= fields.keys()
        or _QUOTED_WORK_URL.fullmatch(bytes(fields.get("id", b"")))
    )


def read(record: str, batch: BatchBuilder) -> None:
    """Add a work, or an API page of works."""
    work = decode(_WORK, record)
    if work.results is None:
        _add(work, batch)
    else:
        batch.read_page("result", work.results, lambda it, _: _add(decode(_WORK, it), batch))


def _add(work: _Work, batch: BatchBuilder) -> None:
    ids = work.ids or _Ids()
    identifier = _bare(work.id or ids.openalex)
    if not _WORK_ID.fullmatch(identifier):
        raise BrokenRecordError('no "id" of a work, such as W123')
    if (work.is_xpac and not batch.selection.xpac) or (
        (work.is_paratext or work.type == "paratext") and not batch.selection.paratext
    ):
        batch.count_filtered()
        return
    year, day = batch.parse_date(work.publication_year, work.publication_date)
    if not batch.selects(year, _fields(work)):
        return
    doi, title = doi_of(work.doi or ids.doi), title_of(work.title or work.display_name)
    locations = _locations(work)
    links = [doi, *(url for it in locations for url in (it.landing_page_url, it.pdf_url))]
    arxiv = next(filter(None, (arxiv_of(it) for it in links if it and "arxiv" in it.lower())), None)
    primary = locations[0] if locations else _Location()
    kind = _type(work, primary)
    is_preprint = kind == "preprint" and work.type in ("preprint", "posted-content")
    venue = _venue(locations, arxiv, is_preprint=is_preprint)
    is_pulled = work.is_retracted or work.is_pulled in (True, "true")
    authors = list(_authors(work))
    batch.add(
        Paper(
            source=SOURCE,
            id=identifier,
            title=title,
            year=year,
            date=day,
            authors=[name for name, _ in authors],
            author_ids=[author for _, author in authors],
            venue=text_of(venue.display_name),
            # Sources were once venues, with the same numbers.
            venue_id=f"{SOURCE}:S{_bare(venue.id)[1:]}" if venue.id else None,
            keywords=_keywords(work),
            references=[_bare(cited) for cited in work.referenced_works or () if cited],
            doi=doi,
            arxiv=arxiv,
            pmid=pmid_of(ids.pmid),
            abstract=_abstract(work, batch),
            retracted=is_pulled and not _is_notice(work.type, title or ""),
            type=kind,
            volume=detail_of(work.biblio, "volume"),
            issue=detail_of(work.biblio, "issue"),
            pages=page_range(*(detail_of(work.biblio, end) for end in ("first_page", "last_page"))),
            publisher=_publisher(primary.source or _Source(), kind),
            open_access_url=_open_access_url(work, locations),
            worldwide_citations=detail_of(work.cited_by_count),
            updated=instant_of(work.updated_date) or _partition(batch.file),
        )
    )


def _bare(url: Scalar) -> str:
    return str(url or "").rpartition("/")[2].strip().upper()


def _partition(file: str) -> str | None:
    return found[1] if (found := _PARTITION.search(file)) else None


def _is_notice(kind: str | None, title: str) -> bool:
    """Whether the work is a retraction notice or erratum, which OpenAlex flags as retracted too."""
    if title.lower().startswith(("retracted", "withdrawn", "removed")):
        return False
    return kind in ("retraction", "erratum") or bool(_NOTICE_TITLE.match(title))


def _authors(work: _Work) -> Iterator[tuple[str, str | None]]:
    for authorship in work.authorships or ():
        author = authorship.author or _Named()
        identifier, name = _bare(author.id), author.display_name
        if identifier in _NO_AUTHOR:
            identifier, name = "", None
        if name := text_of(name or authorship.raw_author_name):
            yield name, f"{SOURCE}:{identifier}" if identifier else None


def _locations(work: _Work) -> list[_Location]:
    """The work's locations in any schema, with the primary one first."""
    old = filter(None, [work.host_venue, *(work.alternate_host_venues or ())])
    return [
        *filter(None, [work.primary_location, *(work.locations or ())]),
        *(_Location(venue, landing_page_url=venue.url) for venue in old),
    ]


def _type(work: _Work, primary: _Location) -> WorkType | None:
    """The work's type, refined by Crossref's: OpenAlex's `article` covers conference papers too."""
    own = work_type(work.type or "")
    finer = [work_type(detail_of(it) or "") for it in (primary.raw_type, work.type_crossref)]
    place = primary.source.type if primary.source else None
    if own in (None, "article", "chapter") and (
        "conference-paper" in finer or place == "conference"
    ):
        return "conference-paper"
    if own == "preprint" and "conference-paper" in finer and place != "repository":
        return "conference-paper"
    if own == "preprint" and "article" in finer and place == "journal":
        return "article"
    if own == "article" and "preprint" in finer and place != "journal":
        return "preprint"
    return own or next(filter(None, finer), None)


def _publisher(source: _Source, kind: WorkType | None) -> str | None:
    """The publisher. A repository's host counts only for theses, reports, data and software."""
    if source.type == "repository" and kind not in ("thesis", "report", "dataset", "software"):
        return None
    return detail_of(source.host_organization_name) or detail_of(source.publisher)


def _open_access_url(work: _Work, locations: list[_Location]) -> str | None:
    links = [
        detail_of(work.open_access, "oa_url"),
        *(detail_of(work.best_oa_location, key) for key in ("pdf_url", "landing_page_url")),
        *(it.pdf_url or it.landing_page_url for it in locations if it.is_oa is True),
    ]
    return next((it for it in links if it and it.lower().startswith(("http:", "https:"))), None)


def _venue(locations: list[_Location], arxiv: str | None, *, is_preprint: bool) -> _Named:
    if is_preprint:
        for source in (location.source for location in locations):
            if source and source.type == "repository" and source.display_name:
                return source
        if arxiv:
            return _Named(display_name="arXiv")
    if not locations:
        return _Named()
    source = locations[0].source
    return source if source and source.display_name else _Named(None, locations[0].raw_source_name)


def _topics(work: _Work) -> list[_Topic]:
    return work.topics or ([work.primary_topic] if work.primary_topic else [])


def _concepts(work: _Work) -> list[_Concept]:
    return [
        it for it in work.concepts or () if it.score is None or it.score >= _LEAST_CONCEPT_SCORE
    ]


def _fields(work: _Work) -> Iterator[str | None]:
    levels = [
        it for topic in _topics(work) for it in (topic, topic.subfield, topic.field, topic.domain)
    ]
    for level in levels or _concepts(work):
        if level:
            yield from (level.display_name, text_of(level.id))


def _keywords(work: _Work) -> list[str]:
    names = [
        *(
            it if isinstance(it, str) else it.display_name or it.keyword
            for it in work.keywords or ()
        ),
        *(topic.display_name for topic in _topics(work)),
    ]
    # Concepts of level 0 are whole disciplines.
    names = names or [concept.display_name for concept in _concepts(work) if concept.level != 0]
    return list(dict.fromkeys(filter(None, names)))


def _abstract(work: _Work, batch: BatchBuilder) -> str | None:
    try:
        index = decode(_INDEX, work.abstract_inverted_index)
        # Parquet holds the index as JSON in a string.
        if index and isinstance(index, str):
            index = decode(_INDEX, index)
    except BrokenRecordError as error:
        batch.report_unreadable(f"cannot read the abstract: {error}")
        return None
    return text_of_index(index) if isinstance(index, dict) else None
