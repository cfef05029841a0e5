"""Reads plain lists of identifiers, titles or formatted references, one a line."""

import re
from collections.abc import Iterator

from citewalk.documents.bibliography.readers.records import Record, split_records
from citewalk.documents.bibliography.readers.references import entry_from_line

MARKER = re.compile(
    r"(?:[-*+\u2022\u2013\u25e6]\s++(?:\[[ xX]\] )?|\u2022|\[(\d{1,5})\]\s*+|\(?(\d{1,5})[.)]\s++"
    r"|(\d{1,4})\t)"
)

_LINE = re.compile(r"^[^\S\n]*+\S", re.MULTILINE)
_COMMENT = re.compile(r"#++(?:\s|$)|%|(?:references|bibliography):?$|\W*+$", re.IGNORECASE)
_SEPARATOR = re.compile(r"[,;]?\s++|[,;](?=10\.\d{4,9}/|https?:)")
_IDENTIFIER = re.compile(
    r"(?:https?://(?:dx\.)?doi\.org/|doi:)?10\.\d{4,9}/\S++"
    r"|(?:arxiv:)?(?:\d{4}\.\d{4,5}|[a-z-]{4,8}/\d{7})(?:v\d++)?|(?:pmid:)?\d{5,9}",
    re.IGNORECASE,
)


def read(text: str) -> Iterator[Record]:
    for line, source in split_records(text, _LINE):
        source = source.strip()
        if _COMMENT.match(source):
            continue
        marker = MARKER.match(source)
        number = marker[marker.lastindex] if marker and marker.lastindex else ""
        for item in _items(source[marker.end() :] if marker else source):
            yield entry_from_line(line, item, key=number)


def _items(line: str) -> list[str]:
    """The line's identifiers if it is a row of them, or else the whole line."""
    words = _SEPARATOR.split(line.rstrip(",;")) if re.search(r"\s|/", line) else line.split(",")
    if len(words) > 1 and all(map(_IDENTIFIER.fullmatch, words)):
        return words
    return [line[1:-1].replace('""', '"') if re.fullmatch(r'"(?:[^"]|"")++"', line) else line]
