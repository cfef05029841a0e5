"""Requests to Zotero: the waits that it asks for, retries, and messages for its refusals."""

import time
from collections.abc import Callable, Mapping
from itertools import count

import httpx
import msgspec

from citewalk.core.errors import (
    BusyError,
    CitewalkError,
    NotFoundError,
    StateError,
    UnauthenticatedError,
    UnavailableError,
)
from citewalk.ingest.harvest.budget import header_number
from citewalk.ingest.harvest.transport import LONGEST_REPLY_SECONDS, Reply, Transport
from citewalk.zotero.settings import KEY, KEY_PAGE, LIBRARY, USE_THE_WEB, Settings

RETRIES = 3
FIRST_RETRY_SECONDS = 1.0
LONGEST_WAIT_SECONDS = 60
ALL_WAITS_SECONDS = 300
# Zotero states no rate, and asks for pauses instead. Requests go one at a time.
_REQUESTS_A_SECOND = 1000
_TIMEOUT = httpx.Timeout(LONGEST_REPLY_SECONDS, connect=10)
_LOCKED = 409


class Connection:
    """Follows no redirect, and keeps every key that it has sent out of its messages."""

    def __init__(self, settings: Settings, notify: Callable[[str], None]) -> None:
        self.settings, self.notify = settings, notify
        self.server_id = ""
        """Names the application's database, from Zotero 10."""
        self._transport = Transport(settings.url, {}, _REQUESTS_A_SECOND, lambda: None)
        self._keys: set[str] = set()
        self._not_before = self._waited = 0.0

    def close(self) -> None:
        self._transport.close()

    def request(
        self,
        path: str,
        params: Mapping[str, str] | None = None,
        *,
        body: object = None,
        headers: Mapping[str, str] | None = None,
        repeatable: bool = True,
    ) -> Reply:
        """A GET, or with a `body` a POST. Unless `repeatable`, a lost reply is not asked again."""
        request = self._build(path, params, body, headers or {})
        for attempt in count():
            self._wait()
            pause = FIRST_RETRY_SECONDS * 2**attempt
            try:
                reply = self._transport.send(request)
            except httpx.HTTPError as error:
                is_closed = self.settings.is_local and isinstance(error, httpx.ConnectError)
                if is_closed or not repeatable or attempt == RETRIES:
                    raise self._unreachable(error, is_closed) from None
                self._pause(pause)
                continue
            self._check_server(reply)
            self._pause(header_number(reply.headers, "Backoff") or 0)
            if attempt == RETRIES or not (reply.status in (_LOCKED, 429) or reply.status >= 500):
                break
            asked = header_number(reply.headers, "Retry-After")
            self._pause(pause if asked is None else asked)
        return reply

    def refusal(self, reply: Reply, *, writing: bool = False) -> CitewalkError:
        """The error for a reply that is no success."""
        status, is_local = reply.status, self.settings.is_local
        if status == 403 and is_local and b"Write access denied" in reply.body:
            return StateError("Zotero does not let you edit this library.")
        if status == 403 and is_local:
            return StateError(
                'Zotero refuses other programs. In its Settings, under Advanced, tick "Allow other '
                'applications on this computer to communicate with Zotero".'
            )
        if status in (401, 403) and not is_local:
            right = "write access" if writing else "access"
            return UnauthenticatedError(
                f"The key in {KEY} is not valid, or has no {right} to this library. Check its "
                f"permissions at {KEY_PAGE}, and the ID in {LIBRARY}."
            )
        if status == 404:
            advice = f"The application needs to be Zotero 7 or later. {USE_THE_WEB}"
            advice = advice if is_local else f"Check {LIBRARY}."
            return NotFoundError(f"Zotero has no such library or collection. {advice}")
        if status == 429:
            return BusyError("Zotero has had too many requests. Try again in a few minutes.")
        if 300 <= status < 400:
            return UnavailableError("Zotero's address gave a redirect, which is not followed.")
        said = self.without_keys(reply.body[:5000].decode(errors="replace"))
        return UnavailableError(f"Zotero answered {status}: {said or 'no reason given'}")

    def without_keys(self, text: str) -> str:
        """The start of a server's text, which might repeat a header."""
        for key in self._keys:
            text = text.replace(key, "[key]")
        return " ".join(text.split())[:200]

    def _build(
        self, path: str, params: Mapping[str, str] | None, body: object, own: Mapping[str, str]
    ) -> httpx.Request:
        headers = {"User-Agent": "citewalk", "Zotero-API-Version": "3", **own}
        if self.settings.key:
            headers |= {"Zotero-API-Key": self.settings.key, "Accept-Encoding": "gzip"}
        if body is not None:
            headers["Content-Type"] = "application/json"
        if self.server_id:
            headers["Zotero-Server-ID"] = self.server_id
        self._keys.update(filter(None, [headers.get("Zotero-API-Key")]))
        return httpx.Request(
            "GET" if body is None else "POST",
            self.settings.url.join(path),
            params=params,
            headers=headers,
            content=None if body is None else msgspec.json.encode(body),
            extensions={"timeout": _TIMEOUT.as_dict()},
        )

    def _check_server(self, reply: Reply) -> None:
        given = reply.headers.get("Zotero-Server-ID", "")
        if self.settings.is_local and given and given.isascii():
            if self.server_id not in ("", given):
                raise StateError("Zotero has restarted or opened another database. Try again.")
            self.server_id = given

    def _pause(self, seconds: float) -> None:
        self._not_before = max(self._not_before, time.monotonic() + seconds)

    def _wait(self) -> None:
        if (seconds := self._not_before - time.monotonic()) <= 0:
            return
        self._waited += seconds
        if seconds > LONGEST_WAIT_SECONDS or self._waited > ALL_WAITS_SECONDS:
            raise BusyError(f"Zotero asks for a pause of {seconds:,.0f} s. Try again after it.")
        if seconds > 5:
            self.notify(f"Waiting {seconds:.0f} s, as Zotero asks.")
        self._transport.sleep(seconds)

    def _unreachable(self, error: httpx.HTTPError, is_closed: bool) -> UnavailableError:
        place = self.settings.url.netloc.decode()
        if is_closed:
            return UnavailableError(f"Zotero is not running at {place}. Start it. {USE_THE_WEB}")
        return UnavailableError(f"Zotero at {place} did not answer ({type(error).__name__}).")
