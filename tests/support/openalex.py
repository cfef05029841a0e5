"""A loopback stand-in for the OpenAlex API, serving papers in the native format.

A paper may also have "arxiv", "pmid", "second_doi", "topic", "citations" (to overstate its count)
and "work" (fields that replace those of its record). Replies have the shape of recorded ones.
"""

import base64
import re
import threading
import time
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Self
from urllib.parse import parse_qsl, unquote, urlsplit

import msgspec

from citewalk.text.stopwords import STOP_WORDS

Json = dict[str, Any]

SITE = "https://openalex.org/"
FIRST_NUMBER = 2_000_000_000
NOT_FOUND = b"<!doctype html>\n<html lang=en>\n<title>404 Not Found</title>\n<h1>Not Found</h1>\n"
PARAMETERS = {"filter", "search", "sort", "select", "cursor", "per_page", "per-page", "mailto"}
ALIASES = {
    "ids.openalex": "openalex",
    "ids.pmid": "pmid",
    "author.id": "authorships.author.id",
    "display_name.search": "title.search",
}
ATTRIBUTES = {
    "openalex",
    "doi",
    "pmid",
    "cites",
    "authorships.author.id",
    "primary_topic.id",
    "locations.landing_page_url",
}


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
    def is_search(self) -> bool:
        return "search" in self.query or ".search:" in self.query.get("filter", "")


class InvalidQueryError(Exception):
    pass


def words_of(text: str) -> set[str]:
    return set(re.findall(r"\w+", text.lower())) - STOP_WORDS


class Literature:
    """Works and their indexes. A reference to no paper names a deleted work."""

    def __init__(self, papers: Iterable[Json], merged: Mapping[str, str] | None = None) -> None:
        self.papers = {paper["id"]: paper for paper in papers}
        self._numbers: dict[tuple[str, str], int] = {}
        self.names = {self.work_id(name): name for name in self.papers}
        self.merged = {self.work_id(old): self.work_id(new) for old, new in (merged or {}).items()}
        self.days = {
            work: self.papers[name].get("date") or f"{self.papers[name].get('year') or 9999}-12-31"
            for work, name in self.names.items()
        }
        self.index: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for work, name in self.names.items():
            for attribute, values in self._indexed(work, self.papers[name]).items():
                for value in filter(None, values):
                    self.index[attribute, value.lower()].add(work)

    def work_id(self, name: str) -> str:
        return self._id("W", name)

    def _id(self, kind: str, name: str) -> str:
        number = self._numbers.setdefault((kind, name), FIRST_NUMBER + len(self._numbers))
        return f"{kind}{number}"

    def _indexed(self, work: str, paper: Json) -> dict[str, Iterable[str | None]]:
        title = words_of(paper.get("title") or "")
        return {
            "openalex": [work],
            "doi": [_doi(paper)],
            "any_doi": [_doi(paper), paper.get("second_doi")],
            "pmid": [paper.get("pmid")],
            "cites": map(self.work_id, paper.get("references") or []),
            "authorships.author.id": [self._id("A", it) for it in paper.get("authors") or []],
            "primary_topic.id": [paper.get("topic") and self._id("T", paper["topic"])],
            "locations.landing_page_url": _pages(paper),
            "title": title,
            "text": title | words_of(paper.get("abstract") or ""),
        }

    def record(self, work: str, citations: int, is_visible: Callable[[str], bool]) -> Json:
        paper = self.papers[self.names[work]]
        doi, venue = _doi(paper), paper.get("venue")
        source = {"id": SITE + self._id("S", venue), "display_name": venue} if venue else None
        locations = [{"landing_page_url": page, "source": None} for page in _pages(paper)]
        topic = paper.get("topic") and {
            "id": SITE + self._id("T", paper["topic"]),
            "display_name": paper["topic"],
        }
        positions = defaultdict(list)
        for position, word in enumerate((paper.get("abstract") or "").split()):
            positions[word].append(position)
        references = map(self.work_id, paper.get("references") or [])
        pmid = paper.get("pmid") and f"https://pubmed.ncbi.nlm.nih.gov/{paper['pmid']}"
        ids = {"openalex": SITE + work, "doi": doi and f"https://doi.org/{doi}", "pmid": pmid}
        record: Json = {
            "id": SITE + work,
            "doi": ids["doi"],
            "title": paper.get("title"),
            "display_name": paper.get("title"),
            "publication_year": paper.get("year"),
            "publication_date": self.days[work] if paper.get("year") else None,
            "ids": {name: value for name, value in ids.items() if value},
            "type": "article",
            "primary_location": {"landing_page_url": ids["doi"], "source": source},
            "locations": locations,
            "authorships": [
                {
                    "author": {"id": SITE + self._id("A", name), "display_name": name},
                    "raw_author_name": name,
                }
                for name in (paper.get("authors") or [])[:100]
            ],
            "biblio": dict.fromkeys(("volume", "issue", "first_page", "last_page")),
            "cited_by_count": paper.get("citations", citations),
            "is_retracted": bool(paper.get("retracted")),
            "primary_topic": topic or None,
            "topics": [topic] if topic else [],
            "keywords": [
                {"id": f"{SITE}keywords/{word}", "display_name": word, "score": 0.5}
                for word in paper.get("keywords") or []
            ],
            "referenced_works": [
                SITE + it for it in references if it not in self.names or is_visible(it)
            ],
            "abstract_inverted_index": positions or None,
        }
        return record | dict(paper.get("work", {}))


