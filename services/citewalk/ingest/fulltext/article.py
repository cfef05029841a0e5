"""What the reader of any format finds in one article."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date


@dataclass(frozen=True, kw_only=True)
class Work:
    title: str | None = None
    year: int | None = None
    authors: Sequence[str] = ()
    venue: str | None = None
    doi: str | None = None
    arxiv: str | None = None
    pmid: str | None = None
    type: str | None = None
    volume: str | None = None
    issue: str | None = None
    pages: str | None = None
    publisher: str | None = None
    open_access_url: str | None = None


@dataclass(frozen=True)
class Reference:
    work: Work
    keys: Sequence[str]
    """What the citations in the text call it."""
    number: int
    """Its place in the list, from 1. The works of a compound entry share one."""
    raw: str = ""


@dataclass(frozen=True)
class Citation:
    """A marker as the file tags it. It has no keys if the file does not say what it cites."""

    text: str
    keys: Sequence[str]


Passage = list[str | Citation]
"""A paragraph, heading or caption."""


@dataclass(frozen=True, kw_only=True)
class Article:
    work: Work
    published: date | None
    keywords: Sequence[str]
    abstract: Sequence[Passage]
    body: Sequence[Passage]
    references: Sequence[Reference]
