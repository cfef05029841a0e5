"""Says why each entry was not found on OpenAlex, and what to do about it."""

from citewalk.core.validation import some_of
from citewalk.ingest.harvest.cache import Cache
from citewalk.ingest.harvest.entries import label
from citewalk.ingest.harvest.report import Status, UnmatchedEntry
from citewalk.ingest.harvest.seeds import SeedFinder, Sought
from citewalk.ingest.harvest.settings import Wording
from citewalk.ingest.harvest.works import Work

_HEADINGS: dict[Status, str] = {
    "waiting": "Entries still waiting",
    "ambiguous": "Entries that fit several works on OpenAlex",
    "not_found": "Entries not found on OpenAlex",
}
_KINDS = {"doi": "DOI", "pmid": "PMID", "arxiv": "arXiv id"}


def unmatched_entries(finder: SeedFinder, cache: Cache, wording: Wording) -> list[UnmatchedEntry]:
    def explain(sought: Sought) -> tuple[Status, str, str]:
        if finder.is_waiting(sought):
            cause = "The harvest stopped before it could be looked up."
            refused = "OpenAlex refused the search for its title."
            return "waiting", refused if sought.is_refused else cause, f"{wording.resume} to go on."
        if sought.rivals:
            works = "; ".join(map(_named, sought.rivals))
            cause = f"No work on OpenAlex is surely this one. The nearest: {works}."
            return "ambiguous", cause, "Add the DOI of the right one to the entry."
        return "not_found", *_why_not_found(sought, cache)

    return [
        UnmatchedEntry(index, label(sought.entry), *explain(sought))
        for index, sought in enumerate(finder.sought)
        if not sought.work
    ]


def _why_not_found(sought: Sought, cache: Cache) -> tuple[str, str]:
    for identifier in sought.identifiers:
        if other := cache.find(identifier):
            cause = f"Its {_spelled(identifier)} belongs to another work: {_named(other)}."
            return cause, "Correct the identifier, or the title and authors."
    unknown = " or ".join(f"the {_spelled(identifier)}" for identifier in sought.identifiers)
    if unknown and sought.query:
        return f"OpenAlex has no work with {unknown}, or with its title.", "Check both for typos."
    if unknown:
        return f"OpenAlex has no work with {unknown}.", "Check it for typos, or add the title."
    if sought.query:
        cause = "OpenAlex has no work with its title, authors and year."
        return (
            cause,
            "Check the title for typos, or add a DOI. OpenAlex lacks many books and reports.",
        )
    return "It has no identifier and no title.", "Add a DOI or a title."


def _spelled(identifier: str) -> str:
    kind, _, value = identifier.partition(":")
    return f"{_KINDS[kind]} {value}" if value else f"id {identifier}"


def _named(work: Work) -> str:
    facts = [*work.authors[:1], str(work.year or ""), work.as_entry().doi or work.id]
    return f'"{work.title[:200] or "(no title)"}" ({", ".join(filter(None, facts))})'


def notices_of(unmatched: list[UnmatchedEntry], refusals: list[str], wording: Wording) -> list[str]:
    notices = []
    if refusals:
        notices.append(
            f"Requests that OpenAlex refused: {len(refusals):,} ({refusals[0]}). {wording.diagnose}"
        )
    for status, heading in _HEADINGS.items():
        if names := [it.entry for it in unmatched if it.status == status]:
            notices.append(f"{heading} ({len(names):,}): {some_of(names, 30)}.")
    return notices
