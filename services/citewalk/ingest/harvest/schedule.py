"""The order of spending: identifiers, then pages, with a search whenever pages stop finding."""

import math
from collections.abc import Callable, Iterable, Mapping

from citewalk.core.errors import UnavailableError
from citewalk.ingest.harvest.budget import SEARCH_CREDITS
from citewalk.ingest.harvest.cache import Cache
from citewalk.ingest.harvest.client import Client
from citewalk.ingest.harvest.frontier import Frontier
from citewalk.ingest.harvest.refusals import StoppedError, out_of_credits
from citewalk.ingest.harvest.seeds import SeedFinder

LEAST_PATIENCE = 3
PAGES_FOR_A_LATE_SEED = 4


class PagesDue:
    """The pages that are still due to the entries. It is what lets a harvest end, and resume."""

    def __init__(self, cache: Cache) -> None:
        self._depths = cache.notes("depth", float)
        self._counts = cache.notes("count", int, ageing=False)
        # The first release credited only the entries.
        self.note_works(cache.notes("match", str).known.items())

    def admit(self, entries: Mapping[str, str], shares: int, pages: int, depth: float) -> None:
        """Each entry earns one of the `shares` of `pages * depth`, once until that ages out.

        `entries` maps a fingerprint to the id of its work, where that is known already. A work
        that has earned under another entry does not earn again.
        """
        earned, known = 0.0, self._depths.known
        for name, work in entries.items():
            if (more := depth - max(known.get(name, 0), known.get(work, 0))) > 0:
                earned += more * pages / shares
                self._depths.set(name, depth)
        if earned:
            self.count = min(
                self.count + math.ceil(earned), max(self.count, math.ceil(pages * depth))
            )

    def note_works(self, found: Iterable[tuple[str, str]]) -> None:
        """Credit each work with what the entry of this fingerprint has earned."""
        known = self._depths.known
        for name, work in found:
            if known.get(name, 0) > known.get(work, 0):
                self._depths.set(work, known[name])

    @property
    def count(self) -> int:
        return self._counts.known.get("due", 0)

    @count.setter
    def count(self, pages: int) -> None:
        self._counts.set("due", pages)

    @property
    def fetched(self) -> int:
        return self._counts.known.get("fetched", 0)

    def count_page(self) -> None:
        self.count -= 1
        self._counts.set("fetched", self.fetched + 1)


class Schedule:
    """Decides whether to spend the next credits on a page or on a search for a title."""

    def __init__(
        self,
        client: Client,
        cache: Cache,
        finder: SeedFinder,
        frontier: Frontier,
        pages_due: PagesDue,
    ) -> None:
        self._client, self._cache, self._pages_due = client, cache, pages_due
        self._finder, self._frontier = finder, frontier
        self._search_outage: StoppedError | None = None

    def run(self, search_texts: Callable[[], None]) -> StoppedError | None:
        """Fetch until all is done, or give the reason why it could not be.

        `search_texts` is called after the look-ups, which are cheaper, and may add seeds.
        """
        try:
            if self._finder.sought:
                self._client.report("Looking up the entries on OpenAlex", None)
            self._finder.look_up_identifiers()
            search_texts()
            self._finder.match_at_hand()
            self._fetch()
            if self._search_outage:
                return self._search_outage
            if any(map(self._finder.is_waiting, self._finder.sought)) and self._is_short():
                return out_of_credits(self._client.settings, self._client.budget)
        except StoppedError as stop:
            self._finder.match_at_hand()
            return stop
        finally:
            self._pages_due.note_works(
                (it.fingerprint, it.work.id) for it in self._finder.sought if it.work
            )
            self._cache.commit()
        return None

    def _fetch(self) -> None:
        pages_due, finder, progress = self._pages_due, self._finder, self._client.report
        pages = fruitless_pages = 0
        while True:
            titles = [] if self._search_outage or self._is_short() else finder.to_search()
            seeds = finder.seeds()
            may_page = pages_due.count > self._frontier.pages_missed and bool(seeds)
            if may_page and not (titles and fruitless_pages >= self._patience(len(titles))):
                progress("Fetching from OpenAlex", pages / (pages + pages_due.count))
                if self._frontier.fetch_page(seeds, pages_due.fetched):
                    pages_due.count_page()
                    pages += 1
                    fruitless_pages = 0 if finder.match_at_hand() else fruitless_pages + 1
                elif titles:
                    fruitless_pages = pages_due.count + LEAST_PATIENCE
                elif self._frontier.refusals:
                    # The pages stay due, so that another run asks for the refused lists again.
                    return
                else:
                    pages_due.count = 0
            elif titles:
                progress("Fetching from OpenAlex", pages / (pages + pages_due.count + len(titles)))
                try:
                    finder.search_for(titles[0])
                except StoppedError as stop:
                    # Search can be down while lists, which may turn up the titles, still work.
                    if not isinstance(stop.error, UnavailableError):
                        raise
                    self._search_outage = stop
                if finder.match_at_hand():
                    pages_due.count = max(pages_due.count, PAGES_FOR_A_LATE_SEED)
                fruitless_pages = 0
            else:
                pages_due.count = max(pages_due.count, self._frontier.pages_missed)
                return
            self._cache.commit()

    def _is_short(self) -> bool:
        return self._client.budget.left < SEARCH_CREDITS

    def _patience(self, titles: int) -> int:
        """Pages to try before a search. They are spread so that every title could have its own."""
        spare = min(self._pages_due.count, self._client.budget.left - SEARCH_CREDITS * titles)
        if titles == 1 and 0 <= spare < LEAST_PATIENCE:
            return 0
        return max(LEAST_PATIENCE, spare // (titles + 1))
