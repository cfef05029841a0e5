"""What the reader of any format finds in one article."""

from collections.abc import Sequence
from dataclasses import dataclass

from citewalk.ingest.dumps.batch_builder import Paper


@dataclass(frozen=True)
class Reference:
    work: Paper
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
    work: Paper
    abstract: Sequence[Passage]
    body: Sequence[Passage]
    references: Sequence[Reference]
