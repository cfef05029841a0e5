"""The parts of Zotero's JSON that are used."""

from typing import Any, TypeVar

import msgspec
from msgspec import Struct, field

from citewalk.core.errors import UnavailableError

T = TypeVar("T")


class Stored(Struct, frozen=True):
    """An item, a collection or a group. A group has an `id` in place of a `key`."""

    data: dict[str, Any]
    key: str = ""
    id: int = 0
    version: int = 0

    def text(self, *names: str) -> str:
        """The first of these fields that has any."""
        values = map(self.data.get, names)
        return next((it for it in values if it and isinstance(it, str)), "")

    @property
    def collections(self) -> list[str]:
        keys = self.data.get("collections")
        return [it for it in keys if isinstance(it, str)] if isinstance(keys, list) else []

    @property
    def is_trashed(self) -> bool:
        return bool(self.data.get("deleted"))


class Refusal(Struct, frozen=True):
    code: int = 0
    message: str = ""


class WriteReply(Struct, frozen=True):
    """What became of each object, by its place in the request."""

    successful: dict[int, Stored] = field(default_factory=dict)
    unchanged: dict[int, str] = field(default_factory=dict)
    failed: dict[int, Refusal] = field(default_factory=dict)


class Authorisation(Struct, frozen=True):
    key: str
    remember: bool = False


def decoded(body: bytes, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError):
        raise UnavailableError(
            "The reply is not what Zotero's API gives. Check its base URL, and any proxy."
        ) from None
