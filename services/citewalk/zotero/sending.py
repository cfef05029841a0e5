"""Puts papers in a collection, and creates items only for those that the library lacks."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

from citewalk.core.entry import Entry
from citewalk.core.errors import BusyError, CitewalkError, InvalidInputError, StateError
from citewalk.zotero import collections
from citewalk.zotero.client import BATCH, Client, LibraryChangedError
from citewalk.zotero.collections import Collection, Place
from citewalk.zotero.duplicates import WorkIndex
from citewalk.zotero.items import entry_of, item_for, note_for
from citewalk.zotero.library import LibraryCopy
from citewalk.zotero.replies import Stored
from citewalk.zotero.results import SendReport, SentPaper

T = TypeVar("T")
CONFLICTS_IN_A_ROW = 5
_UNDESCRIBED = "Neither the library nor the corpus has it, so its details are not known."


class Chosen(NamedTuple):
    entry: Entry
    note: str = ""


@dataclass
class _Paper:
    entry: Entry
    """As it would be read back from Zotero."""
    item: dict[str, object] | None
    """None if too little is known to create one."""
    notes: list[str]
    result: SentPaper
    is_placed: bool = False


def send(
    client: Client, chosen: Sequence[Chosen], name: str, *, create: bool, dry_run: bool
) -> SendReport:
    """After another's edit or a lost reply, it reads what has changed and does what is left."""
    sender = _Sender(client, collections.place_of(client, name), _distinct(chosen), dry_run)
    conflicts = 0
    try:
        while conflicts < CONFLICTS_IN_A_ROW:
            writes = sender.library.writes
            try:
                return sender.run(create)
            except LibraryChangedError:
                conflicts = conflicts + 1 if sender.library.writes == writes else 1
        raise BusyError("The Zotero library kept changing. Try again when it has synced.")
    except CitewalkError as error:
        if not sender.library.writes:
            raise
        raise type(error)(f"{error} A part was saved, and another run sends the rest.") from None


def _distinct(chosen: Sequence[Chosen]) -> list[_Paper]:
    papers: list[_Paper] = []
    index = WorkIndex[int]()
    for given, note in sorted(chosen, key=lambda it: not _is_described(it.entry)):
        item = item_for(given) if _is_described(given) else None
        entry = entry_of(Stored(item)) if item else given
        if not (same := index.find(entry).same):
            index.add(len(papers), entry)
            name = entry.text or entry.title or entry.doi or entry.arxiv or entry.pmid or entry.key
            papers.append(_Paper(entry, item, [], SentPaper(title=name, outcome="present")))
        notes = papers[same[0] if same else -1].notes
        notes += [note] if note.strip() and note not in notes else []
    return papers


def _is_described(entry: Entry) -> bool:
    """The title of a formatted reference is only a guess."""
    return bool(entry.title and not entry.text)


class _Sender:
    def __init__(self, client: Client, place: Place, papers: list[_Paper], dry_run: bool) -> None:
        self.library = LibraryCopy(client, place)
        self._place, self._papers, self._dry_run = place, papers, dry_run
        self._has_created = False

    def run(self, create: bool) -> SendReport:
        self.library.read_collections()
        known, place = self.library.collections, self._place
        whole = Collection(key="", path=place.group or "/")
        target = whole if place.name == "/" else collections.find(known, place)
        if not (target or create):
            raise collections.not_found(known, place, "To make it, use --create or `create=True`.")
        self.library.read_items(notes=any(it.notes for it in self._papers))
        target = target or self._create(place.name)
        for batch in _batches([it for it in self._papers if not it.is_placed]):
            self._put(batch, target.key)
        self._add_notes()
        return SendReport(
            collection=target.path,
            collection_created=self._has_created,
            dry_run=self._dry_run,
            papers=[it.result for it in self._papers],
        )

    def _create(self, path: str) -> Collection:
        """Creates the collection, and those above it that are missing."""
        above, _, name = path.rstrip("/").rpartition("/")
        if not (name := name.strip()) or path.count("/") > 20:
            raise InvalidInputError("A new collection's path needs from 1 to 20 names.")
        parent = Collection(key="", path=self._place.group)
        if above := above.rstrip():
            found = collections.find(self.library.collections, self._place._replace(name=above))
            parent = found or self._create(above)
        self._has_created, key, error = True, "new", ""
        if not self._dry_run:
            new = {"name": name, "parentCollection": parent.key or False}
            [(key, error)] = self.library.write("collections", [new])
        if error:
            raise StateError(f"The collection {name!r} was not created. {error}")
        return Collection(key=key, path=f"{parent.path}/{name}")

    def _put(self, batch: Sequence[_Paper], collection: str) -> None:
        changes: dict[object, tuple[dict[str, object], list[SentPaper]]] = {}
        for at, paper in enumerate(batch):
            if change := self._change(paper, collection):
                # Two versions of a paper may be one item, which a request can name only once.
                changes.setdefault(change.get("key", at), (change, []))[1].append(paper.result)
        if changes and not self._dry_run:
            saved = self.library.write("items", [change for change, _ in changes.values()])
            for (_, results), (key, error) in zip(changes.values(), saved, strict=True):
                for it in results:
                    it.key, it.error, it.outcome = key, error, "failed" if error else it.outcome
        for paper in batch:
            paper.is_placed = True

    def _change(self, paper: _Paper, collection: str) -> dict[str, object] | None:
        """What to write for a paper, if anything. After a lost reply, it keeps its outcome."""
        result, found = paper.result, self.library.index.find(paper.entry)
        same = [self.library.items[key] for key in found.same]
        if inside := [it for it in same if not collection or collection in it.collections]:
            result.key = inside[0].key
            return None
        if same:
            item = same[0]
            result.outcome, result.key = "added", item.key
            keys = [*item.collections, collection]
            return {"key": item.key, "version": item.version, "collections": keys}
        if not paper.item:
            result.outcome, result.error = "failed", _UNDESCRIBED
            return None
        result.outcome, result.similar = "created", found.similar
        return paper.item | {"collections": [collection] * bool(collection)}

    def _add_notes(self) -> None:
        missing = []
        for paper in self._papers:
            result = paper.result
            if not result.error:
                texts = [it for it in paper.notes if not self.library.has_note(result.key, it)]
                result.notes = max(result.notes, len(texts))
                missing += [(result, text) for text in texts]
        for batch in _batches([] if self._dry_run else missing):
            saved = self.library.write("items", [note_for(it.key, text) for it, text in batch])
            for (result, _), (_, error) in zip(batch, saved, strict=True):
                if error:
                    result.notes, result.error = result.notes - 1, f"Its note is missing. {error}"


def _batches(values: Sequence[T]) -> Iterator[Sequence[T]]:
    return (values[at : at + BATCH] for at in range(0, len(values), BATCH))
