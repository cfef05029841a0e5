"""The OpenAlex API over HTTP: its limits, its refusals and its redirects."""

import math
import time
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from time import sleep
from typing import Any, TypeVar
from urllib.parse import quote

import httpx
import msgspec

from citewalk.api.progress import Progress, no_progress
from citewalk.errors import BusyError, CitewalkError, InvalidInputError, UnavailableError
from citewalk.harvest.budget import (
    PAGE_CREDITS,
    SEARCH_CREDITS,
    SINGLE_CREDITS,
    Budget,
    header_number,
)
from citewalk.harvest.settings import KEY_VARIABLES, Settings
from citewalk.harvest.works import FIELDS, Record, bare_id

PAGE_SIZE = 100
FILTER_VALUES = 100
URL_CHARACTERS = 4000
FILTER_CHARACTERS = 3200
"""Leaves room in a URL for the host, the fields and a cursor."""
SECONDS_BETWEEN_REQUESTS = 0.0125
ATTEMPTS = 4
TIMEOUT = httpx.Timeout(30, connect=10)
LONGEST_REPLY_SECONDS = 120
LONGEST_WAIT_SECONDS = 60
REPLY_BYTES = 128 << 20
MOST_REDIRECTS = 4
MOST_REJECTIONS_IN_A_ROW = 5

Parsed = TypeVar("Parsed")


class StoppedError(Exception):
    """Nothing more can be fetched for now. `error` is to be raised if nothing was fetched."""

    def __init__(self, error: CitewalkError) -> None:
        super().__init__(str(error))
        self.error = error


class RejectedError(Exception):
    """This request will not do, though others may."""


@dataclass(frozen=True)
class Page:
    records: list[Record]
    next_cursor: str | None


@dataclass(frozen=True)
class _Reply:
    status: int
    headers: httpx.Headers
    body: bytes


def one_filter(values: Iterable[str]) -> list[str]:
    """As many of the first values as one OR filter holds."""
    taken: list[str] = []
    length = 0
    for value in values:
        length += len(quote(f"{value}|", safe=""))
        if len(taken) == FILTER_VALUES or (taken and length > FILTER_CHARACTERS):
            break
        taken.append(value)
    return taken


