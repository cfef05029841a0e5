"""`history.jsonl`: all that happened in a project, one event on each line.

Lines are only ever added. Their times give their order, so git may merge them in any order.
"""

import random
import string
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, Literal, get_args

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from citewalk.core.entry import Entry
from citewalk.project.files import append_lines, read_if_there

HISTORY = "history.jsonl"
Verdict = Literal["include", "exclude", "maybe", "undecided"]
"""`undecided` withdraws a decision."""
VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class Event(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """A `decision`, an `undo`, or another kind, whose content is in `data`."""

    id: str = ""
    time: datetime | None = None
    kind: str
    command: str = ""
    """Shared by the events that were written together, and are undone together."""
    decision: Verdict | None = None
    paper: Entry | None = None
    decided: datetime | None = None
    """When, if it was earlier and in another program."""
    note: str = ""
    source: str = ""
    """Where the paper came from, such as "seed", "screening" or a file's name."""
    columns: dict[str, str] = field(default_factory=dict)
    """The cells of the user's own columns in the spreadsheet."""
    kept: list[str] = field(default_factory=list)
    """Which of "decision", "note" and "columns" only repeat the paper's earlier ones."""
    replaces: list[str] = field(default_factory=list)
    """Earlier decisions' events that a corpus showed to be about the same work."""
    row: str = ""
    """For an edit in the spreadsheet: the id of the row."""
    undoes: str = ""
    """For an undo: the command."""
    data: dict[str, Any] = field(default_factory=dict)


class _Outline(Struct, frozen=True, kw_only=True):
    """What every kind of event has, whatever a later release puts in its other fields."""

    id: str
    time: datetime
    kind: str
    command: str = ""


_EVENTS, _OUTLINES = msgspec.json.Decoder(Event), msgspec.json.Decoder(_Outline)
_UNREADABLE = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)


class History:
    """The events in the order of their times. The caller holds the project's lock."""

    def __init__(self, folder: Path) -> None:
        self._path = folder / HISTORY
        self._stamp: tuple[int, ...] | None = None
        self.events: list[Event] = []
        self.damaged_lines: list[int] = []

    def reload(self) -> bool:
        """Read the file if it has changed, and say whether it had."""
        if (stamp := self._current_stamp()) == self._stamp:
            return False
        self.events, self.damaged_lines = parse_history(read_if_there(self._path))
        self._stamp = stamp
        return True

    def append(self, events: Sequence[Event]) -> list[Event]:
        """Write the events as one command, and return them with their ids and times."""
        if not events:
            return []
        # Another machine's clock may be ahead, and what is decided now must still come last.
        now, tick, command = datetime.now(UTC), timedelta(microseconds=1), _new_id()
        start = max(now, (self.events[-1].time or now) + tick) if self.events else now
        written = [
            replace(it, id=_new_id(), time=start + number * tick, command=command)
            for number, it in enumerate(events)
        ]
        append_lines(self._path, b"".join(map(_line, written)))
        self.events += written
        self._stamp = self._current_stamp()
        return written

    def in_force(self) -> list[Event]:
        """The events that were not undone."""
        undone = {it.undoes for it in self.events if it.undoes}
        return [it for it in self.events if it.command not in undone and it.kind != "undo"]

    def _current_stamp(self) -> tuple[int, ...]:
        try:
            found = self._path.stat()
        except FileNotFoundError:
            return ()
        return found.st_ino, found.st_size, found.st_mtime_ns


def parse_history(content: bytes) -> tuple[list[Event], list[int]]:
    """The events, and the numbers of the lines that hold none."""
    events, damaged = {}, []
    # Each line is read alone, since one that was cut within a letter is not valid UTF-8.
    for number, line in enumerate(content.split(b"\n"), 1):
        if event := _event(line):
            events[event.id] = event
        elif line.strip():
            damaged.append(number)
    return sorted(events.values(), key=lambda it: (it.time, it.id)), damaged


def _event(line: bytes) -> Event | None:
    line = line[max(line.find(b"{"), 0) :]  # An editor may add a byte-order mark.
    try:
        event = _EVENTS.decode(line)
    except _UNREADABLE:
        try:
            event = Event(**msgspec.structs.asdict(_OUTLINES.decode(line)))
        except _UNREADABLE:
            return None
    is_dated = event.time is not None and event.time.tzinfo and event.time.year < 9999
    is_whole = event.kind != "decision" or (event.decision and event.paper)
    return event if event.id and is_dated and is_whole else None


def _line(event: Event) -> bytes:
    fields = msgspec.to_builtins(event)
    if event.paper:
        fields["paper"] = {name: value for name, value in fields["paper"].items() if value}
    return msgspec.json.encode(fields) + b"\n"


def _new_id() -> str:
    """Only letters, so that no spreadsheet takes it for a number."""
    number, letters = random.SystemRandom().getrandbits(80), string.ascii_lowercase
    return "".join(letters[number // 26**place % 26] for place in range(14))
