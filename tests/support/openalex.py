"""A loopback stand-in for the OpenAlex API, which refuses what the real service refuses.

Its rules are those that OpenAlex documented in December 2026. Its messages are its own, and so is
the order of its results: its meaning search compares words, where the real one compares embeddings.
"""

import base64
import math
import re
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable
from dataclasses import dataclass
from http import HTTPStatus
from typing import Any

from tests.support.openalex_works import Json, Literature, words_of
from tests.support.stand_in import HttpRequest, LoopbackServer, Reply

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


@dataclass(frozen=True)
class Request(HttpRequest):
    @property
    def authorization(self) -> str | None:
        return self.headers.get("authorization")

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


class StandIn(LoopbackServer):
    """`interfere` sees each request first, and may answer in the server's place."""

    def __init__(self, literature: Literature, daily_credits: int = 1000) -> None:
        super().__init__(lambda it: self._answer(Request(**vars(it))))
        self.literature = literature
        self.daily_credits = daily_credits
        """Without a key. A key gets ten times as many."""
        self.keys: dict[str, bool] = {}
        """The known keys, each with whether it is activated."""
        self.keyless_rate, self.keyed_rate, self.meaning_rate = 10, 30, 1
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

    def as_of(self, name: str | None) -> None:
        """Serve nothing later than that paper, nor the paper itself, and begin a new day."""
        days, self._hidden = self.literature.days, set()
        if name:
            own = self.literature.work_id(name)
            self._hidden = {own, *(work for work, day in days.items() if day > days[own])}
        self.requests, self.credits = [], 0

    def until(self, day: str) -> None:
        """Serve only what was published and "indexed" by that day, and begin a new day."""
        self._hidden = {
            work
            for work, own in self.literature.days.items()
            if max(own, self._paper(work).get("indexed", "")) > day
        }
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
            rates["semantic_search"] = self.meaning_rate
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
        if len(SEARCHES.keys() & query.keys()) > 1:
            raise InvalidQueryError("Give only one search parameter.")
        if "search.semantic" in query:
            _check_meaning_search(query, size)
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
        meaning, scores = query.get("search.semantic"), defaultdict[str, float](float)
        for name in SEARCHES.keys() & query.keys():
            words = query[name]
            scores |= self._nearest(words) if meaning else self._searched(SEARCHES[name], words)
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
            if not re.fullmatch(r"\d{4}-\d\d-\d\d", value):
                raise InvalidQueryError(f"{value} is not a date like 2020-05-17.")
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

    def _searched(self, where: str, words: str) -> dict[str, float]:
        """Every word must be there, unless OR or NOT says otherwise. There is no stemming."""
        if words.count('"') % 2 or words.count("(") != words.count(")"):
            raise InvalidQueryError("The search has an unclosed quote or bracket.")
        wanted, *unwanted = re.split(r"\bNOT\b", words)
        scores = defaultdict[str, float](float)
        for branch in wanted.split(" OR "):
            if having := [self._having(where, word) for word in words_of(branch)]:
                for work in set.intersection(*having):
                    scores[work] += 1
        for word in words_of(wanted):
            for work in self._having("title", word) & scores.keys():
                scores[work] += 0.01
        barred = set().union(*(self._having(where, it) for it in words_of(" ".join(unwanted))))
        return {work: score for work, score in scores.items() if work not in barred}

    def _nearest(self, text: str) -> dict[str, float]:
        """Rare words that a work shares with the text count most, and a long work less."""
        scores = defaultdict[str, float](float)
        for word in sorted(words_of(text)):
            having = self._having("text", word)
            weight = math.log(1 + len(self.literature.names) / (len(having) or 1)) ** 2
            for work in having:
                scores[work] += weight
        return {
            work: it / (20 + self.literature.lengths[work]) ** 0.5 for work, it in scores.items()
        }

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


def _check_meaning_search(query: dict[str, str], size: int) -> None:
    if not 0 < len(query["search.semantic"].strip()) <= 1500:
        raise InvalidQueryError("A meaning search takes 1 to 1,500 characters.")
    if "_date:" in query.get("filter", ""):
        raise InvalidQueryError("A meaning search takes no date but publication_year.")
    if size > 50 or "cursor" in query:
        raise InvalidQueryError("A meaning search gives at most 50 works, and takes no cursor.")


def _offset(cursor: str) -> int:
    try:
        return 0 if cursor == "*" else int(base64.b64decode(cursor).removeprefix(b"after "))
    except ValueError:
        raise InvalidQueryError("Invalid cursor value.") from None


def _error(status: int, message: str, retry_after: float | None = None, **more: str) -> Reply:
    headers = {"Retry-After": str(retry_after)} if retry_after else {}
    return Reply(status, {"error": HTTPStatus(status).phrase, "message": message, **more}, headers)
