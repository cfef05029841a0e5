"""Articles as rows, gathered into batches."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

from citewalk.ingest.dumps.batch_builder import BatchBuilder, Paper, context_size
from citewalk.ingest.fulltext.article import Article, Reference, Work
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
    abstract_text, body_text = _plain_text(abstract), _plain_text(body)
    own_id = _article_id(article.work, body_text or abstract_text)
    citations = _citations([*abstract, *body])
    entry_ids = [f"{own_id}#{number}" for number in range(1, len(article.references) + 1)]
    batch.add(
        Paper(
            **vars(article.work),
            id=own_id,
            date=article.published,
            keywords=list(dict.fromkeys(filter(None, article.keywords))),
            references=entry_ids,
            abstract=abstract_text,
            body=body_text,
            cited_only=False,
        )
    )
    for entry_id, reference in zip(entry_ids, article.references, strict=True):
        batch.add(Paper(**_entry_fields(reference), id=entry_id, cited_only=True))
    for index, context in citations:
        batch.add_context(own_id, entry_ids[index], context)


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


def _entry_fields(reference: Reference) -> dict[str, Any]:
    """A reference's tagged fields, completed from labels in its text such as "pp. 3-7"."""
    fields = dict(vars(reference.work))
    for name, label in _LABELLED.items():
        if not fields[name] and (found := label.search(reference.raw)):
            fields[name] = found[1]
    return fields


def _plain_text(paragraphs: Iterable[Paragraph]) -> str | None:
    return "\n\n".join(filter(None, map(without_markers, paragraphs))) or None


def _article_id(work: Work, text: str | None) -> str:
    for scheme, value in (("doi", work.doi), ("arxiv", work.arxiv), ("pmid", work.pmid)):
        if value:
            return f"{scheme}:{value}"
    if not (work.title or text):
        raise BrokenRecordError("the article has no identifier, title or text")
    # The title alone would make one paper of every "Editorial".
    content = f"{work.title or ''}\n{text or ''}"
    return f"text:{hashlib.sha256(content.encode()).hexdigest()[:20]}"
