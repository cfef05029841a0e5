"""What every bibliography format is read into. Field names match recommender.proto."""

from msgspec import Struct, field


class Entry(Struct, frozen=True, kw_only=True):
    """A work as a researcher's file describes it, in plain Unicode. Any field may be empty."""

    key: str = ""
    line: int | None = None
    id: str = ""
    """What may be its id in a corpus."""
    title: str = ""
    authors: list[str] = field(default_factory=list)
    """Each as "Given Family" or "Family, Given"."""
    year: int | None = None
    venue: str = ""
    doi: str = ""
    """In lower case, without a URL."""
    arxiv: str = ""
    """Without a version or a prefix."""
    pmid: str = ""
    text: str = ""
    """A whole formatted reference, where its fields could not be told apart for certain."""
    retracted: bool = False
    type: str = ""
    """One of `text.work_types.WorkType`."""
    volume: str = ""
    issue: str = ""
    pages: str = ""
    publisher: str = ""


class Bibliography(Struct, frozen=True, kw_only=True):
    """A file's entries in its order, or else its content, still to be read."""

    name: str = ""
    entries: list[Entry] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    """What could not be read, each with its line."""
    content: bytes = b""
