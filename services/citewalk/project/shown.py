"""The papers that a project's history says were shown, and the rounds of citation chasing."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import TypeVar

import msgspec
from msgspec import Struct, field

from citewalk.core.entry import Entry
from citewalk.project.decisions import Decision
from citewalk.project.history import Event

CHASING = "citation searching"
"""The source of the papers that a round found, in PRISMA's words."""
NEW = "what is new"

Data = TypeVar("Data")


class ShownPaper(Struct, frozen=True, kw_only=True, omit_defaults=True):
    name: str
    """Its most lasting identifier."""
    title: str = ""
    cites: list[str] = field(default_factory=list)
    cited_by: list[str] = field(default_factory=list)
    """Like `cites`, the names of the seeds that led to it."""


class Round(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """The data of a `links` event."""

    round: int
    direction: str
    online: bool
    snapshot: str
    seeds: list[str]
    chased: dict[str, list[str]]
    """By direction, the seeds from which nothing more is to be had."""
    linked: int
    already_seen: int
    papers: list[ShownPaper]
    complete: bool
    k: int | None = None
    min_year: int | None = None
    max_year: int | None = None


class _Listed(Struct):
    papers: list[str | ShownPaper] = field(default_factory=list)


def names_of(paper: Entry) -> list[str]:
    """Its identifiers as a corpus finds them, the most lasting first."""
    arxiv, pmid = paper.arxiv and f"arxiv:{paper.arxiv}", paper.pmid and f"pmid:{paper.pmid}"
    return [it for it in (paper.doi, arxiv, pmid, paper.id) if it] or [paper.title or paper.text]


def data_of(events: Iterable[Event], kind: str, shape: type[Data]) -> Iterator[Data]:
    """The data of each event of this kind, but for any that was edited out of shape."""
    for event in events:
        if event.kind == kind:
            try:
                yield msgspec.convert(event.data, shape)
            except msgspec.ValidationError:
                continue


def shown_names(events: Sequence[Event]) -> list[str]:
    """Every paper that a search, a round or a list of new papers had."""
    kinds = ("search", "links", "new")
    listed = (it for kind in kinds for data in data_of(events, kind, _Listed) for it in data.papers)
    return list(dict.fromkeys(it if isinstance(it, str) else it.name for it in listed))


def sources(events: Sequence[Event]) -> dict[str, str]:
    """By a paper's name, whether citation chasing or a list of new papers brought it."""
    return {
        it.name: source
        for kind, source in (("new", NEW), ("links", CHASING))
        for data in data_of(events, kind, _Listed)
        for it in data.papers
        if isinstance(it, ShownPaper)
    }


def source_of(paper: Entry, brought: Mapping[str, str], given: str) -> str:
    """Its source in `sources`, if any. That outranks "screening", but no other that is given."""
    found = (brought[name] for name in names_of(paper) if name in brought)
    return next(found, "") if given in ("", "screening") else ""


def waiting_names(events: Sequence[Event], decisions: Iterable[Decision]) -> list[str]:
    """The papers of all rounds whose names no decision has. Only a corpus can tell more."""
    names = [name for name, source in sources(events).items() if source == CHASING]
    if not names:
        return []
    decided = {name for it in decisions for name in (it.id, *names_of(it.paper))}
    return [name for name in names if name not in decided]
