"""What a harvest tells its caller."""

from msgspec import Struct

from citewalk.api.validation import some_of
from citewalk.harvest.entries import label
from citewalk.harvest.seeds import SeedFinder


class FoundEntry(Struct, frozen=True):
    entry: str
    id: str


class Entries(Struct, kw_only=True):
    """Each entry is in one list, under its key, or else its title or identifier."""

    found: list[FoundEntry] = []
    ambiguous: list[str] = []
    not_found: list[str] = []
    waiting: list[str] = []
    """Not asked for yet. Another run goes on with them."""


class HarvestReport(Entries, kw_only=True):
    snapshot: str
    papers: int
    citations: int
    requests: int
    credits: int
    budget: int
    complete: bool
    """Whether another run would have nothing to fetch."""
    notices: list[str]


def sort_entries(finder: SeedFinder) -> Entries:
    entries = Entries()
    for sought in finder.sought:
        name = label(sought.entry)
        if sought.work:
            entries.found.append(FoundEntry(name, sought.work.id))
        elif finder.is_waiting(sought):
            entries.waiting.append(name)
        else:
            (entries.ambiguous if sought.rivals else entries.not_found).append(name)
    return entries


def describe(entries: Entries, refusals: list[str]) -> list[str]:
    groups = {
        "Entries still waiting": entries.waiting,
        "Entries that fit several works on OpenAlex": entries.ambiguous,
        "Entries not found on OpenAlex": entries.not_found,
    }
    notices = [f"{what} ({len(its):,}): {some_of(its, 30)}." for what, its in groups.items() if its]
    if refusals:
        notices.append(f"Requests that OpenAlex refused: {len(refusals):,} ({refusals[0]}).")
    return notices
