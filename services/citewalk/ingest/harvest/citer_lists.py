"""Reads the lists of some works' citers to their ends, over as many runs as that takes."""

from collections.abc import Collection, Sequence

from msgspec import Struct

from citewalk.ingest.harvest.cache import Cache
from citewalk.ingest.harvest.client import FIRST_CURSOR, LAST_NUMBERED_PAGE, Client
from citewalk.ingest.harvest.entries import digest
from citewalk.ingest.harvest.listings import NEWEST
from citewalk.ingest.harvest.refusals import RejectedError, TooWideError

MOST_PASSES = 2
"""In a run. A list that shifts between two pages hides works, which another pass finds."""


class CiterList(Struct, kw_only=True):
    """The works that cite any of some seeds, and how far they have been read."""

    seeds: list[str]
    cursor: str = FIRST_CURSOR
    pages: int = 0
    """Of this pass."""
    pages_kept: int = 0
    """Of all passes."""
    fault: str = "stopped"
    """Why it is not whole: "stopped", "refused", "changed" or "needs_key". Empty if it is."""

    @property
    def key(self) -> str:
        return digest(self.seeds)

    def rewind(self) -> None:
        self.cursor, self.pages = FIRST_CURSOR, 0


class CiterLists:
    """The lists for one purpose, which `name` tells apart in the cache.

    A seed stays in the list that it was first put in, so that no page is paid for twice.
    """

    def __init__(self, client: Client, cache: Cache, name: str, since: str = "") -> None:
        """With `since`, a day, the lists have only the works published from then on."""
        self._client, self._cache = client, cache
        self._condition = f",from_publication_date:{since}" if since else ""
        self._lists = cache.notes(f"{name} list", CiterList, ageing=False)
        self._pages = cache.notes(f"{name} page", list[str], ageing=False)
        self.refusals: list[str] = []

    def clear(self) -> None:
        self._lists.clear()
        self._pages.clear()

    def listed_seeds(self) -> set[str]:
        return {seed for it in self._lists.known.values() for seed in it.seeds}

    def add(self, seeds: Sequence[str]) -> None:
        added = CiterList(seeds=list(seeds))
        self._lists.set(added.key, added)

    def of(self, seeds: Collection[str]) -> list[CiterList]:
        return [it for it in self._lists.known.values() if any(s in seeds for s in it.seeds)]

    def faults(self, seeds: Collection[str]) -> dict[str, str]:
        """Why each seed's citers are not all at hand, for those whose are not."""
        known = {seed: it.fault for it in self.of(seeds) for seed in it.seeds}
        return {seed: fault for seed in seeds if (fault := known.get(seed, "stopped"))}

    def received(self, listing: CiterList) -> set[str]:
        keys = (f"{listing.key} {number}" for number in range(listing.pages_kept))
        return {work for key in keys for work in self._pages.known[key]}

    def read(self, seeds: Collection[str]) -> None:
        """Raises `StoppedError` if no more can be fetched for now. Each page is kept."""
        waiting = [it for it in self.of(seeds) if it.fault]
        for done, listing in enumerate(waiting):
            self._client.report("Fetching citers from OpenAlex", done / len(waiting))
            try:
                self._read(listing)
            except TooWideError:
                self._split(listing)
                return self.read(seeds)
            except RejectedError as error:
                self.refusals.append(str(error))
                listing.fault = "refused"
            self._save(listing)
        return None

    def _read(self, listing: CiterList) -> None:
        has_key = bool(self._client.settings.key)
        if listing.fault == "needs_key" and not has_key:
            return
        listing.fault, received, passes = "stopped", self.received(listing), 1
        while True:
            if listing.pages >= LAST_NUMBERED_PAGE and not (has_key and _has_cursor(listing)):
                if not has_key:
                    listing.fault = "needs_key"
                    return
                listing.rewind()
            try:
                count, is_last = self._next_page(listing, received)
            except RejectedError:
                if not _has_cursor(listing) or passes == MOST_PASSES:
                    raise
                listing.rewind()  # The cursor may have gone stale.
                passes += 1
                continue
            is_short = count is not None and len(received) < count
            is_repeat = listing.pages_kept > listing.pages
            if not is_short and (is_last or (is_repeat and count is not None)):
                listing.fault = ""
                return
            if is_last:
                listing.rewind()
                if passes == MOST_PASSES:
                    listing.fault = "changed"
                    return
                passes += 1
            self._save(listing)

    def _next_page(self, listing: CiterList, received: set[str]) -> tuple[int | None, bool]:
        """The length of the list, if OpenAlex gives it, and whether this page was its last."""
        page = self._client.page(
            f"cites:{'|'.join(listing.seeds)}{self._condition}",
            sort=NEWEST,
            number=listing.pages + 1,
            cursor=listing.cursor,
            with_expansion=True,
        )
        works = [work.id for work in self._cache.add(page.records, renew=True)]
        received.update(works)
        self._pages.set(f"{listing.key} {listing.pages_kept}", works)
        listing.pages += 1
        listing.pages_kept += 1
        listing.cursor = page.next_cursor or FIRST_CURSOR
        return page.count, page.next_cursor is None

    def _split(self, listing: CiterList) -> None:
        self._lists.remove(listing.key)
        self.add(listing.seeds[::2])
        self.add(listing.seeds[1::2])

    def _save(self, listing: CiterList) -> None:
        self._lists.set(listing.key, listing)
        self._cache.commit()


def _has_cursor(listing: CiterList) -> bool:
    return listing.cursor != FIRST_CURSOR
