"""A project's folder, which several threads and processes may read and write at once."""

import os
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock, Timeout

from citewalk.core.entry import Entry
from citewalk.core.errors import BusyError, CitewalkError, InvalidInputError
from citewalk.project.decisions import Choice, Decision, Decisions
from citewalk.project.files import CACHE, append_lines
from citewalk.project.history import HISTORY, Event, History
from citewalk.project.records import FETCHED, RECORDS
from citewalk.project.settings import HARVEST, SETTINGS, Settings, read_settings, write_settings
from citewalk.project.sheet import SHEET
from citewalk.project.sheet_file import SheetFile
from citewalk.project.symlinks import refuse_symlinks

_LOCK_SECONDS = 60
_LINES_SHOWN = 10
_OWN_FILES = (SETTINGS, HISTORY, SHEET, RECORDS, FETCHED, CACHE, HARVEST)
_GIT_FILES = {
    ".gitignore": [f"/{CACHE}/", f"/{HARVEST}/"],
    ".gitattributes": [f"/{it} merge=union" for it in (HISTORY, SHEET, RECORDS, FETCHED)],
}


class Store:
    """Each method first takes in what other programs, and edits to the spreadsheet, changed."""

    def __init__(self, folder: Path) -> None:
        self.folder, self.cache = folder, folder / CACHE
        self._history, self._decisions = History(folder), Decisions()
        self._undos: dict[str, str] = {}
        self._sheet = SheetFile(folder, self.notify)
        self._notices: dict[str, None] = {}
        self._threads, self._processes = threading.RLock(), FileLock(self.cache / "lock")
        self._is_open = False

    @classmethod
    @contextmanager
    def creating(cls, folder: Path, settings: Settings) -> Iterator[None]:
        """Make a project's files, and take them away again if the block refuses its input."""
        store = cls(folder)
        with store._explaining_errors():
            if taken := [it for it in (SETTINGS, HISTORY, SHEET) if (folder / it).exists()]:
                raise InvalidInputError(f"{folder} already has a {taken[0]}. Use another folder.")
            refuse_symlinks(folder / name for name in (*_OWN_FILES, *_GIT_FILES))
            store.cache.mkdir(parents=True, exist_ok=True)
            with store._processes.acquire(_LOCK_SECONDS):
                write_settings(folder, settings)
            try:
                yield
            except CitewalkError:
                if not (folder / HISTORY).exists():
                    for name in (SETTINGS, SHEET):
                        (folder / name).unlink(missing_ok=True)
                raise
            for name, lines in _GIT_FILES.items():
                append_lines(folder / name, "".join(f"{it}\n" for it in lines).encode())

    def check_folder(self) -> None:
        """Raise unless it is a project that this release reads, with no link among its files."""
        corpus = Path(self.settings().corpus)
        paths = [self.folder / name for name in _OWN_FILES]
        # A harvest that came with the project is written to, whatever its folder is called.
        fetched, snapshots = (self.folder / corpus / name for name in ("harvest", "snapshots"))
        if not corpus.is_absolute() and os.path.lexists(fetched):
            paths += [fetched, snapshots]
        refuse_symlinks(paths)

    @contextmanager
    def locked(self) -> Iterator[None]:
        """Keep other writers out for several calls. The spreadsheet is written at the end."""
        with self._threads:
            if self._is_open:
                yield
                return
            self.settings()
            with self._explaining_errors():
                self.cache.mkdir(exist_ok=True)
                with self._processes.acquire(_LOCK_SECONDS):
                    self._is_open = True
                    try:
                        if self._history.reload():
                            self._replay()
                        self._sheet.read(self._history.events, self._decisions, self.decide)
                        yield
                        self._sheet.write(self._history.events, self._decisions, self._undos)
                    finally:
                        self._is_open = False

    def settings(self) -> Settings:
        with self._explaining_errors():
            return read_settings(self.folder)

    def change_settings(self, **changes: str) -> None:
        with self.locked():
            write_settings(self.folder, msgspec.structs.replace(self.settings(), **changes))

    def decisions(self) -> list[Decision]:
        """In the order in which the papers were first decided."""
        with self.locked():
            return list(self._decisions)

    def find(self, paper: Entry) -> Decision | None:
        """The decision on a paper, as far as its identifiers or its title tell."""
        with self.locked():
            return self._decisions.find(paper)

    def decide(self, choices: Sequence[Choice], also: Sequence[Event] = ()) -> list[Decision]:
        """Record the choices, and any other events, as one command."""
        with self.locked():
            events = self._history.append([*map(self._decisions.event_for, choices), *also])
            for event in events:
                self._decisions.apply(event)
            made = filter(None, (self._decisions.after(it.id) for it in events))
            return list({it.event: it for it in made}.values())

    def undo(self) -> list[Event]:
        """Take back the last command that decided something, and return its decisions' events."""
        with self.locked():
            events = self.events("decision")
            undone = [it for it in events if it.command == events[-1].command]
            if undone:
                self._history.append([Event(kind="undo", undoes=undone[0].command)])
                self._replay()
            return undone

    def record(self, kind: str, data: dict[str, Any]) -> Event:
        """Add an event of another kind, such as a search. `undo` passes over it."""
        with self.locked():
            return self._history.append([Event(kind=kind, data=msgspec.to_builtins(data))])[0]

    def events(self, kind: str | None = None) -> list[Event]:
        """The events that were not undone, oldest first."""
        with self.locked():
            return [it for it in self._history.in_force() if kind in (None, it.kind)]

    def notify(self, message: str) -> None:
        with self._threads:
            self._notices[message] = None

    def take_notices(self) -> list[str]:
        """What the user should be told, and has not been yet."""
        with self._threads:
            notices, self._notices = list(self._notices), {}
        return notices

    def _replay(self) -> None:
        self._decisions = Decisions(self._history.in_force())
        undos = {it.undoes: it.id for it in self._history.events if it.undoes}
        # A row that an undo brings back gets a new id, so that the same edit can be made again.
        self._undos = {
            it.row.partition("-")[0]: undos[it.command]
            for it in self._history.events
            if it.command in undos and it.row
        }
        if lines := self._history.damaged_lines:
            self.notify(
                f"Skipped what is cut short or damaged in {HISTORY}, at line "
                f"{', '.join(map(str, lines[:_LINES_SHOWN]))}. Mend or delete it."
            )

    @contextmanager
    def _explaining_errors(self) -> Iterator[None]:
        try:
            yield
        except (CitewalkError, BrokenPipeError):
            raise
        except Timeout:
            raise BusyError(f"Another program is writing to {self.folder}. Try again.") from None
        except OSError as error:
            place = error.filename or self.folder
            raise InvalidInputError(f"Cannot use {place}: {error.strerror}.") from None
