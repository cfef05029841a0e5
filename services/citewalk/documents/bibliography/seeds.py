"""Parses a seed as a person types it: an identifier, a title or a formatted reference."""

import re

from msgspec.structs import replace

from citewalk.core.entry import Entry
from citewalk.documents.bibliography.readers.references import entry_from_line
from citewalk.text.identifiers import find_arxiv, find_doi, find_pmid

_LABELLED = re.compile(r"(?:doi|arxiv|pmid):?\s+\S+", re.IGNORECASE)


def entry_for(text: str) -> Entry:
    text = " ".join(text.split())
    if " " in text and not _LABELLED.fullmatch(text):
        return replace(entry_from_line(1, text), line=None)
    return Entry(
        key=text,
        id=text,
        doi=find_doi(text) or "",
        arxiv=find_arxiv(text) or "",
        pmid=find_pmid(text) or "",
    )