class Client:
    def __init__(
        self, settings: Settings, budget: Budget, progress: Progress = no_progress
    ) -> None:
        self.budget = budget
        self._settings = settings
        self._progress = progress
        self._last_request = -math.inf
        self._rejections = 0
        headers = {"User-Agent": "citewalk", "Accept": "application/json"}
        if settings.key:
            headers["Authorization"] = f"Bearer {settings.key}"
        self._http = httpx.Client(
            base_url=settings.url,
            headers=headers,
            timeout=TIMEOUT,
            # A proxy cannot reach this machine's own ports.
            trust_env=settings.url.host not in ("localhost", "127.0.0.1", "::1"),
        )

    def close(self) -> None:
        self._http.close()

    def work(self, name: str) -> Record | None:
        """One work, by "W123", "doi:10..." or "pmid:123". These spellings cost nothing."""
        for _ in range(MOST_REDIRECTS):
            path = f"works/{quote(name, safe=':/')}"
            found = self._get(path, {}, SINGLE_CREDITS, _single)
            if not isinstance(found, str):
                return found
            name = found
        raise RejectedError("it redirects in a circle")

    def page(self, filters: str, *, sort: str = "", cursor: str = "") -> Page:
        query = {"filter": filters, "per_page": str(PAGE_SIZE), "sort": sort, "cursor": cursor}
        return self._get("works", query, PAGE_CREDITS, _page)

    def search(self, words: str, *, in_title: bool, size: int) -> list[Record]:
        query = {"filter": f"title.search:{words}"} if in_title else {"search": words}
        return self._get("works", query | {"per_page": str(size)}, SEARCH_CREDITS, _page).records

    def out_of_credits(self) -> StoppedError:
        if self.budget.is_bound_by_server:
            return self._day_is_spent(self.budget.reset_seconds)
        # With less than a search's price, another run would stop at the same entry.
        advice = (
            "Run it again to go on, or raise --budget."
            if self.budget.limit >= SEARCH_CREDITS
            else f"To go on, raise --budget: a page costs {PAGE_CREDITS}, and a search for a title "
            f"{SEARCH_CREDITS}."
        )
        return StoppedError(
            InvalidInputError(f"The budget of {self.budget.limit:,} credits ran out. {advice}")
        )

    def _get(
        self, path: str, query: Mapping[str, str], price: int, parse: Callable[[_Reply], Parsed]
    ) -> Parsed:
        params = {name: value for name, value in query.items() if value} | {"select": FIELDS}
        request = self._http.build_request("GET", path, params=params)
        if len(str(request.url)) > URL_CHARACTERS:
            raise RejectedError("its URL would be too long")
        for attempt in range(1, ATTEMPTS + 1):
            wait = 0.25 * 2**attempt
            try:
                reply = self._send(request, price)
                if reply.status != 429 and reply.status < 500:
                    return self._accept(reply, parse)
                fault, wait = f"status {reply.status}", max(wait, _retry_after(reply.headers) or 0)
            except httpx.TimeoutException:
                fault = "no reply in time"
            except httpx.HTTPError as error:
                fault = self._without_key(str(error)) or "the connection failed"
            except (ValueError, RecursionError):
                fault = "a malformed reply"
            if wait > LONGEST_WAIT_SECONDS:
                fault += f", and a request to wait {_duration(wait)}"
                break
            if attempt < ATTEMPTS:
                self._progress(f"Waiting for OpenAlex ({fault})", None)
                sleep(wait)
        raise StoppedError(
            UnavailableError(
                f"OpenAlex at {self._settings.url.host} is not answering ({fault}). "
                "Run it again later to go on."
            )
        )

    def _send(self, request: httpx.Request, price: int) -> _Reply:
        if price and price > self.budget.left:
            raise self.out_of_credits()
        time.sleep(max(0, self._last_request + SECONDS_BETWEEN_REQUESTS - time.monotonic()))
        self._last_request = time.monotonic()
        self.budget.requests += 1
        response, body = self._http.send(request, stream=True), bytearray()
        try:
            if response.is_success or "X-RateLimit-Credits-Used" in response.headers:
                self.budget.charge(price, response.headers)
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > REPLY_BYTES:
                    raise ValueError("too long")
                if time.monotonic() - self._last_request > LONGEST_REPLY_SECONDS:
                    raise httpx.ReadTimeout("too slow")
        finally:
            response.close()
        if response.status_code == 429 and b"insufficient budget" in body.lower():
            raise self._day_is_spent(_retry_after(response.headers))
        return _Reply(response.status_code, response.headers, bytes(body))

    def _accept(self, reply: _Reply, parse: Callable[[_Reply], Parsed]) -> Parsed:
        if reply.status == 401:
            advice = "Check the key in" if self._settings.key else "Put a key in"
            raise StoppedError(
                InvalidInputError(f"OpenAlex refused to sign you in. {advice} {KEY_VARIABLES[0]}.")
            )
        try:
            parsed = parse(reply)
        except RejectedError:
            fault = f"status {reply.status}{self._explanation(reply)}"
            self._rejections += 1
            if self._rejections < MOST_REJECTIONS_IN_A_ROW:
                raise RejectedError(fault) from None
            raise StoppedError(
                UnavailableError(f"OpenAlex at {self._settings.url.host} refuses ({fault}).")
            ) from None
        self._rejections = 0
        return parsed

    def _explanation(self, reply: _Reply) -> str:
        try:
            return f": {self._without_key(str(msgspec.json.decode(reply.body)['message']))[:200]}"
        except (ValueError, RecursionError, LookupError, TypeError):
            return ""

    def _without_key(self, text: str) -> str:
        return text.replace(self._settings.key, "[key]") if self._settings.key else text

    def _day_is_spent(self, seconds: float | None) -> StoppedError:
        when = f"in {_duration(seconds)}" if seconds else "tomorrow"
        advice = "" if self._settings.key else f" A free key in {KEY_VARIABLES[0]} gives more."
        return StoppedError(
            BusyError(f"OpenAlex's daily budget ran out. Run it again {when} to go on.{advice}")
        )


class _Meta(msgspec.Struct):
    count: int | None = None
    next_cursor: str | None = None


class _List(msgspec.Struct):
    results: list[Any]
    meta: _Meta | None = None


def _page(reply: _Reply) -> Page:
    if reply.status != 200:
        raise RejectedError
    listed = msgspec.json.decode(reply.body, type=_List)
    meta = listed.meta or _Meta()
    # A list that fits one page still has a cursor, to an empty page that would cost a credit.
    is_last = not listed.results or meta.count == len(listed.results)
    return Page(list(filter(_is_work, listed.results)), None if is_last else meta.next_cursor)


def _single(reply: _Reply) -> Record | str | None:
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


def _retry_after(headers: httpx.Headers) -> float | None:
    if (seconds := header_number(headers, "Retry-After")) is not None:
        return seconds
    try:
        return max(0, parsedate_to_datetime(headers["Retry-After"]).timestamp() - time.time())
    except (KeyError, ValueError):
        return None


def _duration(seconds: float) -> str:
    if seconds > 5400:
        return f"{math.ceil(seconds / 3600)} hours"
    return f"{math.ceil(seconds / 60)} minutes" if seconds > 60 else "a minute"
