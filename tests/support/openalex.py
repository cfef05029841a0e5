"""A loopback stand-in for the OpenAlex API, which refuses what the real service refuses.

Its rules are those that OpenAlex documented in December 2026. Its messages are its own.
"""

import base64
import re
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass, field
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

import msgspec

from tests.support.openalex_works import Json, Literature, words_of

NOT_FOUND = b"<!doctype html>\n<html lang=en>\n<title>404 Not Found</title>\n<h1>Not Found</h1>\n"
SHED = "Searches without a key are paused under heavy load."
SEARCHES = {"search": "text", "search.title": "title", "search.semantic": "text"}
PARAMETERS = {
    *SEARCHES,
    *("filter", "sort", "select", "cursor", "page", "per_page", "per-page"),
    *("corpus", "include_pulled", "mailto"),
}
ALIASES = {"ids.openalex": "openalex", "ids.pmid": "pmid", "author.id": "authorships.author.id"}
ATTRIBUTES = {
    *("openalex", "doi", "pmid", "cites", "publication_year"),
    *("authorships.author.id", "primary_topic.id", "locations.landing_page_url"),
}
SECONDS_TO_MIDNIGHT = 30_000


@dataclass
class Reply:
    status: int
    body: bytes | Json = b""
    headers: dict[str, str] = field(default_factory=dict)
    delay: float = 0


@dataclass(frozen=True)
class Request:
    url: str
    path: str
    query: dict[str, str]
    authorization: str | None

    @property
    def key(self) -> str:
        return (self.authorization or "").removeprefix("Bearer ")

    @property
    def is_search(self) -> bool:
        return bool(SEARCHES.keys() & self.query.keys())

    @property
    def price(self) -> int:
        is_single = self.path.startswith("/works/") and "doi.org" not in self.path
        return 0 if is_single or self.path == "/rate-limit" else 10 if self.is_search else 1


class InvalidQueryError(Exception):
    pass


