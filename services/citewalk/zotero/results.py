"""What sending papers to Zotero did."""

from typing import Literal

from msgspec import Struct

Outcome = Literal["created", "added", "present", "failed"]


class SentPaper(Struct, kw_only=True):
    title: str
    outcome: Outcome
    """A new item, an item of the library added to the collection, one already in it, or none."""
    key: str = ""
    """The item's, if it has one yet."""
    notes: int = 0
    """How many were added."""
    error: str = ""
    """Why the paper, or its note, was not saved."""
    similar: list[str] = []
    """The keys of items that resemble a new one, but not enough to be taken for it."""


class SendReport(Struct, frozen=True, kw_only=True):
    """After a dry run, it says what would be done."""

    collection: str
    collection_created: bool
    dry_run: bool
    papers: list[SentPaper]
    """One for each work."""
