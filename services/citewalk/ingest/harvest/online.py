"""Harvests in the user's cache: which folder each is in, and which entries it is for."""

import re
import sqlite3
import uuid
from collections.abc import Sequence
from contextlib import closing, suppress
from itertools import combinations
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field
from platformdirs import user_cache_path

from citewalk.core import limits
from citewalk.core.entry import Entry
from citewalk.core.errors import CorpusError
from citewalk.ingest.harvest.about_query import AboutQuery
from citewalk.ingest.harvest.entries import digest, fingerprint, is_usable, searchable_texts
from citewalk.ingest.harvest.settings import Settings

LEAST_SHARED = 0.5
_MEMBERS = "entries.txt"
_RECORD = "entries.json"
_IDENTIFIER_ORDER = ("doi:", "pmid:", "arxiv:")
"""As in a fingerprint."""


class SavedEntry(Struct, frozen=True):
    """An entry, and what the last run made of it if that is known."""

    entry: Entry
    id: str = ""
    status: str = ""
    """If it was not matched: "ambiguous", "not_found" or "waiting"."""
    cause: str = ""
    remedy: str = ""


class HarvestRecord(Struct, frozen=True, kw_only=True):
    """What a harvest is for, so that it can be listed, opened and continued."""

    title: str = ""
    entries: list[SavedEntry] = field(default_factory=list)
    stopped: str | None = None
    """Why the last run was cut short. Empty if it was not, and None if it left no word."""
    about: str = ""
    """What was to be sent of the latest text about the work."""


def online_home() -> Path:
    """The cache folder for harvests.

    One for each server, since another's ids may mean other works.
    """
    return user_cache_path("citewalk") / "online" / digest(str(Settings.from_environment().url))


def online_folders() -> dict[str, Path]:
    """Each harvest's folder, by its name."""
    folders = sorted(path.parent for path in online_home().glob(f"*/{_MEMBERS}"))
    return {it.name: it for it in folders if re.fullmatch("[0-9a-f]{1,64}", it.name)}


def folder_for(entries: Sequence[Entry], texts: Sequence[str] = (), about: str = "") -> Path:
    """The folder of the most similar earlier bibliography and text, or else a new one."""
    members = _members(entries, texts, about)
    earlier = {folder: _read_members(folder) for folder in online_folders().values()}
    similar = [
        folder
        for folder, theirs in earlier.items()
        if len(members & theirs) >= max(1, LEAST_SHARED * min(len(members), len(theirs)))
    ]
    new = online_home() / digest(sorted(members))
    return max(similar, key=lambda it: len(members & earlier[it]), default=new)


def extended_record(folder: Path, entries: Sequence[Entry], title: str = "") -> HarvestRecord:
    """These entries, then the folder's others, except those that OpenAlex could not settle."""
    before = _stored_record(folder) or HarvestRecord()
    outcomes = {fingerprint(it.entry): it for it in before.entries}
    given = [
        msgspec.structs.replace(outcomes.get(fingerprint(it), SavedEntry(it)), entry=it)
        for it in entries
    ]
    names = {name for entry in entries for name in _names(entry)}
    others = [
        it
        for it in before.entries
        if it.status in ("", "waiting") and names.isdisjoint(_names(it.entry))
    ]
    room = max(0, limits.ENTRIES - len(given))
    return msgspec.structs.replace(
        before, title=before.title or title, entries=given + others[:room]
    )


def write_record(folder: Path, record: HarvestRecord, texts: Sequence[str] = ()) -> None:
    members = _members([it.entry for it in record.entries], texts, record.about)
    unlisted = members - _read_members(folder)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        (partial := folder / f".{uuid.uuid4().hex}").write_bytes(msgspec.json.encode(record))
        partial.replace(folder / _RECORD)
        with (folder / _MEMBERS).open("a", encoding="ascii") as file:
            file.writelines(f"{member}\n" for member in sorted(unlisted))
    except OSError as error:
        raise CorpusError(f"Cannot write to {folder}: {error.strerror}.") from None


def read_record(folder: Path) -> HarvestRecord:
    """What a harvest's folder is for.

    A folder from before there were records gives the works that its entries led to.
    """
    return _stored_record(folder) or HarvestRecord(entries=_recovered_entries(folder))


def has_work_left(folder: Path) -> bool:
    """Whether its cache has pages still to fetch, or records that are not yet in the corpus."""
    counts, flags = _cache_notes(folder, "count"), _cache_notes(folder, "flag")
    return bool(counts.get("due") or flags.get("unbuilt"))


def last_run(folder: Path) -> float:
    """In seconds since 1970."""
    files = (folder / name for name in (_MEMBERS, _RECORD, "CURRENT"))
    return max((it.stat().st_mtime for it in files if it.exists()), default=0)


def _members(entries: Sequence[Entry], texts: Sequence[str], about: str) -> set[str]:
    members = {fingerprint(entry) for entry in entries if is_usable(entry)}
    return members | AboutQuery.of(about).fingerprints or set(map(digest, searchable_texts(texts)))


def _names(entry: Entry) -> tuple[str, str]:
    """An entry that was corrected has another fingerprint, but still its key or its title."""
    return fingerprint(entry), entry.key or entry.title or entry.text or fingerprint(entry)


def _read_members(folder: Path) -> set[str]:
    with suppress(OSError):
        return set((folder / _MEMBERS).read_text("ascii", errors="replace").split())
    return set()


def _stored_record(folder: Path) -> HarvestRecord | None:
    with suppress(OSError, ValueError):
        return msgspec.json.decode((folder / _RECORD).read_bytes(), type=HarvestRecord)
    return None


def _recovered_entries(folder: Path) -> list[SavedEntry]:
    """Only the entries' fingerprints were kept, so each work's identifiers are tried on them.

    An entry gets the very identifiers that fit, since its fingerprint is what has been paid for.
    """
    guesses = [([name], work) for name, work in _cache_notes(folder, "lookup").items() if work]
    for work, (_, own, *_) in _cache_rows(folder, "SELECT id, summary FROM works").items():
        names = [work, *(it for kind in _IDENTIFIER_ORDER for it in own if it.startswith(kind))]
        guesses += [(list(some), work) for size in (1, 2, 3) for some in combinations(names, size)]
    known = {member: ([work], work) for member, work in _cache_notes(folder, "match").items()}
    known |= {digest(names): (names, work) for names, work in guesses}
    found = {known[it][1]: known[it][0] for it in sorted(_read_members(folder) & known.keys())}
    return [SavedEntry(_entry_with(names), id=work) for work, names in found.items()]


def _entry_with(identifiers: list[str]) -> Entry:
    parts = (it.partition(":") if ":" in it else ("id", "", it) for it in identifiers)
    return msgspec.convert({kind: value for kind, _, value in parts}, Entry)


def _cache_notes(folder: Path, kind: str) -> dict[str, Any]:
    return _cache_rows(folder, "SELECT key, value FROM notes WHERE kind = ?", kind)


def _cache_rows(folder: Path, query: str, *values: str) -> dict[str, Any]:
    """Not through `open_cache`, which would lock out a harvest. The second column is JSON."""
    address = f"{(folder / 'harvest/cache.sqlite').absolute().as_uri()}?mode=ro"
    with suppress(sqlite3.Error, ValueError), closing(sqlite3.connect(address, uri=True)) as cache:
        return {key: msgspec.json.decode(value) for key, value in cache.execute(query, values)}
    return {}
