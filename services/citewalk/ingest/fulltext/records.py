"""Turns an article into records: its paper, the papers that it cites, and its contexts."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

from msgspec import structs

from citewalk.ingest.dumps.batch_builder import BatchBuilder, Paper, context_size
from citewalk.ingest.fulltext.article import Article, Reference
from citewalk.ingest.fulltext.contexts import contexts, without_markers
from citewalk.ingest.fulltext.markers import MarkerFinder, Paragraph
from citewalk.ingest.values import BrokenRecordError

CONTEXT_CHARACTERS_PER_ARTICLE = 32_000_000

_LABELLED = {
    "volume": re.compile(r"\b[Vv]ol(?:\. ?|ume )(\d+)\b"),
    "issue": re.compile(r"\b[Vv]ol\. ?\d+, [Nn]o\. ?(\d+)\b"),
    "pages": re.compile(r"\b(?:pp\. ?|pages )(\d+ ?[-\u2013]+ ?\d+)\b"),
}


def add_article(article: Article, batch: BatchBuilder) -> None:
    """Add the article, a `cited_only` paper for each of its references, and its contexts.

    An article that is over a limit raises `BrokenRecordError`, and adds nothing.
    """
    finder = MarkerFinder(article.references)
    abstract = [finder.paragraph(passage) for passage in article.abstract]
    body = [finder.paragraph(passage) for passage in article.body]
    paper = article.work
    paper.abstract, paper.body = _plain_text(abstract), _plain_text(body)
    paper.id = _article_id(paper)
    citations = _citations([*abstract, *body])
    entries = [
        _cited_paper(reference, f"{paper.id}#{number}")
        for number, reference in enumerate(article.references, 1)
    ]
    paper.keywords = list(dict.fromkeys(filter(None, paper.keywords or ())))
    paper.references = [entry.id for entry in entries]
    for record in (paper, *entries):
        record.cited_only = record is not paper
        record.authors = record.authors or ()
        batch.add(record)
    for index, context in citations:
        batch.add_context(paper.id, entries[index].id, context)


def _citations(paragraphs: Iterable[Paragraph]) -> list[tuple[int, dict[str, Any]]]:
    """For each citation in the text, its index in the reference list and its context."""
    found, size = [], 0
    for paragraph in paragraphs:
        for marker, context in contexts(paragraph):
            found += [(index, context) for index in marker.cited]
            size += context_size(context) * len(marker.cited)
            if size > CONTEXT_CHARACTERS_PER_ARTICLE:
                most = f"{CONTEXT_CHARACTERS_PER_ARTICLE:,}"
                raise BrokenRecordError(f"the article's contexts have over {most} characters")
    return found


def _cited_paper(reference: Reference, identifier: str) -> Paper:
    """A reference's tagged fields, completed from labels in its text such as "pp. 3-7"."""
    labelled = {
        name: found[1]
        for name, label in _LABELLED.items()
        if not getattr(reference.work, name) and (found := label.search(reference.raw))
    }
    return structs.replace(reference.work, id=identifier, **labelled)


def _plain_text(paragraphs: Iterable[Paragraph]) -> str | None:
    return "\n\n".join(filter(None, map(without_markers, paragraphs))) or None


def _article_id(work: Paper) -> str:
    text = work.body or work.abstract
    for scheme, value in (("doi", work.doi), ("arxiv", work.arxiv), ("pmid", work.pmid)):
        if value:
            return f"{scheme}:{value}"
    if not (work.title or text):
        raise BrokenRecordError("the article has no identifier, title or text")
    # The title alone would make one paper of every "Editorial".
    content = f"{work.title or ''}\n{text or ''}"
    return f"text:{hashlib.sha256(content.encode()).hexdigest()[:20]}"