class StandIn:
    """`interfere` sees each request first, and may answer in the server's place."""

    def __init__(self, literature: Literature, daily_credits: int = 1000) -> None:
        self.literature = literature
        self.daily_credits = daily_credits
        """Without a key. A key gets ten times as many."""
        self.keys: dict[str, bool] = {}
        """The known keys, each with whether it is activated."""
        self.keyless_rate, self.keyed_rate = 10, 30
        self.new_account: tuple[int, float] | None = None
        """If set, a key gets so many credits in so many seconds."""
        self.sheds_with: int | None = None
        """If set, the status for a search without a key."""
        self.merged_status = 301
        self.tells_remaining = True
        self.interfere: Callable[[Request], Reply | None] = lambda request: None
        self.requests: list[Request] = []
        self.statuses = Counter[int]()
        self.credits = 0
        self._hidden: set[str] = set()
        self._recent: defaultdict[tuple[str, str], deque[float]] = defaultdict(deque)
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _handler(self._answer))
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self) -> Self:
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_: object) -> None:
        self._server.shutdown()
        self._server.server_close()

    def as_of(self, name: str | None) -> None:
        """Serve nothing later than that paper, nor the paper itself, and begin a new day."""
        days, self._hidden = self.literature.days, set()
        if name:
            own = self.literature.work_id(name)
            self._hidden = {own, *(work for work, day in days.items() if day > days[own])}
        self.requests, self.credits = [], 0

    def _answer(self, request: Request) -> Reply:
        self.requests.append(request)
        reply = (
            self.interfere(request)
            or self._refuse_caller(request)
            or self._refuse_pace(request)
            or self._meter(request)
        )
        self.statuses[reply.status] += 1
        return reply

    def _refuse_caller(self, request: Request) -> Reply | None:
        if request.key and request.key not in self.keys:
            return _error(401, "No such key is known.")
        if request.key and not self.keys[request.key]:
            return _error(403, "Follow the link that was mailed to you.", code="key_not_activated")
        if not request.key and request.query.get("cursor", "*") != "*":
            return _error(401, "Only a key may follow a cursor.")
        if not request.key and request.path == "/rate-limit":
            return _error(401, "Only a key has an account to show.")
        if re.search("(created|updated)_date:", request.query.get("filter", "")):
            return _error(403, "That filter is for paid plans.")
        return None

    def _refuse_pace(self, request: Request) -> Reply | None:
        topics = re.search(r"topic\.id:([^,]*)", request.query.get("filter", ""))
        rates = {"requests_per_second": self.keyed_rate if request.key else self.keyless_rate}
        if "search.semantic" in request.query:
            rates["semantic_search"] = 1
        if topics and topics[1].count("|") >= 10:
            rates["wide_or_filter"] = 1
        for reason, rate in rates.items():
            if not self._admit(request.key, reason, 1, rate, 1):
                return _error(429, f"At most {rate} such requests a second.", 1, reason=reason)
        if request.key and self.new_account:
            credits, seconds = self.new_account
            if not self._admit(request.key, "credits", request.price, credits, seconds):
                return _error(429, "New accounts spend slowly.", seconds, reason="first_dollar")
        if self.sheds_with and request.is_search and not request.key:
            return _error(self.sheds_with, SHED, 60)
        return None

    def _admit(self, key: str, kind: str, amount: int, most: int, seconds: float) -> bool:
        recent, now = self._recent[key, kind], time.monotonic()
        while recent and recent[0] <= now - seconds:
            recent.popleft()
        if len(recent) + amount > most:
            return False
        recent.extend([now] * amount)
        return True

    def _meter(self, request: Request) -> Reply:
        limit = self.daily_credits * (10 if request.key else 1)
        if request.price and self.credits + request.price > limit:
            message = "Today's credits are spent."
            return _error(429, message, SECONDS_TO_MIDNIGHT, reason="daily_budget")
        if request.path == "/rate-limit":
            return Reply(200, {"rate_limit": {"credits_remaining": limit - self.credits}})
        try:
            reply = self._serve(request)
        except InvalidQueryError as error:
            return _error(400, str(error))
        self.credits += request.price
        reply.headers["X-RateLimit-Credits-Used"] = str(request.price)
        if self.tells_remaining:
            reply.headers |= {
                "X-RateLimit-Limit": str(limit),
                "X-RateLimit-Remaining": str(limit - self.credits),
                "X-RateLimit-Onetime-Remaining": "0",
                "X-RateLimit-Prepaid-Remaining-USD": "0",
                "X-RateLimit-Reset": str(SECONDS_TO_MIDNIGHT),
            }
        return reply

    def _serve(self, request: Request) -> Reply:
        if len(self.url + request.url) > 8190:
            raise InvalidQueryError("The URL is too long.")
        if unknown := request.query.keys() - PARAMETERS:
            raise InvalidQueryError(f"{unknown.pop()} is not a valid parameter.")
        if request.path == "/works":
            return Reply(200, self._list(request))
        name = request.path.removeprefix("/works/").replace("https://doi.org/", "doi:")
        if name in self.literature.merged and self.merged_status == 301:
            location = f"{self.url}/works/{self.literature.merged[name]}"
            return Reply(301, headers={"Location": location})
        kind, value = name.split(":", 1) if ":" in name else ("openalex", name)
        # Only the filter is documented to look at a work's other DOIs.
        if found := self._having("own_doi" if kind == "doi" else kind, value):
            return Reply(200, self._record(min(found), request.query))
        return Reply(404, NOT_FOUND)

    def _list(self, request: Request) -> Json:
        query = request.query
        size = int(query.get("per_page") or query.get("per-page") or 25)
        number = int(query.get("page", 1))
        if not 1 <= size <= 100:
            raise InvalidQueryError("per-page must be between 1 and 100.")
        if not 1 <= number * size <= 10_000 or {"page", "cursor"} <= query.keys():
            raise InvalidQueryError("Numbered pages reach 10,000 results, and take no cursor.")
        found = self._ranked(request)
        start = _offset(query["cursor"]) if "cursor" in query else (number - 1) * size
        page = found[start : start + size]
        meta: Json = {"count": len(found), "page": number, "per_page": size}
        if "cursor" in query:
            after = base64.b64encode(f"after {start + size}".encode()).decode()
            meta |= {"page": None, "next_cursor": after if page else None}
        return {"meta": meta, "results": [self._record(it, query) for it in page], "group_by": []}

    def _ranked(self, request: Request) -> list[str]:
        query, found = request.query, self.literature.names.keys() - self._hidden
        if query.get("corpus") != "all":
            found -= self._having("is_xpac", "true")
        if request.is_search and query.get("include_pulled") != "true":
            found -= self._having("is_pulled", "true")
        for condition in filter(None, query.get("filter", "").split(",")):
            found &= self._filtered(condition)
        if meaning := query.get("search.semantic"):
            if len(meaning) > 1500 or "_date:" in query.get("filter", ""):
                raise InvalidQueryError("Give at most 1,500 characters, and no date but a year.")
            query = query | {"search.semantic": " OR ".join(words_of(meaning))}
        scores = Counter[str]()
        for name in SEARCHES.keys() & query.keys():
            scores = self._searched(SEARCHES[name], query[name])
            found &= scores.keys()
        orders: dict[str, Callable[[str], tuple[Any, ...]]] = {
            "": lambda work: (scores[work], -len(self._paper(work).get("title") or ""), work),
            "publication_date:desc": lambda work: (self.literature.days[work], work),
            "cited_by_count:desc": lambda work: (self._citations(work), work),
        }
        if query.get("sort", "") not in orders:
            raise InvalidQueryError(f"{query['sort']} is not a valid sort.")
        return sorted(found, key=orders[query.get("sort", "")], reverse=True)[
            : 50 if meaning else None
        ]

    def _filtered(self, condition: str) -> set[str]:
        attribute, _, value = condition.partition(":")
        attribute, values = ALIASES.get(attribute, attribute), value.split("|")
        if not all(values) or len(values) > 100 or "!" in value:
            raise InvalidQueryError(f"Invalid values for {attribute}: give 1 to 100.")
        if attribute == "from_publication_date":
            return {work for work, day in self.literature.days.items() if day >= value}
        if attribute not in ATTRIBUTES:
            raise InvalidQueryError(f"{attribute} is not a valid field.")
        if attribute in ("openalex", "cites"):
            if not re.fullmatch(r"W\d+(\|W\d+)*", value):
                raise InvalidQueryError(f"{value} is not a valid OpenAlex ID.")
            values = [self.literature.merged.get(work, work) for work in values]
        if attribute == "doi":
            values = [doi.removeprefix("https://doi.org/") for doi in values]
        return set().union(*(self._having(attribute, it) for it in values))

    def _searched(self, where: str, words: str) -> Counter[str]:
        """Every word must be there, unless OR stands between. There is no stemming."""
        scores = Counter[str]()
        for branch in words.split(" OR "):
            if having := [self._having(where, word) for word in words_of(branch)]:
                scores.update(set.intersection(*having))
        return scores

    def _having(self, attribute: str, value: str) -> set[str]:
        return self.literature.index.get((attribute, value.lower()), set()) - self._hidden

    def _paper(self, work: str) -> Json:
        return self.literature.papers[self.literature.names[work]]

    def _citations(self, work: str) -> int:
        return self._paper(work).get("citations") or len(self._having("cites", work))

    def _record(self, work: str, query: dict[str, str]) -> Json:
        record = self.literature.record(
            work, self._citations(work), lambda it: it not in self._hidden
        )
        fields = query["select"].split(",") if "select" in query else list(record)
        if unknown := set(fields) - record.keys():
            raise InvalidQueryError(f"{unknown.pop()} is not a valid select field.")
        return {name: record[name] for name in fields}


