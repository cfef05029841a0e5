"""Whole lists from Zotero, and writes that are safe to repeat."""

import re
import secrets
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from citewalk.core import limits
from citewalk.core.errors import BusyError, InvalidInputError, StateError, UnavailableError
from citewalk.ingest.harvest.budget import header_number
from citewalk.ingest.harvest.transport import Reply
from citewalk.zotero.connection import Connection
from citewalk.zotero.replies import Authorisation, Stored, WriteReply, decoded
from citewalk.zotero.settings import USE_THE_WEB

PAGE = 100
BATCH = 50
READINGS = 4


class LibraryChangedError(Exception):
    """A write was not made, because of another's edit or because it had been made already."""


class Listing(NamedTuple):
    objects: list[Stored]
    version: int
    """The library's."""


class Client(Connection):
    """One command's conversation with Zotero."""

    _local_key = ""

    def read(self, path: str, most: int = limits.ZOTERO_ITEMS, **params: str) -> Listing:
        """Every page. An edit in between can shift an object out of sight, so it starts again."""
        for _ in range(READINGS):
            if listing := self._pages(path, most, params):
                return listing
        raise BusyError("The Zotero library kept changing. Try again when it has synced.")

    def write(
        self, path: str, objects: Sequence[Mapping[str, object]], version: int
    ) -> tuple[WriteReply, int]:
        """Creates or updates up to `BATCH` objects if the library is still at this version.

        Gives the new version. Raises LibraryChangedError if the library is to be read again.
        """
        guards = {
            "Zotero-Write-Token": secrets.token_hex(16),
            "If-Unmodified-Since-Version": str(version),
        }
        reply = self.request(path, body=objects, headers=guards | self._permission())
        if reply.status == 401 and self.settings.is_local:
            self._local_key = ""
            reply = self.request(path, body=objects, headers=guards | self._permission())
        if reply.status == 412:
            raise LibraryChangedError
        if reply.status != 200:
            raise self.refusal(reply, writing=True)
        return decoded(reply.body, WriteReply), _version(reply)

    def _pages(self, path: str, most: int, params: Mapping[str, str]) -> Listing | None:
        found: dict[str | int, Stored] = {}
        first = None
        while True:
            reply = self.request(path, {**params, "limit": str(PAGE), "start": str(len(found))})
            if reply.status != 200:
                raise self.refusal(reply)
            page, before = decoded(reply.body, list[Stored]), len(found)
            total = header_number(reply.headers, "Total-Results")
            found |= {it.key or it.id: it for it in page}
            if max(total or 0, len(found)) > most:
                raise InvalidInputError(f"That part of the Zotero library has over {most:,} items.")
            first = first or (_version(reply), total)
            if first != (_version(reply), total) or len(found) != before + len(page):
                return None
            if len(page) < PAGE if total is None else len(found) >= total:
                return Listing(list(found.values()), first[0])
            if not page:
                return None

    def _permission(self) -> dict[str, str]:
        """The application asks its user, and gives a key for one write or for all of them."""
        if not self.settings.is_local:
            return {}
        key = self._local_key
        if not key:
            granted = self._authorise()
            key, self._local_key = granted.key, granted.key if granted.remember else ""
        return {"Zotero-API-Key": key}

    def _authorise(self) -> Authorisation:
        too_old = StateError(f"The application takes changes only from Zotero 10. {USE_THE_WEB}")
        if not self.server_id:
            raise too_old
        self.notify('Zotero is asking for your permission. With "Allow", it asks for each write.')
        reply = self.request("local/authorize", body={"appName": "citewalk"}, repeatable=False)
        if reply.status == 403 and b"denied" in reply.body:
            raise StateError("The permission to write was denied in Zotero.")
        if reply.status != 200:
            raise too_old if reply.status in (404, 501) else self.refusal(reply)
        granted = decoded(reply.body, Authorisation)
        if not re.fullmatch("[!-~]{1,1000}", granted.key):
            raise UnavailableError(f"Zotero gave no usable key. {USE_THE_WEB}")
        return granted


def _version(reply: Reply) -> int:
    return int(header_number(reply.headers, "Last-Modified-Version") or 0)
