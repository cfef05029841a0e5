"""Turns the papers that a user names into the entries that a project keeps."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from citewalk.core import limits
from citewalk.core.entry import Bibliography, Entry
from citewalk.core.errors import InvalidInputError, NotFoundError
from citewalk.core.validation import check_identifiers, some_of
from citewalk.fronts.python.recommender import Recommender
from citewalk.fronts.python.seeds import (
    Seed,
    each_seed,
    seeds_and_bibliographies,
    unwanted_papers,
)
from citewalk.operations.messages.catalog import Match
from citewalk.operations.messages.recommend import Paper
from citewalk.project.decisions import OPENALEX_ID, has_lasting_identifier
from citewalk.project.matches import Matched

ProjectPaper = Seed | Paper | Entry
"""Anything that can be a seed, a paper from a result, or an entry."""
_ENTRIES_A_CALL = 2_000


class Named(NamedTuple):
    """A paper as the user gave it."""

    entry: Entry
    source: str = ""
    typed: str = ""
    """What was typed, unless it came from a file or a result."""


def read_papers(
    papers: Sequence[ProjectPaper], *, rejected: bool, notify: Callable[[str], None]
) -> list[Named]:
    """Of a screening table, the rows that it keeps are read, or else those that it rejects."""
    named = [Named(it.as_entry()) for it in papers if isinstance(it, Paper)]
    named += [Named(it) for it in papers if isinstance(it, Entry)]
    if not (seeds := [it for it in papers if not isinstance(it, Paper | Entry)]):
        return named
    from citewalk.documents.bibliography.problems import problem_notices
    from citewalk.documents.bibliography.seeds import entry_for

    if rejected:
        fields = unwanted_papers(unlike=each_seed(seeds))
        texts, files = fields["unlike"], fields.get("unlike_bibliographies", [])
    else:
        texts, files = seeds_and_bibliographies(seeds)
    check_identifiers("papers", texts, limits.SEEDS)
    files = list(map(_with_entries, files))
    for message in problem_notices(files):
        notify(message)
    named += [Named(entry, Path(it.name).name) for it in files for entry in it.entries]
    return named + [Named(entry_for(it), typed=it) for it in texts if it.strip()]


def _with_entries(file: Bibliography) -> Bibliography:
    if not file.content:
        return file
    from citewalk.documents.bibliography.readers import parse_bibliography

    return parse_bibliography(file.content, file.name or "The file")


def resolve_entries(recommender: Recommender | None, entries: Sequence[Entry]) -> list[Match]:
    if recommender is None:
        return [Match(status="not_found")] * len(entries)
    starts = range(0, len(entries), _ENTRIES_A_CALL)
    parts = (Bibliography(entries=list(entries[at : at + _ENTRIES_A_CALL])) for at in starts)
    return [match for part in parts for match in recommender.resolve(part).entries]


def match_kept(recommender: Recommender | None, entries: list[Entry]) -> list[Matched]:
    """Match a project's entries. Another corpus may have given one's id to a different paper."""
    entries = list(map(_within_limits, entries))
    matches = resolve_entries(recommender, entries)
    doubted = [at for at, it in enumerate(entries) if _doubts_id(it, matches[at])]
    again = resolve_entries(recommender, [replace(entries[at], id="") for at in doubted])
    for at, match in zip(doubted, again, strict=True):
        matches[at] = match
    return list(map(as_matched, matches))


def _doubts_id(entry: Entry, match: Match) -> bool:
    if not entry.id or OPENALEX_ID.fullmatch(entry.id):
        return False
    if not match.paper:
        return match.status == "ambiguous"
    found = _within_limits(match.paper.as_entry())
    pairs = ((getattr(entry, it), getattr(found, it)) for it in ("title", "doi", "year", "authors"))
    return match.how == "id" and any(own and own != other for own, other in pairs)


def as_matched(match: Match) -> Matched:
    return Matched(match.id, match.work or match.id)


def entry_to_keep(given: Named, match: Match, *, takes_titles: bool) -> Entry:
    """The corpus's record, with any identifier that only the user gave, or else the user's own.

    What was typed must name one paper. `takes_titles` lets it be a title that the corpus lacks.
    """
    entry = replace(given.entry, line=None)
    if given.typed:
        # A bare word or number was only tried as an id or a PMID.
        pmid = "" if given.typed.strip().isdecimal() and match.how != "PMID" else entry.pmid
        is_openalex = OPENALEX_ID.fullmatch(entry.id)
        entry = replace(entry, key="", id=entry.id if is_openalex else "", pmid=pmid)
    if match.paper:
        found = match.paper.as_entry()
        own = {
            name: getattr(found, name) or getattr(entry, name) for name in ("doi", "arxiv", "pmid")
        }
        return _within_limits(replace(found, key=entry.key, **own))
    if given.typed and match.candidates:
        choices = "; ".join(f"{it.id} ({it.title[:80]}, {it.year})" for it in match.candidates)
        raise InvalidInputError(
            f"{some_of([given.typed])} is ambiguous, so nothing was recorded. "
            f"Give the id of the one that you mean: {choices}."
        )
    is_described = bool(entry.title or entry.text) and (takes_titles or not given.typed)
    if not (is_described or has_lasting_identifier(entry)):
        raise NotFoundError(
            f"{some_of([given.typed or entry.key or entry.id])} is not in the corpus, so nothing "
            "was recorded. To keep it all the same, give its DOI, arXiv id or pmid:NUMBER."
        )
    return entry


def _within_limits(entry: Entry) -> Entry:
    """A stored paper may be longer than an entry that can be sent to be matched."""
    most = limits.FIELD_CHARACTERS
    authors = [it[:most] for it in entry.authors[: limits.ENTRY_AUTHORS]]
    return replace(entry, title=entry.title[:most], venue=entry.venue[:most], authors=authors)


def name_of(entry: Entry) -> str:
    return entry.title or entry.text or entry.doi or entry.arxiv or entry.pmid or entry.id
