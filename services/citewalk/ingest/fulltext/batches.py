"""Articles as rows, gathered into batches."""

import hashlib
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pyarrow as pa

from citewalk.ingest.build.records import CONTEXT_SCHEMA, Batch, Skipped
from citewalk.ingest.build.tally import Tally
from citewalk.ingest.details import WRITTEN_SCHEMA, with_checked_details
from citewalk.ingest.fulltext.article import Article, Reference, UnreadableError, Work
from citewalk.ingest.fulltext.contexts import contexts, without_markers
from citewalk.ingest.fulltext.markers import MarkerFinder, Paragraph

BATCH_ROWS = 20_000
BATCH_CHARACTERS = 16 << 20
CONTEXT_CHARACTERS_AN_ARTICLE = 32_000_000
_CHARACTERS_A_MARKER = 32

_LABELLED = {
    "volume": re.compile(r"\b[Vv]ol(?:\. ?|ume )(\d+)\b"),
    "issue": re.compile(r"\b[Vv]ol\. ?\d+, [Nn]o\. ?(\d+)\b"),
    "pages": re.compile(r"\b(?:pp\. ?|pages )(\d+ ?[-\u2013]+ ?\d+)\b"),
}
_FILE = pa.field("file", pa.string())
_Row = dict[str, Any]


@dataclass(frozen=True)
class Found:
    """What a file holds at one line."""

    path: Path
    line: int
    content: Article | UnreadableError


def attempt(path: Path, line: int, read: Callable[..., Article], source: object) -> Found:
    try:
        return Found(path, line, read(source))
    except UnreadableError as error:
        return Found(path, line, error)


def batches(findings: Iterable[Found]) -> Iterator[Batch]:
    """A batch may span files, so each row names its own. An article's rows share its line."""
    remaining = iter(findings)
    while batch := _next_batch(remaining):
        yield with_checked_details(batch)


def _next_batch(findings: Iterator[Found]) -> Batch | None:
    papers: list[_Row] = []
    citing: list[_Row] = []
    broken, tally, characters, file = Skipped(), Tally(), 0, None
    for found in findings:
        # A file's name need not be valid Unicode.
        file = str(found.path).encode(errors="replace").decode()
        try:
            if isinstance(found.content, UnreadableError):
                raise found.content
            new_papers, new_citing = _rows(found.content, {"file": file, "line": found.line})
        except UnreadableError as error:
            line = found.line + error.line - 1
            broken.add(1, [f"{file} line {line}: {error}"])
            tally.reject(file, line, str(error))
            continue
        tally.accepted[file] += 1
        tally.with_papers.add(file)
        papers += new_papers
        citing += new_citing
        characters += sum(len(new_papers[0][field] or "") for field in ("abstract", "body"))
        characters += sum(len(row["title"] or "") for row in new_papers)
        characters += sum(map(_size, new_citing))
        if len(papers) + len(citing) >= BATCH_ROWS or characters >= BATCH_CHARACTERS:
            break
    if file is None:
        return None
    return Batch(
        file,
        pa.Table.from_pylist(papers, WRITTEN_SCHEMA.append(_FILE)),
        broken,
        pa.Table.from_pylist(citing, CONTEXT_SCHEMA.append(_FILE)),
        tally=tally,
    )


def _rows(article: Article, place: _Row) -> tuple[list[_Row], list[_Row]]:
    finder = MarkerFinder(article.references)
    abstract = [finder.paragraph(passage) for passage in article.abstract]
    body = [finder.paragraph(passage) for passage in article.body]
    texts = {"abstract": _plain(abstract), "body": _plain(body)}
    own_id = _article_id(article.work, texts["body"] or texts["abstract"])
    entry_ids = [f"{own_id}#{number}" for number in range(1, len(article.references) + 1)]
    own = {
        "id": own_id,
        "date": article.published,
        "keywords": list(dict.fromkeys(filter(None, article.keywords))),
        "references": entry_ids,
        "cited_only": False,
    }
    papers = [place | vars(article.work) | texts | own]
    for entry_id, reference in zip(entry_ids, article.references, strict=True):
        papers.append(place | _entry(reference) | {"id": entry_id, "cited_only": True})
    citing: list[_Row] = []
    room = CONTEXT_CHARACTERS_AN_ARTICLE
    for paragraph in [*abstract, *body]:
        for marker, context in contexts(paragraph):
            shared = place | context | {"citing": own_id}
            citing += (shared | {"cited": entry_ids[index]} for index in marker.cited)
            if (room := room - _size(context) * len(marker.cited)) < 0:
                most = f"{CONTEXT_CHARACTERS_AN_ARTICLE:,}"
                raise UnreadableError(f"the article's contexts have over {most} characters")
    return papers, citing


def _entry(reference: Reference) -> _Row:
    """What the file does not tag is taken from the text, if that labels it as in "pp. 3-7"."""
    row = dict(vars(reference.work))
    for name, label in _LABELLED.items():
        if not row[name] and (found := label.search(reference.raw)):
            row[name] = found[1]
    return row


def _size(context: _Row) -> int:
    return len(context["text"]) + _CHARACTERS_A_MARKER * len(context["markers"])


def _plain(paragraphs: Iterable[Paragraph]) -> str | None:
    return "\n\n".join(filter(None, map(without_markers, paragraphs))) or None


def _article_id(work: Work, text: str | None) -> str:
    for scheme, value in (("doi", work.doi), ("arxiv", work.arxiv), ("pmid", work.pmid)):
        if value:
            return f"{scheme}:{value}"
    if not (work.title or text):
        raise UnreadableError("the article has no identifier, title or text")
    # The title alone would make one paper of every "Editorial".
    content = f"{work.title or ''}\n{text or ''}"
    return f"text:{hashlib.sha256(content.encode()).hexdigest()[:20]}"
