"""Brings a harvest up to date around some works, by publication date."""

from collections.abc import Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np

from citewalk.core.entry import Entry
from citewalk.core.errors import InvalidInputError
from citewalk.core.progress import Progress, no_progress
from citewalk.core.validation import some_of
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus
from citewalk.ingest.harvest.budget import PAGE_CREDITS, budget_of
from citewalk.ingest.harvest.building import extend, own_snapshot
from citewalk.ingest.harvest.cache import Cache, open_cache
from citewalk.ingest.harvest.citer_lists import CiterLists
from citewalk.ingest.harvest.client import FILTER_VALUES, PAGE_SIZE, Client
from citewalk.ingest.harvest.entries import identifiers
from citewalk.ingest.harvest.listings import NEWEST, author_listings
from citewalk.ingest.harvest.lookups import look_up, renew
from citewalk.ingest.harvest.refusals import RejectedError, StoppedError
from citewalk.ingest.harvest.settings import Settings
from citewalk.ingest.harvest.works import Work

DEFAULT_BUDGET = 10
OVERLAP = timedelta(days=90)
"""A work, or its references, may reach OpenAlex long after the date that it bears."""
MOST_CITERS = 2 * PAGE_SIZE
"""A seed that is likely to gain more in an overlap is famous. Few of its citers are relevant."""
AUTHOR_LISTS = 2


@dataclass(frozen=True)
class Refresh:
    snapshot: Snapshot
    credits: int
    stopped: str
    """Why some of the new citers were not fetched, and what to do. Empty if all were."""
    notices: list[str]


def is_harvest(corpus: Corpus) -> bool:
    """Whether it was harvested, and has nothing imported that a new build would lose."""
    if not (corpus.path / "harvest" / "cache.sqlite").exists():
        return False
    with open_cache(corpus.path) as cache, suppress(InvalidInputError):
        own_snapshot(corpus, cache)
        return True
    return False


def newest_day(snapshot: Snapshot) -> date:
    """The day of its latest paper, leaving out those that are dated in the future."""
    today, epoch = date.today(), date(1970, 1, 1)
    end = int(np.searchsorted(snapshot.days, np.int32((today - epoch).days), side="right"))
    return epoch + timedelta(max(int(snapshot.days[end - 1]), 0)) if end else today


def refresh(
    corpus: Corpus,
    entries: Sequence[Entry],
    first: date,
    settings: Settings,
    *,
    from_first: bool = False,
    budget: int | None = None,
    progress: Progress = no_progress,
) -> Refresh:
    """Fetch the entries' works again, and the recent works that cite them or share an author.

    It goes back to `OVERLAP` before the last whole refresh. The first one, and one `from_first`,
    goes back as far as `first`. One that is cut short is continued by the next.
    """
    spending = budget_of(budget, DEFAULT_BUDGET)
    spending.highest_price = PAGE_CREDITS
    with closing(Client(settings, spending, progress)) as client, open_cache(corpus.path) as cache:
        own_snapshot(corpus, cache)
        days = cache.notes("refresh", date, ageing=False)
        since = through - OVERLAP if (through := days.known.get("through")) else first
        since = min(since, first) if from_first else since
        fetcher = _Fetcher(client, cache, since)
        if days.known.get("unfinished since") != since:
            fetcher.lists.clear()
            days.set("unfinished since", since)
            days.set("begun", date.today())
        stopped = fetcher.run(entries)
        snapshot = extend(corpus, cache, progress)
        if not stopped:
            days.remove("unfinished since")
            days.set("through", min(days.known["begun"], newest_day(snapshot)))
            cache.commit()
    return Refresh(snapshot, spending.credits, stopped, fetcher.notices)


class _Fetcher:
    def __init__(self, client: Client, cache: Cache, since: date) -> None:
        self._client, self._cache = client, cache
        self._since = f"from_publication_date:{since}"
        self.lists = CiterLists(client, cache, "refresh", since.isoformat())
        self._refusals = self.lists.refusals
        self.notices: list[str] = []

    def run(self, entries: Sequence[Entry]) -> str:
        """Gives why it is not complete, if it is not."""
        wording = self._client.settings.wording
        try:
            seeds = self._renewed(entries)
            famous = [it.id for it in seeds if _is_famous(it)]
            is_whole = self._read_citers(sorted({it.id for it in seeds}.difference(famous)))
            self._sample(famous, seeds)
        except StoppedError as stop:
            return str(stop)
        finally:
            self._cache.commit()
        if self._refusals:
            return f"OpenAlex refused a request ({self._refusals[0]}). {wording.diagnose}"
        return "" if is_whole else f"OpenAlex gave only part of a list. {wording.resume} to go on."

    def _renewed(self, entries: Sequence[Entry]) -> list[Work]:
        """The entries' works as they are today, since one may have been retracted."""
        client, cache = self._client, self._cache
        client.report("Checking the included papers on OpenAlex", None)
        names = list(dict.fromkeys(name for it in entries for name in identifiers(it)[:1]))
        works = [it.id if (it := cache.find(name)) else name for name in names]
        self._refusals += renew(client, cache, [it for it in works if ":" not in it])
        self._refusals += look_up(client, cache, [it for it in works if ":" in it])
        seeds = {it.id: it for it in map(cache.find, works) if it}
        cache.note_seeds(seeds)
        return list(seeds.values())

    def _read_citers(self, seeds: list[str]) -> bool:
        unlisted = sorted(set(seeds) - self.lists.listed_seeds())
        for start in range(0, len(unlisted), FILTER_VALUES):
            self.lists.add(unlisted[start : start + FILTER_VALUES])
        self.lists.read(set(seeds))
        return not self.lists.faults(set(seeds))

    def _sample(self, famous: list[str], seeds: list[Work]) -> None:
        """A page of each list that is too long to read, as far as the credits go."""
        halves = [famous[start : 2 * FILTER_VALUES : 2] for start in (0, 1)]
        citing = ",".join(f"cites:{'|'.join(half)}" for half in halves if half)
        authors = [it.filters for it in author_listings(seeds)][:AUTHOR_LISTS]
        for filters in filter(None, [citing, *authors]):
            if self._client.budget.left >= PAGE_CREDITS:
                with suppress(RejectedError):
                    page = self._client.page(f"{filters},{self._since}", sort=NEWEST)
                    self._cache.add(page.records, renew=True)
        if famous:
            self.notices.append(
                f"These are cited too often to follow every citer: {some_of(famous, 5)}. Those "
                "that also cite a less cited included paper were fetched."
            )


def _is_famous(seed: Work) -> bool:
    years = max(date.today().year - (seed.year or 0), 1)
    return seed.citations / years * OVERLAP.days / 365 > MOST_CITERS
