"""The order in which a chase fetches, and what it keeps from one run to the next."""

from collections.abc import Iterable, Iterator, Sequence
from time import time

from citewalk.core.progress import Progress
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus
from citewalk.ingest.harvest.budget import PAGE_CREDITS
from citewalk.ingest.harvest.building import extend
from citewalk.ingest.harvest.cache import FRESH_DAYS, Cache
from citewalk.ingest.harvest.citer_lists import CiterLists
from citewalk.ingest.harvest.client import FILTER_VALUES, PAGE_SIZE, Client
from citewalk.ingest.harvest.lookups import FEW, look_up, renew
from citewalk.ingest.harvest.refusals import StoppedError, out_of_credits
from citewalk.ingest.harvest.seeds import SeedFinder
from citewalk.ingest.harvest.works import Work

DAY = 86_400
LIST_CITATIONS = 10 * PAGE_SIZE
"""Seeds share a list up to so many citers, so that a stop leaves few of them in doubt."""


class Chaser:
    """Lists are kept while a chase is unfinished, and for a day after it. Then they are reread."""

    def __init__(self, client: Client, cache: Cache, directions: Sequence[str]) -> None:
        self._client, self._cache, self._directions = client, cache, directions
        self._lists = CiterLists(client, cache, "chase")
        self.refusals = self._lists.refusals
        self._seeds: dict[str, None] = {}
        self._times = cache.notes("chase", float, ageing=False)
        times, now = self._times.known, time()
        days_kept = FRESH_DAYS if times.get("unfinished") else 1
        if now - times.get("begun", 0) > days_kept * DAY:
            self._lists.clear()
            self._times.set("begun", now)
        self._times.set("unfinished", now)

    def add(self, works: Iterable[str]) -> bool:
        """Follow these too. False if none is new."""
        before = len(self._seeds)
        self._seeds |= dict.fromkeys(works)
        return len(self._seeds) > before

    def run(self, finder: SeedFinder) -> StoppedError | None:
        """Links come before searches, since they often hold the titles that are sought."""
        try:
            self._client.report("Looking up the entries on OpenAlex", None)
            finder.look_up_identifiers()
            self._add_found(finder)
            self._follow()
            while True:
                if self._add_found(finder):
                    self._follow()
                elif titles := finder.to_search():
                    finder.search_for(titles[0])
                elif any(map(finder.is_waiting, finder.sought)) and not self._client.budget.left:
                    return out_of_credits(self._client.settings, self._client.budget)
                else:
                    return None
        except StoppedError as stop:
            self._add_found(finder)
            return stop
        finally:
            self._cache.commit()

    def build(self, corpus: Corpus, progress: Progress) -> Snapshot:
        """With every linked work, even one that OpenAlex takes for front matter."""
        cache, seeds = self._cache, {it.id: it for it in self._works()}
        cited = map(cache.find, (name for it in seeds.values() for name in it.references))
        citing = (it for it in cache.works.values() if not seeds.keys().isdisjoint(it.references))
        cache.note_seeds(it.id for it in (*seeds.values(), *cited, *citing) if it)
        return extend(corpus, self._cache, progress)

    def finish(self, *, is_stopped: bool) -> dict[tuple[str, str], str]:
        """Gives why each work's references or citers are not all at hand, if they are not."""
        unfinished: dict[tuple[str, str], str] = {}
        works = self._works()
        if "references" in self._directions:
            reason = "stopped" if is_stopped else "refused"
            unfinished |= {(it.id, "references"): reason for it in works if self._lacked([it])}
        if "citers" in self._directions:
            faults = self._lists.faults({it.id for it in works})
            unfinished |= {(work, "citers"): fault for work, fault in faults.items()}
        if not (unfinished or is_stopped):
            self._times.set("unfinished", 0)
        self._cache.commit()
        return unfinished

    def _add_found(self, finder: SeedFinder) -> bool:
        finder.match_at_hand()
        return self.add(
            work.id for it in finder.sought if it.work for work in (it.work, *it.rivals)
        )

    def _works(self) -> list[Work]:
        return list({it.id: it for it in map(self._cache.find, self._seeds) if it}.values())

    def _follow(self) -> None:
        # A seed's references and its count of citers may have changed since it was fetched.
        recent = self._cache.fetched_since(self._times.known["begun"])
        current = (work.id if (work := self._cache.find(it)) else it for it in self._seeds)
        self.refusals += renew(
            self._client, self._cache, [it for it in current if it not in recent]
        )
        works = self._works()
        if "references" in self._directions:
            self._fetch_references(works)
        if "citers" in self._directions:
            listed, seeds = self._lists.listed_seeds(), {it.id for it in works}
            for group in _groups(it for it in works if it.id not in listed):
                self._lists.add(group)
            self._lists.read(seeds)
            self._fetch_references(list(self._without_seed(seeds)))

    def _lacked(self, works: Iterable[Work]) -> list[str]:
        cache, cited = self._cache, dict.fromkeys(name for it in works for name in it.references)
        return [it for it in cited if not (cache.find(it) or it in cache.dead_references.known)]

    def _fetch_references(self, works: Sequence[Work]) -> None:
        client, cache, lacked = self._client, self._cache, self._lacked(works)
        for start in range(0, len(lacked), FILTER_VALUES):
            client.report("Fetching references from OpenAlex", start / len(lacked))
            batch = lacked[start : start + FILTER_VALUES]
            if len(batch) <= FEW or client.budget.left >= PAGE_CREDITS:
                self.refusals += look_up(client, cache, batch)
            unfound = [it for it in batch if not cache.find(it)]
            for name in filter(cache.is_settled, unfound):
                cache.dead_references.set(name, True)
                cache.has_unbuilt_changes = True
            if client.budget.left < PAGE_CREDITS and not all(map(cache.is_settled, unfound)):
                raise out_of_credits(client.settings, client.budget)

    def _without_seed(self, seeds: set[str]) -> Iterator[Work]:
        """Listed citers whose references name no seed: they have its id from before a merge."""
        for listing in self._lists.of(seeds):
            for work in filter(None, map(self._cache.find, sorted(self._lists.received(listing)))):
                cited = filter(None, map(self._cache.find, work.references))
                if {it.id for it in cited}.isdisjoint(listing.seeds):
                    yield work


def _groups(seeds: Iterable[Work]) -> list[list[str]]:
    """The least cited first, so that a budget finishes as many seeds as it can."""
    groups: list[list[str]] = []
    citations = 0
    for seed in sorted(seeds, key=lambda it: (it.citations, it.id)):
        citations += seed.citations
        if not groups or len(groups[-1]) == FILTER_VALUES or citations > LIST_CITATIONS:
            groups.append([])
            citations = seed.citations
        groups[-1].append(seed.id)
    return groups
