"""What the page shows of the harvests in the user's cache."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from msgspec import Struct
from msgspec.structs import asdict, replace

from citewalk._native import Deadline
from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.core.errors import CorpusError, NotFoundError
from citewalk.corpus.arrays import numbers
from citewalk.corpus.damage import blaming_damage
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus
from citewalk.ingest.harvest.entries import fingerprint, label
from citewalk.ingest.harvest.online import (
    HarvestRecord,
    SavedEntry,
    has_work_left,
    last_run,
    online_folders,
    read_record,
)
from citewalk.operations.resolve import match_entry

_UNFINISHED = "It ended before it had fetched everything. Press Continue to go on."
_TITLES_TRIED = 5
_TITLE_CHARACTERS = 80


class HarvestSummary(Struct, frozen=True, kw_only=True):
    name: str
    title: str
    time: float
    """Of its last run, in seconds since 1970."""
    snapshot: str
    """Empty until a corpus is built."""
    papers: int
    entry_count: int
    stopped: str
    """Why it is not whole, and the next step. Empty if it is whole."""


class HarvestDescription(HarvestSummary, frozen=True, kw_only=True):
    entries: list[SavedEntry]
    about: str
    """The start of the latest text that it was for."""


def folder_named(name: str) -> Path:
    if not (folder := online_folders().get(name)):
        raise NotFoundError("This link's harvested corpus is not on this machine.")
    return folder


def list_harvests() -> list[HarvestSummary]:
    """Those that can be opened or continued, the newest first."""
    usable = []
    for folder in online_folders().values():
        summary = _summary(folder, record := read_record(folder), _snapshot(folder))
        if summary.snapshot or (summary.stopped and (record.entries or record.about)):
            usable.append(summary)
    return sorted(usable, key=lambda it: -it.time)


def describe_harvest(name: str) -> HarvestDescription:
    """With its entries, each with the id of its paper if the corpus has it."""
    folder = folder_named(name)
    record, snapshot = read_record(folder), _snapshot(folder)
    entries = record.entries
    if snapshot:
        deadline = Deadline(limits.DEFAULT_DEADLINE_SECONDS)
        with blaming_damage(snapshot):
            found = [_paper_of(it, snapshot, deadline) for it in entries]
            entries = [
                replace(it, id="".join(snapshot.ids.take(numbers(paper))))
                for it, paper in zip(entries, found, strict=True)
            ]
    return HarvestDescription(
        **asdict(_summary(folder, record, snapshot)), entries=entries, about=record.about
    )


def not_on_openalex(name: str, entries: Mapping[int, Entry]) -> list[int]:
    """The places of those entries that this harvest asked OpenAlex for, and did not find."""
    saved = read_record(folder_named(name)).entries
    absent = {fingerprint(it.entry) for it in saved if it.status == "not_found"}
    return [place for place, entry in entries.items() if fingerprint(entry) in absent]


def _snapshot(folder: Path) -> Snapshot | None:
    with suppress(CorpusError):
        return Corpus(folder).open()
    return None


def _paper_of(saved: SavedEntry, snapshot: Snapshot, deadline: Deadline) -> list[int]:
    """Its paper's number, or nothing."""
    outcome = match_entry(snapshot, replace(saved.entry, id=saved.id or saved.entry.id), deadline)
    return list(outcome.papers[:1]) if outcome.status == "matched" else []


def _summary(folder: Path, record: HarvestRecord, snapshot: Snapshot | None) -> HarvestSummary:
    is_unfinished = bool(snapshot and snapshot.notices) or (
        record.stopped is None and (not snapshot or has_work_left(folder))
    )
    return HarvestSummary(
        name=folder.name,
        title=record.title or _shortened(record.about) or _first_title(record.entries, snapshot),
        time=last_run(folder),
        snapshot=snapshot.id if snapshot else "",
        papers=snapshot.size if snapshot else 0,
        entry_count=len(record.entries),
        stopped=record.stopped or (_UNFINISHED if is_unfinished else ""),
    )


def _shortened(text: str) -> str:
    return text[:_TITLE_CHARACTERS].rstrip() + "…" * (len(text) > _TITLE_CHARACTERS)


def _first_title(entries: list[SavedEntry], snapshot: Snapshot | None) -> str:
    for saved in entries[:_TITLES_TRIED]:
        title = saved.entry.title
        if snapshot and not title:
            with suppress(CorpusError), blaming_damage(snapshot):
                paper = _paper_of(saved, snapshot, Deadline(None))
                title = "".join(snapshot.titles.take(numbers(paper)))
        if title:
            return title
    return label(entries[0].entry) if entries else "The words of a draft"
