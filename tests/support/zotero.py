"""A loopback stand-in for Zotero's web API and for the running application, with their refusals.

Its rules are from Zotero's documentation, its schema and the application's source, as read in
December 2026. It was never compared with a live Zotero.
"""

import itertools
import json
import re
import threading
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from tests.support.stand_in import HttpRequest, LoopbackServer, Reply

Json = dict[str, Any]

WEB_KEY = "s3cretWebKey0123456789ab"
LOCAL_KEY = "s3cretLocalKey"
USER = "users/4711"
EVERY_TYPE = "itemType title creators abstractNote date url extra tags collections relations"
FIELDS = {
    "journalArticle": "publicationTitle volume issue pages series DOI ISSN",
    "conferencePaper": "proceedingsTitle conferenceName publisher volume pages series DOI ISBN",
    "preprint": "genre repository archiveID series DOI",
    "book": "series volume edition publisher numPages ISBN",
    "bookSection": "bookTitle series volume publisher pages ISBN",
    "thesis": "thesisType university numPages",
    "report": "reportNumber reportType seriesTitle institution pages",
    "dataset": "identifier type repository DOI",
    "computerProgram": "seriesTitle versionNumber company ISBN",
    "document": "publisher",
}
_ROUTE = re.compile(
    r"/((?:users|groups)/\d+)/(groups|collections|items|(?:collections/(\w+)/)?items/top)"
)
_KEYS = ("".join(it) for it in itertools.product("23456789ABCDEFGHIJKLMNPQRSTUVWXYZ", repeat=8))


@dataclass
class Library:
    name: str = ""
    version: int = 0
    items: dict[str, Json] = field(default_factory=dict)
    collections: dict[str, Json] = field(default_factory=dict)
    readable: bool = True
    writable: bool = True

    def add(self, title: str = "", itemType: str = "journalArticle", **fields: Any) -> str:  # noqa: N803
        return self.save(self.items, {"itemType": itemType, "title": title, **fields})

    def add_collection(self, name: str, parent: str = "", **fields: Any) -> str:
        data = {"name": name, "parentCollection": parent or False, **fields}
        return self.save(self.collections, data)

    def save(self, objects: dict[str, Json], data: Json) -> str:
        key = data.get("key") or next(_KEYS)
        self.version += 1
        objects[key] = objects.get(key, {}) | data | {"key": key, "version": self.version}
        return key

    def titles(self, collection: str) -> list[str]:
        return [
            it["title"] for it in self.items.values() if collection in it.get("collections", [])
        ]


