"""Choosing the next page of the literature around the seeds, and fetching it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from typing import Literal

from msgspec.structs import replace

from citewalk.ingest.harvest.cache import Cache
from citewalk.ingest.harvest.client import FILTER_VALUES, FIRST_CURSOR, Client
from citewalk.ingest.harvest.listings import (
    Kind,
    Listing,
    author_listings,
    citer_listings,
    topic_listings,
)
from citewalk.ingest.harvest.ranking import SEED_VOTE, Ranking
from citewalk.ingest.harvest.refusals import RejectedError, TooWideError
from citewalk.ingest.harvest.works import Work

Turn = Kind | Literal["references"]

_LISTINGS: dict[Kind, Callable[[Sequence[Work]], Iterable[Listing]]] = {
    "citers": citer_listings,
    "authors": author_listings,
    "topics": topic_listings,
}
# Kinds take turns, so that a harvest that is cut short has some of each.
TURNS: tuple[Turn, ...] = (
    *("references", "citers", "citers") * 2,
    "authors",
    *("references", "citers", "citers") * 2,
    "topics",
    *("references", "citers", "citers") * 2,
)
MOST_PAGES: dict[Kind, int] = {"citers": 30, "authors": 5, "topics": 2}
"""Of one list, at the default budget."""
MOST_MERGE_CHECKS = 100
"""In a harvest. Each is free, but takes a request."""


class Frontier:
    """Fetches the literature around the seeds, the most promising page first."""

    def __init__(self, client: Client, cache: Cache, depth: float) -> None:
        self._client, self._cache, self._depth = client, cache, depth
        self._listings = cache.notes("listing", Listing)
        self._seeds: Mapping[str, Work] = {}
        self._ranking = Ranking(cache, self._seeds)
        self._merge_checks = MOST_MERGE_CHECKS
        self._refused: set[str] = set()
        self._refused_kinds: set[Turn] = set()
        self._missed = cache.notes("missed", int)
        self.refusals: list[str] = []

    @property
    def pages_missed(self) -> int:
        """The turns of the kinds that OpenAlex refuses. A later run makes up for them first."""
        return sum(self._missed.known[kind] for kind in self._refused_kinds)

    def fetch_page(self, seeds: Mapping[str, Work], turn: int) -> bool:
        """Fetch one page of the kind whose turn it is, or of the next that has one.

        False if nothing is left to fetch.
        """
        if seeds.keys() != self._seeds.keys():
            self._seeds, self._ranking = seeds, Ranking(self._cache, seeds)
        first, missed = turn % len(TURNS), self._missed.known
        behind = [it for it in TURNS if missed.get(it) and it not in self._refused_kinds]
        for kind in dict.fromkeys([*behind, *TURNS[first:], *TURNS[:first]]):
            fetched = self._fetch_references() if kind == "references" else self._fetch_listed(kind)
            if kind not in self._refused_kinds:
                self._missed.set(kind, max(missed.get(kind, 0) - 1, 0) * fetched)
            elif not fetched and kind == TURNS[first]:
                self._missed.set(kind, missed[kind] + 1)
            if fetched:
                return True
        return False

    def _fetch_references(self) -> bool:
        if "references" in self._refused:
            return False
        if not (wanted := self._ranking.most_wanted(FILTER_VALUES)):
            return False
        try:
            works = self._cache.add(self._client.works("openalex", list(wanted)))
        except RejectedError as error:
            self._give_up("references", "references", error)
            return False
        missing = [name for name in wanted if name not in self._cache.works]
        for name in missing:
            self._cache.dead_references.set(name, True)
        # Each was deleted, or merged and came as its survivor. Only asking singly tells which.
        survivors = {work.id for work in works} - wanted.keys()
        for name in missing:
            if (survivors or wanted[name] >= SEED_VOTE) and self._merge_checks:
                self._merge_checks -= 1
                with suppress(RejectedError):
                    if record := self._client.work(name):
                        [survivor] = self._cache.add([record])
                        self._cache.note_lookup(name, survivor)
                        survivors.discard(survivor.id)
        return True

    def _fetch_listed(self, kind: Kind) -> bool:
        unfinished = [
            listing
            for listing in self._listings_of(kind)
            if listing.cursor
            and listing.pages < MOST_PAGES[kind] * self._depth
            and listing.key not in self._refused
        ]
        if not unfinished:
            return False
        # Each list gets a page. After that, the one whose last page was best gets the next.
        listing = max(unfinished, key=lambda it: (it.pages == 0, it.worth, -it.pages))
        try:
            self._read_next_page(listing)
        except TooWideError as error:
            for filters in error.halves:
                half = replace(listing, filters=filters, cursor=FIRST_CURSOR, pages=0)
                self._listings.set(half.key, self._listings.known.get(half.key, half))
            listing.cursor = None
        except RejectedError as error:
            if listing.cursor == FIRST_CURSOR:
                self._give_up(kind, listing.key, error)
                return self._fetch_listed(kind)
            # The cursor may have gone stale, and the page's number does as well.
            listing.cursor = FIRST_CURSOR
        self._listings.set(listing.key, listing)
        return True

    def _read_next_page(self, listing: Listing) -> None:
        page = self._client.page(
            listing.filters,
            sort=listing.sort,
            number=listing.pages + 1,
            cursor=listing.cursor or FIRST_CURSOR,
        )
        listing.worth = sum(map(self._ranking.closeness, self._cache.add(page.records)))
        listing.pages += 1
        listing.cursor = page.next_cursor

    def _listings_of(self, kind: Kind) -> list[Listing]:
        """A seed stays in the lists that it was first put in, so that their pages stay good."""
        known = self._listings.known
        listed = {seed for it in known.values() if it.kind == kind for seed in it.seeds}
        for listing in _LISTINGS[kind]([it for it in self._seeds.values() if it.id not in listed]):
            if listing.key in known:
                known[listing.key].seeds += listing.seeds
            self._listings.set(listing.key, known.get(listing.key, listing))
        return [
            listing
            for listing in known.values()
            if listing.kind == kind and not self._seeds.keys().isdisjoint(listing.seeds)
        ]

    def _give_up(self, kind: Turn, key: str, error: RejectedError) -> None:
        self._refused.add(key)
        self._refused_kinds.add(kind)
        self._missed.set(kind, self._missed.known.get(kind) or 1)
        self.refusals.append(str(error))
