"""Finding works by their identifiers, at a credit for a hundred or a request for one."""

from collections.abc import Sequence
from contextlib import suppress

from citewalk.ingest.harvest.budget import PAGE_CREDITS
from citewalk.ingest.harvest.cache import Cache
from citewalk.ingest.harvest.client import FILTER_VALUES, Client, one_filter
from citewalk.ingest.harvest.refusals import RejectedError
from citewalk.ingest.harvest.works import ARXIV_DOI_PREFIX, Work

FEW = 3
"""So few are asked for singly, which is free."""
FILTER_SYNTAX = frozenset(",|+ ")


def look_up(client: Client, cache: Cache, identifiers: Sequence[str]) -> list[str]:
    """Settle each identifier in the cache, as a work or as absent. Gives any refusals.

    One stays unsettled if OpenAlex refused, or if there was no credit for the last way to try.
    """
    lookup = _Lookup(client, cache, identifiers)
    for attribute in ("openalex", "doi", "pmid"):
        lookup.in_bulk(attribute)
    is_arxiv_tried = lookup.by_arxiv_page()
    # A filter cannot spell a DOI with a comma, and does not say which value led to which work.
    for name in lookup.unsettled():
        lookup.singly(name, may_be_absent=is_arxiv_tried or not name.startswith("arxiv:"))
    return lookup.refusals


def renew(client: Client, cache: Cache, works: Sequence[str]) -> list[str]:
    """Fetch these works again, though they may be at hand. Gives any refusals.

    It leaves half of the budget. The rest are asked for singly, which is slower but free.
    """
    refusals, rest, singles = [], list(works), []
    while len(rest) > FEW and client.budget.left - PAGE_CREDITS >= client.budget.limit / 2:
        batch, rest = rest[:FILTER_VALUES], rest[FILTER_VALUES:]
        came: set[str] = set()
        with suppress(RejectedError):
            came = {it.id for it in cache.add(client.works("openalex", batch), renew=True)}
        singles += [name for name in batch if name not in came]
        cache.commit()
    for name in singles + rest:
        try:
            record = client.work(name)
        except RejectedError as error:
            refusals.append(str(error))
            continue
        for work in cache.add([record] if record else [], renew=True):
            cache.note_lookup(name, work)
        cache.commit()
    return refusals


def arxiv_pages(arxiv: str) -> list[str]:
    """The addresses under which OpenAlex may have a preprint among a work's locations."""
    return [f"{scheme}://arxiv.org/abs/{arxiv}" for scheme in ("http", "https")]


class _Lookup:
    def __init__(self, client: Client, cache: Cache, identifiers: Sequence[str]) -> None:
        self._client, self._cache = client, cache
        self._identifiers = list(dict.fromkeys(identifiers))
        self._absent_from_filters: set[str] = set()
        self.refusals: list[str] = []

    def unsettled(self) -> list[str]:
        return [name for name in self._identifiers if not self._cache.is_settled(name)]

    def in_bulk(self, attribute: str) -> None:
        names = {
            value: name
            for name in self.unsettled()
            for kind, value in [_as_filter(name)]
            if kind == attribute and FILTER_SYNTAX.isdisjoint(value)
        }
        rest = list(names)
        while len(rest) > FEW and self._can_pay():
            batch = one_filter(rest)
            rest, asked = rest[len(batch) :], [names[value] for value in batch]
            works = self._filter(attribute, batch)
            named = {work.id for work in map(self._cache.find, asked) if work}
            # A work that no value names came for a merged id or a second DOI among the rest.
            if works is not None and named.issuperset(work.id for work in works):
                self._absent_from_filters.update(asked)

    def by_arxiv_page(self) -> bool:
        """Look up arXiv ids by their pages. False if not all could be tried.

        A published preprint has the journal's DOI, and arXiv as one of its locations.
        """
        rest = [
            page
            for name in self.unsettled()
            if name.startswith("arxiv:") and FILTER_SYNTAX.isdisjoint(name)
            for page in arxiv_pages(name.removeprefix("arxiv:"))
        ]
        while rest and self._can_pay():
            if self._filter("locations.landing_page_url", batch := one_filter(rest)) is None:
                break
            rest = rest[len(batch) :]
        return not rest

    def singly(self, name: str, *, may_be_absent: bool) -> None:
        attribute, value = _as_filter(name)
        try:
            record = self._client.work(name if attribute == "openalex" else f"{attribute}:{value}")
        except RejectedError as error:
            self.refusals.append(str(error))
            return
        works = self._cache.add([record] if record else [])
        # Only a filter is sure to follow a merge, and to look at the DOIs of a work's locations.
        is_tried = name in self._absent_from_filters or not FILTER_SYNTAX.isdisjoint(value)
        if not (works or is_tried or attribute == "pmid"):
            if not self._can_pay() or (listed := self._filter(attribute, [value])) is None:
                return
            works = listed
        if works or may_be_absent:
            self._cache.note_lookup(name, works[0] if len(works) == 1 else None)
            self._cache.commit()

    def _can_pay(self) -> bool:
        return self._client.budget.left >= PAGE_CREDITS

    def _filter(self, attribute: str, values: Sequence[str]) -> list[Work] | None:
        try:
            works = self._cache.add(self._client.works(attribute, values))
        except RejectedError as error:
            self.refusals.append(str(error))
            return None
        self._cache.commit()
        return works


def _as_filter(identifier: str) -> tuple[str, str]:
    """The attribute and the value that find it."""
    kind, _, value = identifier.partition(":")
    if kind == "arxiv":
        return "doi", ARXIV_DOI_PREFIX + value
    return (kind, value) if value else ("openalex", identifier)
