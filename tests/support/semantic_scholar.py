"""A loopback stand-in for the lists of Semantic Scholar's Graph API, with that service's refusals.

Its rules are those documented in December 2026, and its items have the shape of recorded ones.
It serves papers and contexts in the native format. A paper may also have "mag", "withheld" (its
publisher hides its references) and "unknown" (the service lacks it).
"""

import hashlib
import math
import time
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable
from typing import Any

from tests.support.stand_in import HttpRequest, LoopbackServer, Reply

Json = dict[str, Any]

PREFIX = "/graph/v1/paper/"
ENDS = {"references": "citedPaper", "citations": "citingPaper"}
IDS = {"DOI": "doi", "ArXiv": "arxiv", "PubMed": "pmid", "MAG": "mag"}
FIELDS = {"contexts", "externalIds", "title"}


class SemanticScholarStandIn(LoopbackServer):
    """`interfere` sees each request first, and may answer in the server's place."""

    def __init__(self, papers: Iterable[Json], contexts: Iterable[Json]) -> None:
        super().__init__(self._answer)
        self.keys: set[str] = set()
        self.least_gap = 1.0
        """In seconds, between two requests."""
        self.interfere: Callable[[HttpRequest], Reply | None] = lambda request: None
        self.requests: list[HttpRequest] = []
        self.statuses = Counter[int]()
        self._last = -math.inf
        self._papers = {it["id"]: it for it in papers if not it.get("unknown")}
        self._named = {
            f"{kind}:{paper[kind]}".lower(): name
            for name, paper in self._papers.items()
            for kind in IDS.values()
            if paper.get(kind)
        }
        self._lists: defaultdict[tuple[str, str], dict[str, list[str]]] = defaultdict(dict)
        for name, paper in self._papers.items():
            for cited in paper.get("references") or []:
                self._sentences(name, cited)
        for it in contexts:
            start, end = it.get("sentence") or (0, None)
            self._sentences(it["citing"], it["cited"]).append(it["text"][start:end])

    def _sentences(self, citing: str, cited: str) -> list[str]:
        """The one list that both papers' items show."""
        sentences = self._lists[citing, "references"].setdefault(cited, [])
        return self._lists[cited, "citations"].setdefault(citing, sentences)

    def _answer(self, request: HttpRequest) -> Reply:
        self.requests.append(request)
        reply = self.interfere(request) or self._refuse_caller(request) or self._serve(request)
        self.statuses[reply.status] += 1
        return reply

    def _refuse_caller(self, request: HttpRequest) -> Reply | None:
        if (key := request.headers.get("x-api-key")) is not None and key not in self.keys:
            return Reply(403, {"message": "Forbidden"})
        if (now := time.monotonic()) - self._last < self.least_gap:
            return Reply(429, {"message": "Too Many Requests", "code": "429"})
        self._last = now
        return None

    def _serve(self, request: HttpRequest) -> Reply:
        name, _, direction = request.path.removeprefix(PREFIX).rpartition("/")
        if not request.path.startswith(PREFIX) or direction not in ENDS:
            return Reply(403, {"message": "There is no such route."})
        fields = set(request.query.get("fields", "title").split(","))
        offset, limit = int(request.query.get("offset", 0)), int(request.query.get("limit", 100))
        if unknown := fields - FIELDS:
            return Reply(400, {"error": f"Unknown fields: {sorted(unknown)}"})
        if not 1 <= limit <= 1000 or offset + limit >= 10_000:
            return Reply(400, {"error": "A page has up to 1,000 items, and ends before 10,000."})
        if not (own := self._named.get(name.lower())):
            return Reply(404, {"error": f"There is no paper {name}."})
        if direction == "references" and self._papers[own].get("withheld"):
            return Reply(200, {"data": None})
        listed = [
            {ENDS[direction]: self._paper(other, fields)}
            | ({"contexts": sentences} if "contexts" in fields else {})
            for other, sentences in self._lists[own, direction].items()
            if direction == "references" or other in self._papers
        ]
        following = {"next": offset + limit} if offset + limit < len(listed) else {}
        return Reply(200, {"offset": offset, **following, "data": listed[offset : offset + limit]})

    def _paper(self, name: str, fields: set[str]) -> Json:
        """A reference that the service has not identified has no id of any kind."""
        paper = self._papers.get(name, {})
        ids = {kind: paper[field] for kind, field in IDS.items() if paper.get(field)}
        known = {"externalIds": ids if paper else None, "title": paper.get("title")}
        own_id = hashlib.sha256(name.encode()).hexdigest()[:40] if paper else None
        return {"paperId": own_id} | {field: known[field] for field in known.keys() & fields}
