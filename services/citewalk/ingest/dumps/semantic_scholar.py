"""Semantic Scholar's data sets of papers, abstracts and citations, and its Graph API's replies."""

import re
from collections.abc import Callable, Mapping
from functools import cache
from typing import Any

import msgspec
from msgspec import Raw, Struct, field

from citewalk.ingest.details import detail_of
from citewalk.ingest.dumps.batch_builder import BatchBuilder, Paper
from citewalk.ingest.dumps.json_records import decode
from citewalk.ingest.dumps.sentences import masked_sentence, sentence_context
from citewalk.ingest.values import (
    BrokenRecordError,
    Scalar,
    arxiv_of,
    doi_of,
    instant_of,
    pmid_of,
    text_of,
    title_of,
)
from citewalk.text.work_types import WorkType, work_type

SOURCE = "s2"

_OWN_KEYS = {"corpusid", "citingcorpusid", "paperId", "corpusId", "citingPaper", "citedPaper"}
_TYPES: tuple[WorkType, ...] = ("conference-paper", "chapter", "dataset", "article", "book")


class _ExternalIds(Struct, gc=False):
    doi: str | None = field(default=None, name="DOI")
    arxiv: str | None = field(default=None, name="ArXiv")
    pmid: Scalar = field(default=None, name="PubMed")
    corpus_id: Scalar = field(default=None, name="CorpusId")


class _Named(Struct, gc=False, rename="camel"):
    id: Scalar = None
    author_id: Scalar = None
    name: str | None = None
    # Publication details are `Any`, since an odd one must not cost the record.
    type: Any = None
    volume: Any = None
    pages: Any = None


class _Field(Struct, gc=False):
    category: str | None = None


class _Record(Struct, gc=False, rename="camel"):
    """Any record or page. Data sets write their keys in lower case, and the API in camel case."""

    corpusid: Scalar = None
    corpus_id: Scalar = None
    paper_id: str | None = None
    externalids: _ExternalIds | None = None
    external_ids: _ExternalIds | None = None
    title: Scalar = None
    abstract: str | None = None
    year: Scalar = None
    publicationdate: Scalar = None
    publication_date: Scalar = None
    authors: list[_Named] | None = None
    venue: str | None = None
    journal: _Named | None = None
    publicationvenueid: str | None = None
    publication_venue: _Named | str | None = None
    s2fieldsofstudy: list[_Field] | None = None
    s2_fields_of_study: list[_Field] | None = None
    fields_of_study: list[str] | None = None
    publicationtypes: Any = None
    publication_types: Any = None
    citationcount: Any = None
    citation_count: Any = None
    openaccessinfo: Any = None
    open_access_pdf: Any = None
    updated: str | None = None
    references: "list[_Record] | None" = None
    citations: "list[_Record] | None" = None
    citingcorpusid: Scalar = None
    citedcorpusid: Scalar = None
    contexts: list[str | None] | None = None
    citing_paper: "_Record | None" = None
    cited_paper: "_Record | None" = None
    citing_paper_info: "_Record | None" = None
    cited_paper_info: "_Record | None" = None
    data: list[Raw] | None = None


COLUMNS = _Record.__struct_encode_fields__
_RECORD = msgspec.json.Decoder(_Record, strict=False)


def recognises(fields: Mapping[str, Any]) -> bool:
    is_page = "data" in fields and not fields.keys().isdisjoint(("offset", "total", "token"))
    return "id" not in fields and (is_page or bool(_OWN_KEYS & fields.keys()))


def read(text: str, batch: BatchBuilder) -> None:
    record = decode(_RECORD, text)

    @cache
    def shared_end(is_citing: bool) -> str | None:
        """Add the paper that a page is about, once for all its items, and give its id."""
        end = record.citing_paper_info if is_citing else record.cited_paper_info
        return _add_paper(end, batch) if end else None

    if record.data is None:
        _add(record, record, shared_end, batch)
    else:
        batch.read_page(
            "item", record.data, lambda it, _: _add(decode(_RECORD, it), record, shared_end, batch)
        )


