"""unarXive: one arXiv paper a line, with placeholders for citations, formulas and floats."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from datetime import date
from email.utils import parsedate_to_datetime
from pathlib import Path

import msgspec
from msgspec import Struct

from citewalk.core.progress import Progress
from citewalk.ingest.dumps.batch_builder import BatchBuilder, Paper
from citewalk.ingest.files import line_blocks
from citewalk.ingest.fulltext.article import Article, Citation, Passage, Reference
from citewalk.ingest.fulltext.records import add_article
from citewalk.ingest.values import BrokenRecordError, arxiv_month
from citewalk.text import fields
from citewalk.text.identifiers import find_arxiv, find_doi, find_pmid

_CITE = re.compile(r"\{\{cite:([^{}]*)\}\}")
_OTHER_PLACEHOLDER = re.compile(r"\{\{(?:formula|figure|table):[^{}]*\}\}|\bREF\b|\0")


class _Version(Struct):
    created: str | None = None


class _Metadata(Struct):
    title: str | None = None
    abstract: str | None = None
    doi: str | None = None
    categories: str | None = None
    authors_parsed: list[list[str | None]] | None = None
    versions: list[_Version] | None = None


class _Text(Struct):
    text: str | None = None
    section: str | None = None
    content_type: str | None = None


class _Link(Struct):
    url: str | None = None
    id: str | None = None


class _Identifiers(Struct):
    doi: str | None = None
    arxiv_id: str | None = None
    pubmed_id: str | int | float | None = None


class _Entry(Struct):
    bib_entry_raw: str | None = None
    ids: _Identifiers | None = None
    contained_links: list[_Link] | None = None
    contained_arxiv: list[_Link | str] | None = msgspec.field(
        default=None, name="contained_arXiv_ids"
    )


class _Float(Struct):
    caption: str | None = None


class _Paper(Struct):
    paper_id: str
    body_text: list[_Text] | None
    bib_entries: dict[str, _Entry] | None
    metadata: _Metadata | None = None
    abstract: _Text | str | None = None
    ref_entries: dict[str, _Float] | None = None


_DECODER = msgspec.json.Decoder(_Paper)


def read_unarxive(path: Path, batch: BatchBuilder, progress: Progress) -> Iterator[None]:
    return batch.read_records(
        _lines(path, progress), lambda it, _: add_article(_article(it), batch)
    )


def _lines(path: Path, progress: Progress) -> Iterator[tuple[int, bytes]]:
    for block in line_blocks(path, progress):
        for line, raw in zip(block["line"].to_pylist(), block["raw"].to_pylist(), strict=True):
            # Files that were joined into one keep their byte-order marks.
            if record := raw.removeprefix(BOM_UTF8).strip():
                yield line, record


def _article(line: bytes) -> Article:
    try:
        paper = _DECODER.decode(line)
    except (msgspec.DecodeError, RecursionError) as error:
        raise BrokenRecordError(f"not an unarXive record ({error})") from None
    metadata = paper.metadata or _Metadata()
    # File names in the data set drop the slash of an old id.
    arxiv = find_arxiv(re.sub(r"(?<=[A-Za-z])(?=\d{7})", "/", paper.paper_id))
    published = _submitted(metadata, arxiv)
    abstract = paper.abstract.text if isinstance(paper.abstract, _Text) else paper.abstract
    names = ([*name[1:2], *name[:1]] for name in metadata.authors_parsed or ())
    return Article(
        work=Paper(
            title=fields.squeezed(metadata.title) or None,
            year=published.year if published else None,
            date=published,
            authors=[fields.squeezed(" ".join(filter(None, name))) for name in names],
            venue=next(iter((metadata.categories or "").split()), None),
            doi=find_doi(metadata.doi or ""),
            arxiv=arxiv,
            # Its venue is arXiv's category, so a journal's volume would mislead.
            type="preprint",
            open_access_url=arxiv and f"https://arxiv.org/abs/{arxiv}",
        ),
        abstract=[_passage(abstract or metadata.abstract or "")],
        body=[_passage(text) for text in _body_texts(paper)],
        references=[
            _reference(key, entry, number)
            for number, (key, entry) in enumerate((paper.bib_entries or {}).items(), 1)
        ],
    )


def _submitted(metadata: _Metadata, arxiv: str | None) -> date | None:
    """The day of the first version, or else the month that the id gives."""
    try:
        return parsedate_to_datetime((metadata.versions or [_Version()])[0].created or "").date()
    except (ValueError, OverflowError):
        return arxiv_month(arxiv) if arxiv else None


def _body_texts(paper: _Paper) -> Iterator[str]:
    section = None
    for paragraph in paper.body_text or ():
        if paragraph.section != section:
            section = paragraph.section
            yield section or ""
        if paragraph.content_type != "listing":
            yield paragraph.text or ""
    for entry in (paper.ref_entries or {}).values():
        if entry.caption and entry.caption != "NO_CAPTION":
            yield entry.caption


def _passage(text: str) -> Passage:
    pieces = _CITE.split(_OTHER_PLACEHOLDER.sub(" ", text))
    return [Citation("", [piece]) if odd % 2 else piece for odd, piece in enumerate(pieces)]


def _reference(key: str, entry: _Entry, number: int) -> Reference:
    raw = fields.squeezed(_OTHER_PLACEHOLDER.sub(" ", entry.bib_entry_raw or ""))
    matched = entry.ids or _Identifiers()
    stated = " ".join([raw, *(link.url or "" for link in entry.contained_links or ())])
    contained = (item if isinstance(item, str) else item.id for item in entry.contained_arxiv or ())
    arxiv_texts = (*contained, stated, matched.arxiv_id)
    work = Paper(
        title=fields.guess_title(raw),
        year=fields.find_year(raw),
        doi=find_doi(stated) or find_doi(matched.doi or ""),
        arxiv=next(filter(None, (find_arxiv(text or "") for text in arxiv_texts)), None),
        pmid=find_pmid(str(matched.pubmed_id or "").removesuffix(".0")),
    )
    return Reference(work, [key], number, raw)
