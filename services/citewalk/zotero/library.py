"""A copy of the library that papers are sent to, kept up to date with each write."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from citewalk.core import limits
from citewalk.zotero.client import Client
from citewalk.zotero.collections import Collection, Place, with_paths
from citewalk.zotero.duplicates import WorkIndex
from citewalk.zotero.items import NOTE_TAG, entry_of, is_work, note_words
from citewalk.zotero.reading import top_items
from citewalk.zotero.replies import Stored


class LibraryCopy:
    def __init__(self, client: Client, place: Place) -> None:
        self._client, self._place = client, place
        self._collections: dict[str, Stored] = {}
        self._version = self._read_at = 0
        self._notes = defaultdict[str, list[list[str]]](list)
        self.items: dict[str, Stored] = {}
        self.index = WorkIndex[str]()
        self.writes = 0

    @property
    def collections(self) -> list[Collection]:
        return with_paths(list(self._collections.values()), self._place.group)

    def read_collections(self) -> None:
        """This comes first, so that any edit during the other reads stops the next write."""
        stored, self._version = self._client.read(f"{self._place.library}/collections")
        self._collections = {it.key: it for it in stored}

    def read_items(self, *, notes: bool) -> None:
        """After the first time, only those that have changed."""
        library = self._place.library
        since = {"since": str(self._read_at), "includeTrashed": "1"} if self._read_at else {}
        for item in top_items(self._client, library, limits.ZOTERO_ITEMS, **since).objects:
            self._keep(item)
        self._read_at = self._version
        self._notes.clear()
        if notes:
            for note in self._client.read(f"{library}/items", itemType="note", tag=NOTE_TAG)[0]:
                self._keep(note)

    def has_note(self, key: str, text: str) -> bool:
        """Also if the user has since written more below it."""
        words = text.split()
        return any(it[: len(words)] == words for it in self._notes.get(key, []))

    def write(self, kind: str, objects: Sequence[Mapping[str, object]]) -> list[tuple[str, str]]:
        """Saves `items` or `collections`. Gives each one's key, or else why it was refused."""
        path = f"{self._place.library}/{kind}"
        reply, self._version = self._client.write(path, objects, self._version)
        self.writes += 1
        for stored in reply.successful.values():
            if kind == "collections":
                self._collections[stored.key] = stored
            else:
                self._keep(stored)
        keys = reply.unchanged | {at: it.key for at, it in reply.successful.items()}
        errors = {
            at: f"Zotero refused it ({it.code}): {self._client.without_keys(it.message)}"
            for at, it in reply.failed.items()
        }
        return [
            (keys[at], "") if at in keys else ("", errors.get(at, "Zotero did not confirm it."))
            for at in range(len(objects))
        ]

    def _keep(self, item: Stored) -> None:
        if parent := item.text("parentItem"):
            self._notes[parent].append(note_words(item))
        elif is_work(item):
            self.items[item.key] = Stored(
                {"collections": item.collections}, item.key, version=item.version
            )
            self.index.add(item.key, entry_of(item))
        else:
            self.index.discard(item.key)