def _offset(cursor: str) -> int:
    try:
        return 0 if cursor == "*" else int(base64.b64decode(cursor).removeprefix(b"after "))
    except ValueError:
        raise InvalidQueryError("Invalid cursor value.") from None


def _error(status: int, message: str, retry_after: float | None = None, **more: str) -> Reply:
    headers = {"Retry-After": str(retry_after)} if retry_after else {}
    return Reply(status, {"error": HTTPStatus(status).phrase, "message": message, **more}, headers)


def _handler(answer: Callable[[Request], Reply]) -> type[BaseHTTPRequestHandler]:
    class Handler(BaseHTTPRequestHandler):
        protocol_version = "HTTP/1.1"
        disable_nagle_algorithm = True

        def do_GET(self) -> None:
            url = urlsplit(self.path)
            query = dict(parse_qsl(url.query, keep_blank_values=True))
            reply = answer(
                Request(self.path, unquote(url.path), query, self.headers.get("Authorization"))
            )
            if reply.delay:
                time.sleep(reply.delay)
                self.close_connection = True
                return
            is_json = isinstance(reply.body, dict)
            body = reply.body if isinstance(reply.body, bytes) else msgspec.json.encode(reply.body)
            self.send_response(reply.status)
            self.send_header("Content-Type", "application/json" if is_json else "text/html")
            for name, value in {"Content-Length": str(len(body)), **reply.headers}.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: Any, **__: Any) -> None:
            return None

    return Handler
