"""The requests that a harvest makes of the OpenAlex API, and which failures are tried again."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
import msgspec
from tenacity import RetryCallState, Retrying, retry_if_exception_type, stop_after_attempt

from citewalk.core.progress import Progress, no_progress
from citewalk.ingest.harvest import refusals
from citewalk.ingest.harvest.budget import PAGE_CREDITS, SEARCH_CREDITS, SINGLE_CREDITS, Budget
from citewalk.ingest.harvest.refusals import Refusal, RejectedError, StoppedError, TooWideError
from citewalk.ingest.harvest.settings import Settings
from citewalk.ingest.harvest.transport import Reply, Transport
from citewalk.ingest.harvest.works import FIELDS, Record, bare_id

PAGE_SIZE = 100
LAST_NUMBERED_PAGE = 10_000 // PAGE_SIZE
FIRST_CURSOR = "*"
FILTER_VALUES = 100
MEANING_CHARACTERS = 1500
MEANING_RESULTS = 50
MEANING_SECONDS = 1
"""Between two meaning searches. A run makes one, so only another attempt has to wait."""
URL_BYTES = 8190
FILTER_BYTES = 7000
"""Leaves room in a URL for the host, the fields and a cursor."""
ATTEMPTS = 4
MOST_REDIRECTS = 4
MOST_REJECTIONS_IN_A_ROW = 5
LONGEST_RATE_WAIT = 300
"""In seconds. A new account's credits are limited over five minutes."""
LONGEST_OUTAGE_WAIT = 60
LONGEST_SHED_WAIT = 5
"""Short, since a harvest has lists to read in the meantime."""

Parsed = TypeVar("Parsed")


@dataclass(frozen=True)
class Page:
    records: list[Record]
    next_cursor: str | None
    """What to pass for the page after it. None at the end of the list."""
    count: int | None = None
    """The length of the whole list, if OpenAlex gave it."""


class _PassingError(Exception):
    """A failure that a wait may cure. `stop` is for when it does not."""

    def __init__(self, fault: Refusal | str, stop: StoppedError) -> None:
        super().__init__(str(fault))
        self.stop = stop
        self.retry_after = 0 if isinstance(fault, str) else fault.retry_after or 0


def one_filter(values: Iterable[str]) -> list[str]:
    """As many of the first values as one OR filter holds."""
    taken: list[str] = []
    length = 0
    for value in values:
        length += len(quote(f"{value}|", safe=""))
        if len(taken) == FILTER_VALUES or (taken and length > FILTER_BYTES):
            break
        taken.append(value)
    return taken


