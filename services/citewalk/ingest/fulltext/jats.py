"""JATS, as PubMed Central and publishers write it, and the NLM tag sets before it."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from citewalk.ingest.details import page_range
from citewalk.ingest.dumps.batch_builder import Paper
from citewalk.ingest.fulltext.article import Article, Passage, Reference
from citewalk.ingest.fulltext.markup import Element, first_text, outermost, passages, text_of
from citewalk.ingest.values import BrokenRecordError
from citewalk.text import fields
from citewalk.text.identifiers import find_arxiv, find_doi, find_pmid
from citewalk.text.work_types import work_type

_BLOCKS = {"p", "title", "caption", "sec", "list-item", "def-item", "attrib", "fn"}
_LEFT_OUT = {
    *("inline-formula", "disp-formula", "math", "tex-math", "chem-struct", "code", "preformat"),
    *("table", "array", "label", "object-id", "alt-text", "permissions", "break", "ref-list"),
}
_BODY_PARTS = ("body", "back/app-group", "floats-group", "floats-wrap")
_CITATIONS = ("element-citation", "nlm-citation", "mixed-citation", "citation")
_NAMES = ("name", "string-name", "collab", "collab-wrap", "collab-name")
_LINK = "{http://www.w3.org/1999/xlink}href"


def read_article(article: Element) -> Article:
    meta = article.find("front/article-meta")
    if meta is None:
        raise BrokenRecordError("this <article> is not JATS: it has no <front><article-meta>")
    for element in article.iter("break"):
        element.text = " "
    references = list(_references(article))
    keys = {key for reference in references for key in reference.keys}
    year, published = _first_publication(meta)
    # Those with a type are digests, teasers and the like.
    abstracts = sorted(meta.iterfind("abstract"), key=lambda item: "abstract-type" in item.attrib)
    for note in meta.findall("title-group/article-title/xref"):
        note.clear(keep_tail=True)
    return Article(
        work=Paper(
            title=first_text(meta, "title-group/article-title") or None,
            year=year,
            authors=list(filter(None, map(_contributor, meta.iterfind("contrib-group/contrib")))),
            venue=first_text(article, "front/journal-meta//journal-title") or None,
            doi=find_doi(_typed(meta.iterfind("article-id"), "doi")),
            arxiv=find_arxiv(_typed(meta.iterfind("article-id"), "arxiv")),
            pmid=find_pmid(_typed(meta.iterfind("article-id"), "pmid")),
            type=_article_type(article, meta),
            volume=first_text(meta, "volume", "volume-issue-group/volume"),
            issue=first_text(meta, "issue", "volume-issue-group/issue"),
            pages=_pages(meta),
            publisher=first_text(article, "front/journal-meta/publisher/publisher-name"),
            open_access_url=_open_access_url(meta),
            date=published,
            keywords=[text_of(keyword) for keyword in outermost(meta.iterfind("kwd-group//kwd"))],
        ),
        abstract=_passages(abstracts[:1], keys),
        body=_passages((part for path in _BODY_PARTS for part in article.iterfind(path)), keys),
        references=references,
    )


def _article_type(article: Element, meta: Element) -> str:
    """The type of work. A name that is unknown or vague means an article or conference paper."""
    kind = work_type(article.get("article-type", ""))
    if kind in (None, "article", "other"):
        return "article" if meta.find("conference") is None else "conference-paper"
    return kind


def _pages(element: Element) -> str | None:
    pages = page_range(first_text(element, "fpage"), first_text(element, "lpage"))
    return pages or first_text(element, "page-range", "elocation-id")


def _open_access_url(meta: Element) -> str | None:
    """Where the article can be read, if its licence is an open one."""
    terms = (
        text
        for part in meta.iterfind("permissions/license")
        for element in part.iter()
        for text in (*element.attrib.values(), element.text or "")
    )
    if not any(re.search("creative ?commons|open-access", it, re.IGNORECASE) for it in terms):
        return None
    identifiers = meta.findall("article-id")
    pmc = _typed(identifiers, "pmc") or _typed(identifiers, "pmcid")
    doi = find_doi(_typed(identifiers, "doi"))
    links = [
        *(link.get(_LINK, "") for link in meta.iterfind("self-uri")),
        pmc and f"https://pmc.ncbi.nlm.nih.gov/articles/PMC{pmc.removeprefix('PMC')}/",
        doi and f"https://doi.org/{doi}",
    ]
    return next((link for link in links if link and link.startswith(("http:", "https:"))), None)


def _passages(roots: Iterable[Element], known_keys: set[str]) -> list[Passage]:
    def cited_keys(element: Element) -> list[str] | None:
        if element.tag != "xref":
            return None
        keys = element.get("rid", "").split()
        return keys if element.get("ref-type") == "bibr" or known_keys.intersection(keys) else None

    found = passages(roots, blocks=_BLOCKS, left_out=_LEFT_OUT, cited_keys=cited_keys)
    return [passage for passage in found if not _is_doi_line(passage)]


def _is_doi_line(passage: Passage) -> bool:
    """Whether the passage is only a DOI, with which eLife ends abstracts and captions."""
    text = "".join(piece for piece in passage if isinstance(piece, str))
    return bool(re.fullmatch(r"DOI:\s*\S+", text.strip()))


def _first_publication(meta: Element) -> tuple[int | None, date | None]:
    dates = []
    for element in meta.iterfind("pub-date"):
        if year := fields.find_year(first_text(element, "year")):
            day = fields.day_of(year, first_text(element, "month"), first_text(element, "day"))
            dates.append((year, day))
    return min(dates, key=lambda both: (both[0], both[1] or date.max), default=(None, None))


def _references(article: Element) -> Iterator[Reference]:
    entries = [*article.iterfind("body//ref"), *article.iterfind("back//ref")]
    for number, entry in enumerate(outermost(entries), 1):
        # Citations of different kinds are one work twice. Those of one kind are several works.
        kinds = (outermost(entry.iter(kind)) for kind in _CITATIONS)
        citations = next(filter(None, kinds), [entry])
        alternatives = entry.find("citation-alternatives") is not None
        for citation in citations[:1] if alternatives else citations:
            keys = {key for key in (entry.get("id"), citation.get("id")) if key}
            raw = text_of(citation)
            yield Reference(_cited_work(citation, raw), sorted(keys), number, raw)


def _cited_work(citation: Element, raw: str) -> Paper:
    title = first_text(citation, ".//article-title", "chapter-title", "part-title", "data-title")
    source = first_text(citation, "source")
    spaced = fields.squeezed(" ".join(citation.itertext()))
    kind = citation.get("publication-type") or citation.get("citation-type")
    if not title and kind != "journal" and citation.find("volume") is None:
        title, source = source, ""
    links = [link.get(_LINK, "") for link in citation.iter("ext-link", "uri")]
    anywhere = " ".join([*links, spaced])
    identifiers = list(citation.iter("pub-id", "ext-link", "object-id"))
    return Paper(
        title=title or fields.guess_title(spaced if len(citation) else raw),
        year=fields.find_year(first_text(citation, ".//year") or spaced),
        authors=_cited_authors(citation),
        venue=source or first_text(citation, "conf-name") or None,
        doi=find_doi(_typed(identifiers, "doi")) or find_doi(anywhere),
        arxiv=find_arxiv(_typed(identifiers, "arxiv")) or find_arxiv(anywhere),
        pmid=find_pmid(_typed(identifiers, "pmid") or f"in {anywhere}"),
        type=_cited_type(kind, is_part=bool(title and source)),
        volume=first_text(citation, "volume"),
        issue=first_text(citation, "issue"),
        pages=_pages(citation),
        publisher=first_text(citation, "publisher-name"),
    )


def _cited_type(kind: str | None, *, is_part: bool) -> str | None:
    """A cited work's type. In a reference list, "other" means unknown."""
    return "chapter" if kind == "book" and is_part else None if kind == "other" else kind


def _typed(identifiers: Iterable[Element], kind: str) -> str:
    for element in identifiers:
        if (element.get("pub-id-type") or element.get("ext-link-type", "")).lower() == kind:
            return text_of(element) or element.get(_LINK, "")
    return ""


def _cited_authors(citation: Element) -> list[str]:
    groups = citation.findall("person-group")
    authors = [group for group in groups if group.get("person-group-type", "author") == "author"]
    names = (name for group in [citation, *authors] for name in group.iterchildren(*_NAMES))
    return list(filter(None, map(_name, names)))


def _contributor(contributor: Element) -> str:
    is_author = contributor.get("contrib-type", "author") == "author"
    return next(map(_name, contributor.iter(*_NAMES)), "") if is_author else ""


def _name(name: Element) -> str:
    if name.tag == "collab-wrap":
        return first_text(name, "collab-name", "collab-name-alternatives/collab-name")
    if name.tag == "collab":
        # A consortium may list its members inside its name.
        return fields.squeezed(name.text) or text_of(name)
    parts = (first_text(name, "given-names"), first_text(name, "surname"))
    return " ".join(filter(None, parts)) or text_of(name)