def _doi(paper: Json) -> str | None:
    return paper.get("doi") or (paper.get("arxiv") and f"10.48550/arxiv.{paper['arxiv']}")


def _pages(paper: Json) -> list[str]:
    return [f"http://arxiv.org/abs/{paper['arxiv']}"] if paper.get("arxiv") else []


class StandIn:
    """`interfere` sees each request first, and may answer in the server's place."""

    def __init__(self, literature: Literature, daily_credits: int = 1000) -> None:
        self.literature = literature
        self.daily_credits = daily_credits
        self.requests_per_second = 100
        self.merged_status = 301
        self.tells_remaining = True
        self.interfere: Callable[[Request], Reply | None] = lambda request: None
        self.requests: list[Request] = []
        self.statuses = Counter[int]()
        self.credits = 0
        self._hidden: set[str] = set()
        self._recent: deque[float] = deque()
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
        reply = self.interfere(request) or self._meter(request)
        self.statuses[reply.status] += 1
        return reply

    def _meter(self, request: Request) -> Reply:
        self._recent.append(now := time.monotonic())
        while self._recent[0] < now - 1:
            self._recent.popleft()
        if len(self._recent) > self.requests_per_second:
            return _error(429, "Rate limit exceeded: 100 requests per second.", retry_after=1)
        is_free = request.path.startswith("/works/") and "doi.org" not in request.path
        price = 0 if is_free else 10 if request.is_search else 1
        if self.credits + price > self.daily_credits:
            return _error(429, "Insufficient budget. Resets at midnight UTC.", retry_after=30_000)
        try:
            reply = self._serve(request)
        except InvalidQueryError as error:
            return _error(400, str(error))
        self.credits += price
        reply.headers["X-RateLimit-Credits-Used"] = str(price)
        if self.tells_remaining:
            reply.headers |= {
                "X-RateLimit-Limit": str(self.daily_credits),
                "X-RateLimit-Remaining": str(self.daily_credits - self.credits),
                "X-RateLimit-Onetime-Remaining": "0",
                "X-RateLimit-Prepaid-Remaining-USD": "0",
                "X-RateLimit-Reset": "30000",
            }
        return reply

    def _serve(self, request: Request) -> Reply:
        if len(self.url + request.url) > 4094:
            raise InvalidQueryError("Request Line is too large.")
        if unknown := request.query.keys() - PARAMETERS:
            raise InvalidQueryError(f"{unknown.pop()} is not a valid parameter.")
        if request.path == "/works":
            return Reply(200, self._list(request.query))
        name = request.path.removeprefix("/works/").replace("https://doi.org/", "doi:")
        if name in self.literature.merged and self.merged_status == 301:
            location = f"{self.url}/works/{self.literature.merged[name]}"
            return Reply(301, headers={"Location": location})
        kind, value = name.split(":", 1) if ":" in name else ("openalex", name)
        if found := self._having({"doi": "any_doi"}.get(kind, kind), value):
            return Reply(200, self._record(min(found), request.query))
        return Reply(404, NOT_FOUND)

    def _list(self, query: dict[str, str]) -> Json:
        size = int(query.get("per_page") or query.get("per-page") or 25)
        if not 1 <= size <= 100:
            raise InvalidQueryError("per-page must be between 1 and 100.")
        found = self.literature.names.keys() - self._hidden
        for condition in filter(None, query.get("filter", "").split(",")):
            found &= self._filtered(condition)
        scores = self._searched("text", query["search"]) if "search" in query else None
        if scores is not None:
            found &= scores.keys()
        orders: dict[str, Callable[[str], tuple[Any, ...]]] = {
            "": lambda work: (scores[work] if scores else 0, -self._title_length(work), work),
            "publication_date:desc": lambda work: (self.literature.days[work], work),
            "cited_by_count:desc": lambda work: (len(self._having("cites", work)), work),
        }
        if query.get("sort", "") not in orders:
            raise InvalidQueryError(f"{query['sort']} is not a valid sort.")
        start = _offset(query.get("cursor", "*"))
        page = sorted(found, key=orders[query.get("sort", "")], reverse=True)[start : start + size]
        meta: Json = {"count": len(found), "db_response_time_ms": 1, "page": 1, "per_page": size}
        if "cursor" in query:
            after = base64.b64encode(f"after {start + size}".encode()).decode()
            meta |= {"page": None, "next_cursor": after if page else None}
        return {"meta": meta, "results": [self._record(it, query) for it in page], "group_by": []}

    def _filtered(self, condition: str) -> set[str]:
        attribute, _, value = condition.partition(":")
        attribute, values = ALIASES.get(attribute, attribute), value.split("|")
        if not all(values) or len(values) > 100 or "!" in value:
            raise InvalidQueryError(f"Invalid values for {attribute}: give 1 to 100.")
        if attribute == "title.search":
            return {work for words in values for work in self._searched("title", words)}
        if attribute not in ATTRIBUTES:
            raise InvalidQueryError(f"{attribute} is not a valid field.")
        if attribute in ("openalex", "cites") and not re.fullmatch(r"W\d+(\|W\d+)*", value):
            raise InvalidQueryError(f"{value} is not a valid OpenAlex ID.")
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

    def _title_length(self, work: str) -> int:
        return len(self.literature.papers[self.literature.names[work]].get("title") or "")

    def _record(self, work: str, query: dict[str, str]) -> Json:
        citations = len(self._having("cites", work))
        record = self.literature.record(work, citations, lambda it: it not in self._hidden)
        fields = query["select"].split(",") if "select" in query else list(record)
        if unknown := set(fields) - record.keys():
            raise InvalidQueryError(f"{unknown.pop()} is not a valid select field.")
        return {name: record[name] for name in fields}


def _offset(cursor: str) -> int:
    try:
        return 0 if cursor == "*" else int(base64.b64decode(cursor).removeprefix(b"after "))
    except ValueError:
        raise InvalidQueryError("Invalid cursor value.") from None


def _error(status: int, message: str, retry_after: int | None = None) -> Reply:
    headers = {"Retry-After": str(retry_after)} if retry_after else {}
    kind = "Rate limit exceeded" if status == 429 else "Invalid query parameters error."
    return Reply(status, {"error": kind, "message": message}, headers)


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