def _add(
    record: _Record, page: _Record, shared_end: Callable[[bool], str | None], batch: BatchBuilder
) -> None:
    if record.citingcorpusid or record.citedcorpusid:
        _cite(_prefixed(record.citingcorpusid), _prefixed(record.citedcorpusid), record, batch)
    elif record.citing_paper or record.cited_paper:
        citing, cited = record.citing_paper, record.cited_paper
        source = _add_paper(citing, batch) if citing else shared_end(True)
        target = _add_paper(cited, batch) if cited else shared_end(False)
        if (citing or page.citing_paper_info) and (cited or page.cited_paper_info):
            _cite(source, target, record, batch)
        else:
            batch.notice(
                "Semantic Scholar's citation and reference items name one end only, so they give "
                "papers and no citations. Ask its API for papers with `references` or `citations`."
            )
    elif not _add_paper(record, batch):
        raise BrokenRecordError('no "corpusid" or "paperId"')


def _prefixed(identifier: Scalar) -> str | None:
    return f"{SOURCE}:{text}" if (text := text_of(identifier)) else None


def _cite(
    citing: str | None, cited: str | None, record: _Record | None, batch: BatchBuilder
) -> None:
    if not (citing and cited):
        batch.notice("Citations with an end that Semantic Scholar did not identify are left out.")
        return
    batch.add_citation(SOURCE, citing, cited)
    for sentence in filter(None, (record and record.contexts) or ()):
        if masked := masked_sentence(sentence):
            batch.add_context(citing, cited, sentence_context(*masked))


def _add_paper(record: _Record, batch: BatchBuilder) -> str | None:
    """Add a paper with its links. Gives its id even if it is filtered out, and None without one."""
    ids = record.externalids or record.external_ids or _ExternalIds()
    identifier = _prefixed(record.corpusid or record.corpus_id or ids.corpus_id or record.paper_id)
    if not identifier:
        return None
    doi = doi_of(ids.doi)
    paper = Paper(
        source=SOURCE,
        id=identifier,
        # Some replies give a paper's hash, some its number, and some both.
        other_id=_prefixed(record.paper_id),
        doi=doi,
        arxiv=arxiv_of(ids.arxiv) or arxiv_of(doi),
        pmid=pmid_of(ids.pmid),
        abstract=record.abstract or None,
        open_access_url=detail_of(record.open_access_pdf or record.openaccessinfo, "url"),
        worldwide_citations=detail_of(record.citationcount) or detail_of(record.citation_count),
        part=record.title is None and record.authors is None,
    )
    paper.year, paper.date = batch.parse_date(
        record.year, record.publicationdate or record.publication_date
    )
    if paper.part or _describe(paper, record, batch):
        batch.add(paper)
    for cited in record.references or ():
        _cite(identifier, _add_paper(cited, batch), None, batch)
    for citing in record.citations or ():
        _cite(_add_paper(citing, batch), identifier, None, batch)
    return identifier


def _describe(paper: Paper, record: _Record, batch: BatchBuilder) -> bool:
    """Fill in the paper's title, authors, venue and details. False if it is filtered out."""
    fields = [it.category for it in record.s2fieldsofstudy or record.s2_fields_of_study or ()]
    if not batch.selects(paper.year, [*fields, *(record.fields_of_study or ())]):
        return False
    authors = [(name, it.author_id) for it in record.authors or () if (name := text_of(it.name))]
    venue = record.publication_venue or record.publicationvenueid
    venue = venue if isinstance(venue, _Named) else _Named(venue)
    paper.title = title_of(record.title)
    paper.authors = [name for name, _ in authors]
    paper.author_ids = [_prefixed(author) for _, author in authors]
    paper.venue = text_of(record.venue or venue.name or (record.journal or venue).name)
    paper.venue_id = _prefixed(venue.id)
    paper.updated = instant_of(record.updated)
    paper.type = _type(record, venue, paper.venue or "")
    # For arXiv, the volume is the paper's id: abs/2101.00001.
    if record.journal and paper.type != "preprint":
        paper.volume, paper.pages = map(detail_of, (record.journal.volume, record.journal.pages))
        # PubMed's records have the issue after the volume.
        if both := re.fullmatch(r"(\d+) (\d[\d-]*)", paper.volume or ""):
            paper.volume, paper.issue = both.groups()
        if (paper.volume or "").startswith("abs/"):
            paper.volume = None
    return True


def _type(record: _Record, venue: _Named, venue_name: str) -> WorkType | None:
    """The most specific of the record's types. Nearly every record is also a "JournalArticle"."""
    if venue_name.lower() in ("arxiv", "arxiv.org", "biorxiv", "medrxiv"):
        return "preprint"
    given = record.publicationtypes or record.publication_types
    names = [venue.type, *(given if isinstance(given, list) else [given])]
    kinds = {work_type(detail_of(name) or "") for name in names}
    return next((kind for kind in _TYPES if kind in kinds), None)
