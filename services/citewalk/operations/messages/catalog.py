"""Finding papers in a corpus. Field names match proto/citewalk/v1/recommender.proto."""

from typing import Literal

from msgspec import Struct, field

from citewalk.core import limits
from citewalk.core.entry import Bibliography, Entry
from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import (
    check_bibliographies,
    check_identifiers,
    check_range,
    check_text,
    unknown_name,
)
from citewalk.operations.messages.recommend import Paper, check_years

DEFAULT_SEARCH_K = 10
EXPORT_FORMATS = ("bibtex", "ris", "csl-json", "csv")


class ResolveRequest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    bibliographies: list[Bibliography] = field(default_factory=list)

    def __post_init__(self) -> None:
        if not self.bibliographies:
            raise InvalidInputError("Give at least one bibliography.")
        check_bibliographies(self.bibliographies)


class Match(Struct, frozen=True, kw_only=True):
    """What became of one entry."""

    key: str = ""
    title: str = ""
    """As the entry has it."""
    id: str | None = None
    status: Literal["matched", "ambiguous", "not_found"]
    how: str = ""
    line: int | None = None
    retracted: bool = False
    """By the entry's word or the corpus's."""
    paper: Paper | None = None
    candidates: list[Paper] = field(default_factory=list)
    entry: Entry | None = None
    """As it was read, unless it was matched."""
    work: str = ""
    """The id that all versions of the matched paper share."""


class Resolution(Struct, frozen=True, kw_only=True):
    snapshot: str
    entries: list[Match] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)


class SearchRequest(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    query: str = ""
    k: int = DEFAULT_SEARCH_K
    min_year: int | None = None
    max_year: int | None = None

    def __post_init__(self) -> None:
        if not check_text(self.query).strip():
            raise InvalidInputError("Give some words of a title or of its authors' names.")
        check_range("A query's length in characters", len(self.query), 1, limits.FIELD_CHARACTERS)
        check_range("k", self.k, 1, limits.RESULTS)
        check_years(self.min_year, self.max_year)


class SearchResult(Struct, frozen=True, kw_only=True):
    snapshot: str
    papers: list[Paper] = field(default_factory=list)


# Defaults are left out, so that a worker which predates a field takes requests that do not use it.
class ExportRequest(
    Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, omit_defaults=True
):
    papers: list[str] = field(default_factory=list)
    format: str = "bibtex"
    abstracts: bool = False
    bibliographies: list[Bibliography] = field(default_factory=list)
    """The user's own. A paper that is in one keeps its key, and no other gets one of its keys."""

    def __post_init__(self) -> None:
        check_bibliographies(self.bibliographies)
        check_identifiers("papers", self.papers, limits.ENTRIES)
        if self.format not in EXPORT_FORMATS:
            raise unknown_name("format", self.format, EXPORT_FORMATS)


class Export(Struct, frozen=True, kw_only=True):
    text: str = ""
    keys: list[str] = field(default_factory=list)
    """Each paper's citation key, in the order asked."""


class Overview(Struct, frozen=True, kw_only=True):
    """What a corpus holds, and example seeds and text that are sure to work on it."""

    snapshot: str
    papers: int
    has_contexts: bool
    seeds: list[str]
    text: str
    has_vectors: bool = False
