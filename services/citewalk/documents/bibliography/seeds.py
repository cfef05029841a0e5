"""Parses a seed as a person types it: an id, a DOI, an arXiv id, a PMID or a title."""

import re

from citewalk.core.entry import Entry
from citewalk.text.fields import find_arxiv, find_doi, find_pmid, find_year, guess_title

_LABELLED = re.compile(r"(?:doi|arxiv|pmid):?\s+\S+", re.IGNORECASE)


def entry_for(text: str) -> Entry:
    text = " ".join(text.split())
    is_prose = " " in text and not _LABELLED.fullmatch(text)
    return Entry(
        key="" if is_prose else text,
        id="" if is_prose else text,
        doi=find_doi(text) or "",
        arxiv=find_arxiv(text) or "",
        pmid=find_pmid(text) or "",
        title=(guess_title(text) or "") if is_prose else "",
        year=find_year(text) if is_prose and guess_title(text) != text else None,
        text=text if is_prose else "",
    )
