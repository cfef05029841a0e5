"""Checks of what a harvest assumes of OpenAlex, made through the client that harvests use.

The first page supplies the works that the other checks ask for, so no record is known in advance.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from functools import partial

from citewalk.core.errors import BusyError, StateError
from citewalk.fronts.doctor.check import Check, checked
from citewalk.ingest.harvest.budget import PAGE_CREDITS, SEARCH_CREDITS, Budget, default_budget
from citewalk.ingest.harvest.client import FIRST_CURSOR, Client, Page, one_filter
from citewalk.ingest.harvest.entries import title_query
from citewalk.ingest.harvest.listings import MOST_CITED, NEWEST
from citewalk.ingest.harvest.lookups import FILTER_SYNTAX, arxiv_pages
from citewalk.ingest.harvest.refusals import RejectedError, StoppedError
from citewalk.ingest.harvest.seeds import SEARCH_RESULTS
from citewalk.ingest.harvest.settings import KEY_PAGE, Settings
from citewalk.ingest.harvest.works import FIELDS, Record, Work, summarise

MOST_CREDITS = 15
TIMEOUT_SECONDS = 10
LONGEST_WAIT_SECONDS = 2
_ABSENT_DOI = "doi:10.0000/citewalk-asks-for-no-such-work"
_UPGRADE = "If it fails again later, OpenAlex has changed: upgrade citewalk, or report this."


class _UnexpectedError(Exception):
    """OpenAlex answered, but not as a harvest assumes."""


def openalex_checks(*, online: bool) -> Iterator[Check]:
    yield (configured := checked("OpenAlex settings", _settings))
    if online and configured.ok:
        budget = Budget(MOST_CREDITS)
        client = Client(
            Settings.from_environment(),
            budget,
            attempts=2,
            timeout=TIMEOUT_SECONDS,
            longest_wait=LONGEST_WAIT_SECONDS,
        )
        with closing(client):
            yield from _Probe(client).checks()


def _settings() -> str:
    settings = Settings.from_environment()
    key = f"the key in {settings.wording.key_place}" if settings.key else "no key"
    return f"{settings.url}, with {key}"


class _Probe:
    def __init__(self, client: Client) -> None:
        self._client, self._budget = client, client.budget
        self._first = Page([], None)
        self._works: list[Work] = []

    def checks(self) -> Iterator[Check]:
        def run(name: str, probe: Callable[[], str], loss: str) -> Check:
            return checked(f"OpenAlex {name}", partial(_explained, probe, loss))

        yield (access := run("access", self._access, "No harvest can run."))
        if not access.ok:
            return
        yield run("records", self._records, "Harvested papers would lack these.")
        yield (prices := run("prices", self._prices, "A harvest gets less for its budget."))
        if not prices.ok:
            return  # More requests could cost more than was promised.
        yield run("single works", self._singles, "Merged works and a few DOIs would be missed.")
        yield run("paging", self._paging, "A harvest would get only 100 works of each list.")
        yield run("id filter", self._by_ids, "A harvest would lack your papers' references.")
        yield run("DOI filter", self._by_dois, "Long bibliographies would be slow to look up.")
        yield run("citers and authors", self._lists, "A harvest would lack newer papers.")
        yield run("title search", self._search, "Entries without a DOI may not be found.")
        yield checked("OpenAlex credits", self._credits)

    def _access(self) -> str:
        self._first = self._client.page("", sort=MOST_CITED)
        self._works = list(map(summarise, self._first.records))
        _expect(bool(self._works), "Its list of all works is empty.")
        return "it answers" + (", and takes your key" if self._client.settings.key else "")

    def _records(self) -> str:
        given = {name for record in self._first.records for name in record}
        absent = [name for name in FIELDS.split(",") if name not in given]
        _expect(not absent, f"Its records have no {', '.join(absent)}.")
        _expect(any(work.title for work in self._works), "None of its titles can be read.")
        return "they have every field that citewalk reads"

    def _prices(self) -> str:
        spent, most = self._budget.credits, self._budget.requests * PAGE_CREDITS
        _expect(spent <= most, f"A page cost {spent} credits, not {PAGE_CREDITS}.")
        return f"a page costs {spent}"

    def _singles(self) -> str:
        work, spent = max(self._works, key=lambda it: len(it.identifiers)), self._budget.credits
        names = [work.id, *(it for it in work.identifiers if not it.startswith("arxiv:"))]
        for name in names:
            _expect(bool(self._client.work(name)), f"It lists {name}, but does not give it.")
            _expect(self._budget.credits == spent, "A single work is no longer free.")
        _expect(not self._client.work(_ABSENT_DOI), "It gives a work for a DOI that is made up.")
        return "found by their identifiers, at no cost"

    def _paging(self) -> str:
        cursor = self._first.next_cursor
        second = self._client.page("", sort=MOST_CITED, number=2, cursor=cursor or FIRST_CURSOR)
        is_new = _ids(second.records) - _ids(self._first.records)
        _expect(bool(is_new) == bool(cursor), "The second page does not follow the first.")
        return f"by {'number' if cursor in (None, FIRST_CURSOR) else 'cursor'}"

    def _by_ids(self) -> str:
        return self._filter("openalex", {work.id: work for work in self._works})

    def _by_dois(self) -> str:
        dois = {work.as_entry().doi: work for work in self._works}
        plain = {doi: work for doi, work in dois.items() if doi and FILTER_SYNTAX.isdisjoint(doi)}
        return self._filter("doi", plain) if plain else "not tried: no listed work has a DOI"

    def _filter(self, attribute: str, works: dict[str, Work]) -> str:
        values = one_filter(works)
        found = _ids(self._client.works(attribute, values)) & {works[it].id for it in values}
        # The list is a moment older than the filter, and two records may share a DOI.
        _expect(len(found) >= 0.9 * len(values), f"It found {len(found)} of {len(values)} works.")
        return f"{len(values)} values at once"

    def _lists(self) -> str:
        """One request has every filter that one work can meet, since each would cost a credit."""
        work = max(self._works, key=lambda it: (bool(it.references), len(_filters_for(it))))
        filters = _filters_for(work)
        clauses = ",".join(f"{name}:{value}" for name, value in filters.items())
        found = self._client.page(f"openalex:{work.id},{clauses}", sort=NEWEST).records
        _expect(_ids(found) == {work.id}, f"Its filters do not find {work.id}, which meets them.")
        return f"it filters by {', '.join(filters)}"

    def _search(self) -> str:
        queries = ((title_query(work.as_entry()), work) for work in self._works)
        words, work = max(queries, key=lambda it: len(it[0].split()))
        spent = self._budget.credits
        found = self._client.search(words, in_title=True, size=SEARCH_RESULTS)
        _expect(work.id in _ids(found), f'A search for "{words}" does not find {work.id}.')
        price = self._budget.credits - spent
        _expect(price <= SEARCH_CREDITS, f"A search cost {price} credits, not {SEARCH_CREDITS}.")
        return "it finds a work by its title"

    def _credits(self) -> str:
        spent, left = f"these checks spent {self._budget.credits}", self._budget.left_today
        if left < (usual := default_budget(30, 0)):
            key = "" if self._client.settings.key else f", or get a free key at {KEY_PAGE}"
            raise BusyError(
                f"Only {left:,.0f} are left today, and a harvest around 30 papers may take "
                f"{usual}. Finish it tomorrow{key}."
            )
        return f"{spent}, and {left:,.0f} are left today" if left < float("inf") else spent


def _explained(probe: Callable[[], str], loss: str) -> str:
    try:
        return probe()
    except StoppedError as stop:
        raise stop.error from None
    except RejectedError as error:
        raise StateError(f"OpenAlex refused ({error}). {loss} {_UPGRADE}") from None
    except _UnexpectedError as error:
        raise StateError(f"{error} {loss} {_UPGRADE}") from None


def _expect(holds: bool, otherwise: str) -> None:
    if not holds:
        raise _UnexpectedError(otherwise)


def _ids(records: Iterable[Record]) -> set[str]:
    return {summarise(record).id for record in records}


def _filters_for(work: Work) -> dict[str, str]:
    """The filters of a harvest's lists and look-ups, with values that this work has."""
    entry = work.as_entry()
    filters = {
        "cites": "|".join(work.references[:50]),
        "authorships.author.id": "|".join(work.author_ids[:25]),
        "primary_topic.id": work.topic,
        "pmid": entry.pmid,
        "locations.landing_page_url": "|".join(arxiv_pages(entry.arxiv) if entry.arxiv else ()),
    }
    return {name: value for name, value in filters.items() if value}
