"""Reads the articles in an XML file. Each is parsed alone, so a malformed one spoils no other.

lxml's `iterparse` stops at a missing end tag, or with `recover` puts the next article inside.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import IO

from citewalk.core.errors import InvalidInputError
from citewalk.ingest.dumps.batch_builder import BatchBuilder
from citewalk.ingest.files import opened
from citewalk.ingest.fulltext import jats, markup, tei
from citewalk.ingest.fulltext.records import add_article
from citewalk.ingest.values import BrokenRecordError

DOCUMENT_BYTES = 32 << 20
HEAD_BYTES = 64 << 10

_ARTICLE_SET = "pmc-articleset"
_READERS = {"article": jats.read_article, "TEI": tei.read_article}
_ARTICLE_START = re.compile(rb"<!--.*?(?:-->|\Z)|<!\[CDATA\[.*?(?:]]>|\Z)|(<article[\s>])", re.S)
_SET_START = re.compile(rf"<{_ARTICLE_SET}[^>]*(?<!/)>".encode())
_SET_END = f"</{_ARTICLE_SET}>".encode()


def read_xml(
    path: Path, batch: BatchBuilder, progress: Callable[[float | None], None]
) -> Iterator[None]:
    return batch.read_records(_elements(path, progress), _add)


def _add(element: markup.Element, batch: BatchBuilder) -> None:
    if not (read := _READERS.get(str(element.tag))):
        raise BrokenRecordError(f"<{element.tag!s}> is not an article")
    add_article(read(element), batch)


def _elements(
    path: Path, progress: Callable[[float | None], None]
) -> Iterator[tuple[int, markup.Element | BrokenRecordError]]:
    """Each article's element with its line, or else the reason why it cannot be parsed."""
    line = 1
    try:
        with opened(path) as (content, share_read):
            head = content.read(HEAD_BYTES)
            # Blank lines before the declaration are a common slip, and mean nothing.
            start = head.lstrip()
            line += head.count(b"\n", 0, len(head) - len(start))
            root = markup.root_name(start)
            if root not in (None, _ARTICLE_SET, *_READERS):
                raise BrokenRecordError(
                    f"the root element is <{root}>, not JATS's <article> or <{_ARTICLE_SET}>, "
                    "or GROBID's <TEI>"
                )
            if root == _ARTICLE_SET:
                documents = _one_article_sets(start, content)
            else:
                documents = iter([(_bounded(start + content.read(DOCUMENT_BYTES + 1)), 0)])
            for document, prolog_lines in documents:
                try:
                    tree = markup.parse(document)
                except markup.MalformedXmlError as error:
                    yield line - prolog_lines + error.line - 1, error
                else:
                    yield from ((line, it) for it in (tree if tree.tag == _ARTICLE_SET else [tree]))
                line += document.count(b"\n") - prolog_lines
                progress(share_read())
    except (BrokenRecordError, InvalidInputError) as error:
        yield line, BrokenRecordError(str(error))


def _one_article_sets(start: bytes, content: IO[bytes]) -> Iterator[tuple[bytes, int]]:
    """Split a set into documents of one article, each with the line count of the copied prolog."""
    pieces = _cut_before_articles(start, content)
    first = next(pieces)
    if not (opening := _SET_START.search(first)):
        # The set is empty, or in an encoding that cannot be cut as ASCII.
        yield first, 0
        return
    prolog = first[: opening.end()]
    yield first + (b"" if _SET_END in first else _SET_END), 0
    for piece in pieces:
        yield prolog + piece + (b"" if _SET_END in piece else _SET_END), prolog.count(b"\n")


def _cut_before_articles(buffer: bytes, content: IO[bytes]) -> Iterator[bytes]:
    while True:
        start = 0
        for found in _ARTICLE_START.finditer(buffer, 1):
            if found[1]:
                yield _bounded(buffer[start : found.start()])
                start = found.start()
        buffer = _bounded(buffer[start:])
        # Doubling keeps the repeated scans of a long article linear.
        if not (more := content.read(max(HEAD_BYTES, len(buffer)))):
            yield buffer
            return
        buffer += more


def _bounded(document: bytes) -> bytes:
    if len(document) > DOCUMENT_BYTES:
        raise BrokenRecordError(
            f"the article is larger than {DOCUMENT_BYTES >> 20} MiB, "
            "so the file was not read from here on"
        )
    return document
