"""Keeps `decisions.csv` and the history in step, without overwriting what has not been read."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path

import msgspec

from citewalk.core.errors import InvalidInputError
from citewalk.project.decisions import Choice, Decisions
from citewalk.project.files import CACHE, read_if_there, replace_file
from citewalk.project.history import Event
from citewalk.project.sheet import SHEET, SheetWriter

_PROBLEMS_SHOWN = 10


class _State(msgspec.Struct):
    """What is known of the file, so that it is parsed only when it has changed."""

    digest: str = ""
    shows: str = ""
    """The number of events and the last one's id, when it was written."""
    problems: list[str] = msgspec.field(default_factory=list)
    separator: str = ","
    own_headings: list[str] = msgspec.field(default_factory=list)


class SheetFile:
    """The caller holds the project's lock, and reads before it writes."""

    def __init__(self, folder: Path, notify: Callable[[str], None]) -> None:
        self._path, self._state_path = folder / SHEET, folder / CACHE / "sheet.json"
        self._notify, self._writer, self._state = notify, SheetWriter(), _State()

    def read(
        self,
        events: Sequence[Event],
        decisions: Decisions,
        decide: Callable[[list[Choice]], object],
    ) -> None:
        """Pass any edits to `decide`, and report what is unclear."""
        self._state = _State()
        with suppress(msgspec.DecodeError, UnicodeDecodeError):
            self._state = msgspec.json.decode(read_if_there(self._state_path), type=_State)
        try:
            content = read_if_there(self._path)
        except OSError as error:
            self._state.problems = [f"Cannot read {SHEET}: {error.strerror}."]
        else:
            # With no history left, the spreadsheet is all that there is to recover from.
            if _digest(content) != self._state.digest or (content.count(b"\n") > 1 and not events):
                self._state = _State(_digest(content))
                if content and (choices := self._edits(content, events, decisions)):
                    decide(choices)
                    self._notify(f"Rows changed or added in {SHEET}: {len(choices):,}.")
                self._save_state()
        if problems := self._state.problems:
            for problem in problems[:_PROBLEMS_SHOWN]:
                self._notify(problem)
            self._notify(
                f"{SHEET} is left as it is until that is put right. New decisions are still saved."
            )

    def write(
        self, events: Sequence[Event], decisions: Decisions, undos: Mapping[str, str]
    ) -> None:
        state, shows = self._state, f"{len(events)} {events[-1].id if events else ''}"
        if state.problems or state.shows == shows:
            return
        new = self._writer.content(decisions, undos, state.separator, state.own_headings)
        digest = _digest(new)
        try:
            if digest != state.digest and not replace_file(self._path, new, self._is_as_read):
                return  # It was saved just now. The next call reads it.
        except OSError as error:
            self._notify(
                f"Your decisions are saved, but {SHEET} does not show them yet: {error.strerror}. "
                "If it is open in a spreadsheet, close it."
            )
        else:
            state.digest, state.shows = digest, shows
            self._save_state()

    def _is_as_read(self) -> bool:
        return _digest(read_if_there(self._path)) == self._state.digest

    def _edits(self, content: bytes, events: Sequence[Event], decisions: Decisions) -> list[Choice]:
        from citewalk.project.sheet_edits import Edits
        from citewalk.project.sheet_rows import read_sheet

        try:
            sheet = read_sheet(content, (name for it in decisions for name in it.columns))
        except InvalidInputError as error:
            self._state.problems = [str(error)]
            return []
        edits = Edits(sheet.rows, events, decisions)
        self._state.problems = edits.problems[:_PROBLEMS_SHOWN]
        self._state.separator, self._state.own_headings = sheet.separator, sheet.own_headings
        for notice in edits.notices:
            self._notify(notice)
        return edits.choices

    def _save_state(self) -> None:
        self._state_path.write_bytes(msgspec.json.encode(self._state))


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