class Client:
    """The OpenAlex API, within a budget.

    Raises `RejectedError` if one request is refused, and `StoppedError` if all would be.
    """

    def __init__(
        self,
        settings: Settings,
        budget: Budget,
        progress: Progress = no_progress,
        *,
        attempts: int = ATTEMPTS,
        timeout: float | None = None,
        longest_wait: float = LONGEST_RATE_WAIT,
    ) -> None:
        self.settings, self.budget = settings, budget
        self._progress, self._attempts = progress, attempts
        self._longest_wait = longest_wait
        self._step: tuple[str, float | None] = ("Asking OpenAlex", None)
        self._transport = Transport.to_openalex(settings, lambda: progress(*self._step), timeout)
        self._rejections = self._not_connected = 0

    @property
    def sent(self) -> int:
        """How many requests may have reached OpenAlex."""
        return self.budget.requests - self._not_connected

    def close(self) -> None:
        self._transport.close()

    def report(self, step: str, share: float | None) -> None:
        """Tell of progress, now and again during every wait, so that a front can end the wait."""
        self._step = (step, share)
        self._progress(step, share)

    def work(self, name: str) -> Record | None:
        """One work, by "W123", "doi:10..." or "pmid:123". These spellings cost nothing."""
        for _ in range(MOST_REDIRECTS):
            found = self._get(f"works/{quote(name, safe=':/')}", {}, SINGLE_CREDITS, _single)
            if not isinstance(found, str):
                return found
            name = found
        raise RejectedError("it redirects in a circle")

    def works(self, attribute: str, values: Sequence[str]) -> Iterator[Record]:
        """The works with these identifiers, also from the expansion corpus.

        A merged id gives its survivor, and a second DOI a work whose record has another. They
        come as they are fetched, so that none is lost if the credits run out part of the way.
        """
        return self._whole(f"{attribute}:{'|'.join(values)}")

    def page(
        self,
        filters: str,
        *,
        sort: str = "",
        number: int = 1,
        cursor: str = FIRST_CURSOR,
        with_expansion: bool = False,
    ) -> Page:
        """A page of a list, counting from 1.

        Only a key may follow a cursor. Without one, or without a cursor for this page, it is asked
        for by its number, and the list ends at the 10,000th work.
        """
        by_cursor = bool(self.settings.key) and (cursor != FIRST_CURSOR or number == 1)
        if not by_cursor and number > LAST_NUMBERED_PAGE:
            return Page([], None)
        place = {"cursor": cursor} if by_cursor else {"page": str(number)}
        query = {"filter": filters, "sort": sort, "corpus": "all" if with_expansion else ""}
        listed = self._list(query | place, PAGE_SIZE, PAGE_CREDITS)
        meta = listed.meta or _Meta()
        following = meta.next_cursor if by_cursor else FIRST_CURSOR
        # The last page still has a cursor, to an empty one that would cost a credit.
        is_last = not listed.results or (
            meta.count is not None and meta.count <= number * PAGE_SIZE
        )
        is_stuck = by_cursor and following == cursor
        return Page(listed.records, None if is_last or is_stuck else following, meta.count)

    def search(self, words: str, *, in_title: bool, size: int) -> list[Record]:
        """Search titles, or all text.

        A title is sought among all works, so that a retracted or obscure entry is found too.
        """
        query = {"search.title": words, "include_pulled": "true", "corpus": "all"}
        return self._list(query if in_title else {"search": words}, size, SEARCH_CREDITS).records

    def search_meaning(self, text: str) -> list[Record]:
        """The works whose titles and abstracts are nearest to the text in meaning."""
        return self._list({"search.semantic": text}, MEANING_RESULTS, SEARCH_CREDITS).records

    def _whole(self, filters: str) -> Iterator[Record]:
        try:
            yield from self._list(
                {"filter": filters, "corpus": "all"}, PAGE_SIZE, PAGE_CREDITS
            ).records
        except TooWideError as error:
            for half in error.halves:
                yield from self._whole(half)

    def _list(self, query: Mapping[str, str], size: int, price: int) -> "_List":
        return self._get("works", {**query, "per_page": str(size)}, price, _listed)

    def _get(
        self, path: str, query: Mapping[str, str], price: int, parse: Callable[[Reply], Parsed]
    ) -> Parsed:
        params = {name: value for name, value in query.items() if value} | {"select": FIELDS}
        request = self._transport.request(path, params)
        if len(str(request.url)) > URL_BYTES:
            raise RejectedError("its URL would be too long")
        first_wait = MEANING_SECONDS if "search.semantic" in query else 0.5
        retrying = Retrying(
            retry=retry_if_exception_type(_PassingError),
            stop=stop_after_attempt(self._attempts),
            wait=lambda it: max(
                first_wait * 2 ** (it.attempt_number - 1), _failure(it).retry_after
            ),
            before_sleep=lambda it: self.report(f"Waiting for OpenAlex ({_failure(it)})", None),
            sleep=self._transport.sleep,
            reraise=True,
        )
        step = self._step
        try:
            return retrying.wraps(self._attempt)(request, price, parse)
        except _PassingError as error:
            raise error.stop from None
        finally:
            self._step = step

    def _attempt(
        self, request: httpx.Request, price: int, parse: Callable[[Reply], Parsed]
    ) -> Parsed:
        if price and price > self.budget.left:
            raise refusals.out_of_credits(self.settings, self.budget)
        self.budget.requests += 1
        try:
            reply = self._transport.send(request)
        except httpx.TimeoutException as error:
            self._not_connected += isinstance(error, httpx.ConnectTimeout)
            raise self._network_failure("no reply in time") from None
        except httpx.HTTPError as error:
            self._not_connected += isinstance(error, httpx.ConnectError)
            fault = refusals.without_key(str(error), self.settings.key)
            raise self._network_failure(fault or "the connection failed") from None
        if reply.status == 200 or "X-RateLimit-Credits-Used" in reply.headers:
            self.budget.charge(price, reply.headers)
        try:
            parsed = parse(reply)
        except (ValueError, RecursionError):
            raise self._network_failure("a malformed reply") from None
        except RejectedError:
            raise self._error_for(Refusal.read(reply, self.settings.key), request, price) from None
        self._rejections = 0
        return parsed

    def _network_failure(self, fault: str) -> _PassingError:
        return _PassingError(fault, refusals.unavailable(self.settings, fault))

    def _error_for(self, refusal: Refusal, request: httpx.Request, price: int) -> Exception:
        settings = self.settings
        if refusal.is_about_key:
            return refusals.key_refused(settings, refusal)
        if refusal.is_daily_budget:
            return refusals.day_spent(settings, refusal.retry_after, refusal)
        halves = _halves(request.url.params.get("filter", ""))
        if refusal.reason == "wide_or_filter" and halves:
            return TooWideError(str(refusal), halves)
        if refusal.status != 429 and refusal.status < 500:
            self._rejections += 1
            if self._rejections < MOST_REJECTIONS_IN_A_ROW:
                return RejectedError(str(refusal))
            return refusals.refuses_everything(settings, refusal)
        is_keyless_search = price == SEARCH_CREDITS and not settings.key
        if is_keyless_search and refusal.status in (429, 503) and not refusal.is_rate:
            stop, longest = refusals.search_shed(settings, refusal), LONGEST_SHED_WAIT
        else:
            stop = refusals.unavailable(settings, refusal)
            longest = LONGEST_RATE_WAIT if refusal.status == 429 else LONGEST_OUTAGE_WAIT
        is_too_long = (refusal.retry_after or 0) > min(longest, self._longest_wait)
        return stop if is_too_long else _PassingError(refusal, stop)