class ZoteroStandIn(LoopbackServer):
    """`interfere` sees each request first, and may answer in the server's place."""

    def __init__(self, *, local: bool) -> None:
        super().__init__(self._answer)
        self.local, self.library = local, Library()
        self.libraries = {"users/0" if local else USER: self.library}
        self.allowed = True
        """The application's setting for other programs."""
        self.server_id = "SERVER01" * local
        """Empty before Zotero 10."""
        self.choice = "Always Allow"
        self.dialogs = 0
        self.interfere: Callable[[HttpRequest], Reply | None] = lambda request: None
        self.requests: list[HttpRequest] = []
        self._tokens: set[str] = set()
        self._local_keys: dict[str, bool] = {}
        self._lock = threading.Lock()

    @property
    def environment(self) -> dict[str, str]:
        if self.local:
            return {"CITEWALK_ZOTERO_LOCAL_URL": f"{self.url}/api"}
        names = {"WEB_URL": self.url, "KEY": WEB_KEY, "LIBRARY": USER.removeprefix("users/")}
        return {f"CITEWALK_ZOTERO_{name}": value for name, value in names.items()}

    @property
    def writes(self) -> list[HttpRequest]:
        return [it for it in self.requests if it.body is not None]

    def add_group(self, number: int, name: str) -> Library:
        return self.libraries.setdefault(f"groups/{number}", Library(name))

    def _answer(self, request: HttpRequest) -> Reply:
        with self._lock:
            self.requests.append(request)
            reply = self.interfere(request) or self.serve(request)
        if self.server_id:
            reply.headers["Zotero-Server-ID"] = self.server_id
        return reply

    def serve(self, request: HttpRequest) -> Reply:
        path = request.path.removeprefix("/api") if self.local else request.path
        if refusal := self._refuse_caller(request):
            return refusal
        if self.local and path == "/local/authorize":
            return self._authorise(request)
        if not (route := _ROUTE.fullmatch(path)) or (self.local and path == request.path):
            return Reply(404, b"Not found")
        library = self.libraries.get(route[1])
        if not library or not library.readable:
            return Reply(404, b"Not found") if self.local else Reply(403, b"Forbidden")
        if request.body is not None:
            return self._write(request, library, route[2])
        if route[3] and route[3] not in library.collections:
            return Reply(404, b"Collection not found")
        return _page(request, self._listed(request.query, library, *route.group(2, 3)), library)

    def _refuse_caller(self, request: HttpRequest) -> Reply | None:
        headers = request.headers
        if headers.get("zotero-api-version", "3") != "3":
            return Reply(501, b"API version not implemented")
        if not self.local:
            return None if headers.get("zotero-api-key") == WEB_KEY else Reply(403, b"Invalid key")
        if not self.allowed:
            return Reply(403, b"Local API is not enabled")
        if request.body is not None and not self.server_id:
            return Reply(400, b"Endpoint does not support method")
        if request.body is not None and "zotero-server-id" not in headers:
            return Reply(428, b"Zotero-Server-ID not provided")
        if headers.get("zotero-server-id", self.server_id) != self.server_id:
            return Reply(412, b"Zotero-Server-ID does not match")
        return None

    def _authorise(self, request: HttpRequest) -> Reply:
        if not json.loads(request.body or "{}").get("appName"):
            return Reply(400, b"appName is required")
        self.dialogs += 1
        if self.choice == "Deny":
            return Reply(403, {"denied": True})
        key, remember = f"{LOCAL_KEY}{self.dialogs:018}", self.choice == "Always Allow"
        self._local_keys[key] = remember
        return Reply(200, {"key": key, "remember": remember})

    def _listed(self, query: Json, library: Library, kind: str, collection: str) -> list[Json]:
        if kind == "groups":
            groups = ((name.split("/")[1], it) for name, it in self.libraries.items() if it.name)
            return [{"id": int(n), "version": 1, "data": {"name": it.name}} for n, it in groups]
        if kind == "collections":
            return list(map(_wrapped, library.collections.values()))
        wanted = query.get("itemType", "-")
        return [
            _wrapped(it)
            for it in library.items.values()
            if (kind == "items" or not it.get("parentItem"))
            and (not collection or collection in it.get("collections", []))
            and (not it.get("deleted") or query.get("includeTrashed") == "1")
            and it["version"] > int(query.get("since", 0))
            and (it["itemType"] == wanted.lstrip("-")) != wanted.startswith("-")
            and ("tag" not in query or {"tag": query["tag"]} in it.get("tags", []))
        ]

    def _write(self, request: HttpRequest, library: Library, kind: str) -> Reply:
        headers, objects = request.headers, json.loads(request.body or "")
        if self.local:
            if (key := headers.get("zotero-api-key", "")) not in self._local_keys:
                return Reply(401, b"Invalid key")
            if not self._local_keys[key]:
                del self._local_keys[key]
        if not library.writable:
            return Reply(403, b"Write access denied")
        token, version = (
            headers.get("zotero-write-token"),
            headers.get("if-unmodified-since-version"),
        )
        if token and not 5 <= len(token) <= 32:
            return Reply(400, b"Write token must be 5-32 characters in length")
        if token in self._tokens:
            return Reply(412, b"Write token already used")
        if version and int(version) < library.version:
            return Reply(412, b"Library has been modified since specified version")
        if headers.get("content-type") != "application/json" or not isinstance(objects, list):
            return Reply(400, b"Uploaded data must be a JSON array")
        if not 1 <= len(objects) <= 50:
            return Reply(413 if objects else 400, b"Give from 1 to 50 objects")
        stored = library.items if kind == "items" else library.collections
        results: Json = {"successful": {}, "success": {}, "unchanged": {}, "failed": {}}
        for at, data in enumerate(objects):
            if fault := _fault(library, stored, data, is_versioned=bool(version)):
                results["failed"][str(at)] = {"code": fault[0], "message": fault[1]}
            else:
                key = results["success"][str(at)] = library.save(stored, data)
                results["successful"][str(at)] = _wrapped(stored[key])
        self._tokens.update(filter(None, [token]))
        return Reply(200, results, {"Last-Modified-Version": str(library.version)})


def _wrapped(data: Json) -> Json:
    return {"key": data["key"], "version": data["version"], "meta": {}, "data": data}


def _page(request: HttpRequest, objects: list[Json], library: Library) -> Reply:
    start, limit = int(request.query.get("start", 0)), int(request.query.get("limit", 25))
    headers = {"Total-Results": str(len(objects)), "Last-Modified-Version": str(library.version)}
    return Reply(200, json.dumps(objects[start : start + min(limit, 100)]).encode(), headers)


def _fault(
    library: Library, stored: dict[str, Json], data: Json, *, is_versioned: bool
) -> tuple[int, str] | None:
    named = [*data.get("collections", []), *filter(None, [data.get("parentCollection")])]
    if missing := set(named) - library.collections.keys():
        return 409, f"Collection {missing.pop()} not found"
    if "key" in data:
        if data["key"] not in stored:
            return 404, "Object doesn't exist"
        if "version" not in data:
            return None if is_versioned else (428, "A version must be provided")
        is_stale = data["version"] != stored[data["key"]]["version"]
        return (412, "Item has been modified since specified version") if is_stale else None
    if stored is library.collections:
        return None if 0 < len(data.get("name", "")) <= 255 else (413, "Bad collection name")
    if (kind := data.get("itemType")) == "note":
        return None if data.get("parentItem") in stored else (409, "Parent item not found")
    if kind not in FIELDS:
        return 400, f"'{kind}' is not a valid itemType"
    if invalid := data.keys() - f"{EVERY_TYPE} {FIELDS[kind]}".split():
        return 400, f"'{invalid.pop()}' is not a valid field for type '{kind}'"
    for creator in data.get("creators", []):
        if creator["creatorType"] != ("programmer" if kind == "computerProgram" else "author"):
            return 400, f"'{creator['creatorType']}' is not a valid creator type for '{kind}'"
        if max(map(len, creator.values())) > 255:
            return 413, "Creator value too long"
    return None
