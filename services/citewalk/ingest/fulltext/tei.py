"""TEI, as GROBID writes it from a PDF."""

import re
from collections.abc import Iterable

from citewalk.ingest.details import page_range
from citewalk.ingest.dumps.batch_builder import Paper
from citewalk.ingest.fulltext.article import Article, Passage, Reference
from citewalk.ingest.fulltext.markup import Element, first_text, outermost, passages, text_of
from citewalk.ingest.values import BrokenRecordError
from citewalk.text import fields
from citewalk.text.identifiers import find_arxiv, find_doi, find_pmid

_BLOCKS = {"p", "head", "div", "figDesc", "note", "item"}
_LEFT_OUT = {"formula", "table", "label", "listBibl", "lb"}
_BODY_PARTS = ("text/body", "text/back/div[@type='annex']")
_CONFERENCE = re.compile(r"\b(?:proc|proceedings|conference|workshop|symposium)\b", re.IGNORECASE)
_ID = "{http://www.w3.org/XML/1998/namespace}id"


def read_article(tei: Element) -> Article:
    header = tei.find("teiHeader")
    if header is None:
        raise BrokenRecordError("this <TEI> has no <teiHeader>")
    for sentence in tei.iter("s"):
        # GROBID puts no space between the sentences that it tags.
        sentence.tail = f" {sentence.tail or ''}"
    source = header.find("fileDesc/sourceDesc/biblStruct")
    work = Paper() if source is None else _work(source)
    work.year, month, day = _date_parts(header.iterfind("fileDesc//date"))
    work.date = fields.day_of(work.year, month, day)
    work.title = first_text(header, "fileDesc/titleStmt/title") or work.title
    work.publisher = work.publisher or first_text(header, "fileDesc/publicationStmt/publisher")
    work.keywords = [text_of(term) for term in header.iterfind("profileDesc//keywords/term")]
    return Article(
        work=work,
        abstract=_passages(header.iterfind("profileDesc/abstract")),
        body=_passages(part for path in _BODY_PARTS for part in tei.iterfind(path)),
        references=[
            _reference(entry, number)
            for number, entry in enumerate(outermost(tei.iterfind("text//listBibl/biblStruct")), 1)
        ],
    )


def _passages(roots: Iterable[Element]) -> list[Passage]:
    return passages(roots, blocks=_BLOCKS, left_out=_LEFT_OUT, cited_keys=_cited_keys)


def _cited_keys(element: Element) -> list[str] | None:
    if element.tag != "ref" or element.get("type") != "bibr":
        return None
    return [target.removeprefix("#") for target in element.get("target", "").split()]


def _reference(entry: Element, number: int) -> Reference:
    raw = first_text(entry, "note[@type='raw_reference']")
    work = _work(entry)
    work.title = work.title or fields.guess_title(raw)
    work.arxiv = work.arxiv or find_arxiv(raw)
    return Reference(work, [entry.get(_ID, "")], number, raw)


def _work(entry: Element) -> Paper:
    title = first_text(entry, "analytic/title")
    # With no part named, the monograph is the work. A journal never is.
    book = "" if title else first_text(entry, "monogr/title[@level='m']")
    venue = first_text(entry, "monogr/title" if title else "monogr/title[@level='j']")
    identifiers = {
        idno.get("type", "").lower(): text_of(idno) for idno in outermost(entry.iter("idno"))
    }
    links = " ".join(link.get("target", "") for link in entry.iter("ptr"))
    authors = entry.findall("analytic/author/persName") or entry.findall("monogr/author/persName")
    return Paper(
        title=title or book or None,
        year=_date_parts(entry.iter("date"))[0],
        authors=list(filter(None, map(_name, authors))),
        venue=venue or None,
        doi=find_doi(identifiers.get("doi", links)),
        arxiv=find_arxiv(identifiers.get("arxiv") or f"{identifiers.get('', '')} {links}"),
        pmid=find_pmid(identifiers.get("pmid", "")),
        type=_type(entry, is_part=bool(title)),
        volume=_scope(entry, "volume"),
        issue=_scope(entry, "issue"),
        pages=_scope(entry, "page"),
        publisher=first_text(entry, "monogr/imprint/publisher"),
    )


def _type(entry: Element, *, is_part: bool) -> str | None:
    """Infer the type of work from where it appeared. GROBID marks only journals as such."""
    whole = first_text(entry, "monogr/title")
    if journal := first_text(entry, "monogr/title[@level='j']"):
        return "preprint" if re.search(r"(?i)rxiv|^corr\b", journal) else "article"
    if is_part and (entry.find("monogr/meeting") is not None or _CONFERENCE.search(whole)):
        return "conference-paper"
    if whole and first_text(entry, "monogr/imprint/publisher"):
        return "chapter" if is_part else "book"
    return None


def _scope(entry: Element, unit: str) -> str | None:
    scope = entry.find(f"monogr//biblScope[@unit='{unit}']")
    if scope is None:
        return None
    return page_range(scope.get("from"), scope.get("to")) or text_of(scope)


def _name(person: Element) -> str:
    parts = map(text_of, [*person.iterfind("forename"), *person.iterfind("surname")])
    return " ".join(filter(None, parts)) or text_of(person)


def _date_parts(dates: Iterable[Element]) -> tuple[int | None, str, str]:
    for element in dates:
        written, month, day, *_ = [*element.get("when", "")[:10].split("-"), "", ""]
        if year := fields.find_year(written or text_of(element)):
            return year, month, day
    return None, "", ""