def _failure(state: RetryCallState) -> _PassingError:
    error = state.outcome and state.outcome.exception()
    assert isinstance(error, _PassingError)
    return error


def _halves(filters: str) -> list[str]:
    """Two filters that together match the same, each with half of the widest OR. Else none."""
    *others, widest = sorted(filters.split(","), key=lambda clause: clause.count("|"))
    attribute, _, listed = widest.partition(":")
    values = listed.split("|")
    halves = [values[::2], values[1::2]] if len(values) > 1 else []
    return [",".join([*others, f"{attribute}:{'|'.join(half)}"]) for half in halves]


class _Meta(msgspec.Struct):
    count: int | None = None
    next_cursor: str | None = None


class _List(msgspec.Struct):
    results: list[Any]
    meta: _Meta | None = None

    @property
    def records(self) -> list[Record]:
        return list(filter(_is_work, self.results))


def _listed(reply: Reply) -> _List:
    if reply.status != 200:
        raise RejectedError
    return msgspec.json.decode(reply.body, type=_List)


def _single(reply: Reply) -> Record | str | None:
    """The record, the id that it was merged into, or None if there is no such work."""
    if reply.status in (404, 410):
        return None
    # Only the id is taken from a redirect, so that no other host is ever asked.
    merged = bare_id(reply.headers.get("Location", "").split("?")[0].split("/")[-1])
    if merged and reply.status in (301, 302, 307, 308):
        return merged
    if reply.status != 200:
        raise RejectedError
    record = msgspec.json.decode(reply.body, type=Record)
    if not _is_work(record):
        raise ValueError("not a work")
    return record


def _is_work(record: object) -> bool:
    return isinstance(record, dict) and bool(bare_id(record.get("id")))
