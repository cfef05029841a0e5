"""What a harvest tells its caller."""

from typing import Literal

from msgspec import Struct

from citewalk.core.errors import NotFoundError

Status = Literal["waiting", "ambiguous", "not_found"]


class FoundEntry(Struct, frozen=True):
    entry: str
    id: str


class UnmatchedEntry(Struct, frozen=True):
    index: int
    """Among the entries that were given."""
    entry: str
    status: Status
    cause: str
    remedy: str


class NothingFoundError(NotFoundError):
    """OpenAlex has none of the entries, so there is no corpus and no report."""

    def __init__(self, message: str, unmatched: list[UnmatchedEntry]) -> None:
        super().__init__(message)
        self.unmatched = unmatched


class HarvestReport(Struct, kw_only=True):
    """What a harvest found, built and spent.

    Each entry is in one of the first four lists, by its key, or else its title or identifier.
    """

    found: list[FoundEntry]
    ambiguous: list[str]
    not_found: list[str]
    waiting: list[str]
    """Not asked for yet. Another run goes on with them."""
    unmatched: list[UnmatchedEntry]
    """The entries of the last three lists, each with why."""
    corpus: str
    """The folder to open."""
    snapshot: str
    papers: int
    citations: int
    requests: int
    credits: int
    budget: int
    complete: bool
    """Whether another run would have nothing to fetch."""
    stopped: str
    """Why it is not complete, and what to do. It is also the first of the notices."""
    notices: list[str]
    about_seeds: list[str] = []
    """The ids of the works that best fit the text about the work, and were harvested around."""
    sentences: int = 0
    """The citing sentences in the corpus."""
