"""Finds the library and the collection that a user names."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from msgspec import Struct

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError, NotFoundError, UnauthenticatedError
from citewalk.core.validation import check_identifiers
from citewalk.zotero.client import Client
from citewalk.zotero.replies import Stored

_LINK = re.compile(r"//select/(?:library|groups/([0-9]{1,12}))/collections/(\w{8})")
_KEY = re.compile("[A-Z0-9]{8}")
_SHOWN = 10


class Collection(Struct, frozen=True, kw_only=True):
    key: str
    path: str
    """Such as `/Thesis/Methods`, or in a group `@Lab/Reading`."""
    parent: str = ""
    """The key of the collection that holds it."""


class Place(NamedTuple):
    library: str
    """`users/ID` or `groups/ID`."""
    name: str
    """Of a collection in it, or `/` for all of it."""
    group: str = ""
    """Such as `@Lab`."""


def place_of(client: Client, name: str) -> Place:
    """Splits the group, if there is one, from a name."""
    check_identifiers("collections", [name or "/"], 1)
    name = name.removeprefix("zotero:").strip()
    if link := _LINK.fullmatch(name):
        name = f"@{link[1]}/{link[2]}" if link[1] else link[2]
    if not name:
        raise InvalidInputError("Name a Zotero collection, or / for the whole library.")
    if not name.startswith("@"):
        return Place(client.settings.library, name)
    if numbered := re.fullmatch("@([0-9]{1,12})(?:/(.*))?", name):
        return Place(f"groups/{numbered[1]}", numbered[2] or "/", f"@{numbered[1]}")
    known = _groups(client)
    fitting = [it for it in known if _folded(f"{name}/").startswith(_folded(f"{it.group}/"))]
    if len(fitting) != 1:
        listed = ", ".join(f"{it.group} (@{it.library.split('/')[1]})" for it in fitting or known)
        raise NotFoundError(
            f"{name!r} fits {len(fitting) or 'no'} Zotero groups. Give its number, as @NUMBER/NAME."
            f" Groups: {listed or 'none listed'}. For a collection of your own, write /{name}."
        )
    rest = name.split("/")[fitting[0].group.count("/") + 1 :]
    return fitting[0]._replace(name="/".join(rest) or "/")


def every_collection(client: Client) -> list[Collection]:
    """Those of the library, and then those of each group that can be read."""
    own = client.settings.library
    found = with_paths(client.read(f"{own}/collections").objects)
    for it in _groups(client):
        try:
            found += with_paths(client.read(f"{it.library}/collections").objects, it.group)
        except UnauthenticatedError:
            client.notify(f"The key has no access to the group {it.group}.")
    return found


def _groups(client: Client) -> list[Place]:
    own = client.settings.library
    groups = client.read(f"{own}/groups").objects if own.startswith("users/") else []
    return [Place(f"groups/{it.id}", "/", f"@{it.text('name') or it.id}") for it in groups]


def with_paths(stored: Sequence[Stored], group: str = "") -> list[Collection]:
    """Each collection before those inside it. What is in the trash is left out."""
    children = defaultdict[str, list[Stored]](list)
    for it in sorted(stored, key=lambda it: _folded(it.text("name")), reverse=True):
        if not it.is_trashed and _KEY.fullmatch(it.key):
            children[it.text("parentCollection")].append(it)
    found, waiting = [], [(it, group, 1) for it in children.pop("", [])]
    while waiting:
        it, above, depth = waiting.pop()
        if depth > limits.ZOTERO_DEPTH:
            raise InvalidInputError(f"Zotero's collections are over {limits.ZOTERO_DEPTH} deep.")
        path = f"{above}/{it.text('name').strip()}"
        found.append(Collection(key=it.key, path=path, parent=it.text("parentCollection")))
        waiting += [(child, path, depth + 1) for child in children.pop(it.key, [])]
    return found


def find(collections: Sequence[Collection], place: Place) -> Collection | None:
    """By its key, its path, or the end of its path. Capitals count only to tell two apart."""
    name = place.name.rstrip("/")
    if keyed := [it for it in collections if it.key == name]:
        return keyed[0]
    # A group's path is listed with no slash of its own, so there a whole path comes first.
    endings = [(f"/{name}", True)] * bool(place.group) + [(f"/{name}", False)]
    for ending, is_whole in [(name, True)] if name.startswith("/") else endings:
        paths = [(it, it.path.removeprefix(place.group)) for it in collections]
        found = [(it, path) for it, path in paths if _fits(path, ending, is_whole)]
        exact = [it for it, path in found if path.endswith(ending)]
        if len(exact) == 1 or len(found) == 1:
            return exact[0] if exact else found[0][0]
        if found:
            listed = "; ".join(f"{it.path} ({it.key})" for it, _ in found[:_SHOWN])
            raise InvalidInputError(
                f"{len(found)} Zotero collections fit {name!r}. Give a path or a key: {listed}."
            )
    return None


def not_found(collections: Sequence[Collection], place: Place, advice: str = "") -> NotFoundError:
    names = {_folded(it.path.rpartition("/")[2]): it.path for it in collections}
    close = get_close_matches(_folded(place.name.rstrip("/").rpartition("/")[2]), names, 1)
    hint = f"Did you mean {names[close[0]]}?" if close else "See `citewalk zotero collections`."
    return NotFoundError(f"Zotero has no collection {place.name!r}. {hint} {advice}".strip())


def with_subcollections(collections: Sequence[Collection], top: Collection) -> list[str]:
    keys = {top.key: None}
    for it in collections:
        if it.parent in keys:
            keys[it.key] = None
    return list(keys)


def _fits(path: str, ending: str, is_whole: bool) -> bool:
    return _folded(path) == _folded(ending) if is_whole else _folded(path).endswith(_folded(ending))


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()
