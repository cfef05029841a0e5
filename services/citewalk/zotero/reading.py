"""Reads a collection as a bibliography."""

from citewalk.core import limits
from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers.records import is_empty
from citewalk.zotero import collections
from citewalk.zotero.client import Client, Listing
from citewalk.zotero.items import entry_of, is_work
from citewalk.zotero.replies import Stored


def top_items(client: Client, path: str, most: int, **params: str) -> Listing:
    """The items of a library or a collection, oldest first, without their children.

    Zotero's own JSON is asked for, since its CSL has no versions and no collections.
    """
    order = {"sort": "dateAdded", "direction": "asc"}
    return client.read(f"{path}/items/top", most, itemType="-attachment", **order, **params)


def read_collection(client: Client, name: str, *, subcollections: bool = True) -> Bibliography:
    place = collections.place_of(client, name)
    paths, shown = [place.library], place.group
    if place.name != "/":
        stored = client.read(f"{place.library}/collections").objects
        known = collections.with_paths(stored, place.group)
        if not (top := collections.find(known, place)):
            raise collections.not_found(known, place)
        keys = collections.with_subcollections(known, top) if subcollections else [top.key]
        paths, shown = [f"{place.library}/collections/{key}" for key in keys], top.path
    # A bibliography's name is taken for a file's, of which only the last part is shown.
    label = " > ".join(filter(None, ["Zotero", *shown.split("/")]))
    items: dict[str, Stored] = {}
    for path in paths:
        # Notes count towards a list's total, so there is room for as many again.
        found = top_items(client, path, 2 * limits.ENTRIES).objects
        items |= {it.key: it for it in found if is_work(it)}
        if len(items) > limits.ENTRIES:
            raise InvalidInputError(f"{label} has over {limits.ENTRIES:,} items. Choose a part.")
    entries = {key: entry_of(item) for key, item in items.items()}
    problems = [
        f"The item {key} has no title, author or identifier."
        for key, entry in entries.items()
        if is_empty(entry)
    ]
    return Bibliography(
        name=label,
        entries=[it for it in entries.values() if not is_empty(it)],
        problems=problems if entries else ["It has no items, other than notes and attachments."],
    )
