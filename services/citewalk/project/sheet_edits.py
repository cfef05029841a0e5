"""Finds what a person changed in `decisions.csv`.

A row names the event that it showed, and only a cell that differs from that event is an edit. So
an old copy that is saved over the file reverts nothing, and the order of the rows means nothing.
"""

import re
from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz.fuzz import partial_ratio

from citewalk.core.entry import Entry
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers.decisions import decision_of
from citewalk.documents.bibliography.readers.table import read as read_table
from citewalk.project.decisions import Choice, Decision, Decisions, has_lasting_identifier
from citewalk.project.history import Event, Verdict
from citewalk.project.sheet import ROW_ID, SHEET
from citewalk.project.sheet_rows import Row
from citewalk.text.identifiers import find_doi
from citewalk.text.tables import Header

_VERDICTS: dict[str | None, Verdict] = {
    "included": "include",
    "excluded": "exclude",
    "maybe": "maybe",
}
_PAPER = ["title", "authors", "year", "venue", "doi", "arxiv", "pmid"]


class Edits:
    """The edits in a sheet's rows, the rows that are unclear, and what else to tell the user."""

    def __init__(self, rows: Sequence[Row], events: Sequence[Event], decisions: Decisions) -> None:
        self.choices: list[Choice] = []
        self.problems: list[str] = []
        self.notices: list[str] = []
        self._decisions = decisions
        self._events = {it.id: it for it in events if it.kind == "decision"}
        self._read_before: dict[str, list[Event]] = defaultdict(list)
        for event in self._events.values():
            self._read_before[event.row].append(event)
        self._edited: dict[str, tuple[int, Choice]] = {}
        for row in rows:
            try:
                self._read(row)
            except InvalidInputError as error:
                self.problems.append(f"{SHEET} row {row.number}: {error}.")

    def _read(self, row: Row) -> None:
        if row.problem:
            raise InvalidInputError(row.problem)
        row_id = row.cells.get(ROW_ID, "").lower()
        if shown := self._events.get(row_id.partition("-")[0]):
            choice = self._edit(row, row_id, shown)
        else:
            choice = self._addition(row)
        if not choice:
            return
        number, first = self._edited.setdefault(choice.row, (row.number, choice))
        if first is choice:
            self.choices.append(choice)
        elif first != choice:
            raise InvalidInputError(f"it is the same paper as row {number}, and they disagree")

    def _edit(self, row: Row, row_id: str, shown: Event) -> Choice | None:
        paper, present = shown.paper or Entry(), self._decisions.after(shown.id)
        if not _describes(row, paper) and not (present and _describes(row, present.paper)):
            raise InvalidInputError(
                f"its title or DOI is not that of its {ROW_ID}. Put it back, or empty the "
                f"{ROW_ID} to add another paper"
            )
        if present and not any(_differences(row, present)):
            return None
        earlier = self._read_before.get(row_id, [])
        if any(not any(_differences(row, it)) for it in [shown, *earlier]):
            if earlier:
                self._say_outdated(row, present)
            return None
        # A spreadsheet that stays open saves its earlier edits again, with each new one.
        base = earlier[-1] if earlier else shown
        verdict, note, columns = _differences(row, base)
        if present and verdict and present.decision not in (base.decision, _verdict(row)):
            self.notices.append(
                f"{SHEET} row {row.number}: your edit replaces '{present.decision}', which was "
                "decided after that copy was made."
            )
        return Choice(
            present.paper if present else paper,
            _verdict(row) if verdict or not present else None,
            row.cells.get("note") if note or not present else None,
            shown.source,
            _with_cells(present or base, {it: row.own[it] for it in columns}),
            row=row_id,
        )

    def _addition(self, row: Row) -> Choice | None:
        paper, verdict = _paper(row), _verdict(row)
        row_id = f"new:{paper.doi or paper.arxiv or paper.pmid or paper.title}"
        earlier = self._read_before.get(row_id, [])
        present = self._decisions.after(earlier[-1].id) if earlier else self._decisions.find(paper)
        note, cells = row.cells.get("note") or None, {k: v for k, v in row.own.items() if v}
        if not present:
            source = row.cells.get("source") or SHEET
            choice = Choice(paper, verdict, note, source, cells, row=row_id)
            return None if verdict == "undecided" else choice
        filled = Row(row.number, {k: v for k, v in row.cells.items() if v}, cells)
        if not any(_differences(filled, present)):
            return None
        if any(not any(_differences(filled, it)) for it in earlier):
            self._say_outdated(row, present)
            return None
        if ROW_ID not in row.cells and row.cells.get("time"):
            raise InvalidInputError(
                f"it differs from the project, and without the column {ROW_ID} it is not known "
                "which is newer. Empty its time to make it count"
            )
        columns = _with_cells(present, cells)
        return Choice(present.paper, verdict, note, SHEET, columns, row=row_id)

    def _say_outdated(self, row: Row, present: Decision | None) -> None:
        self.notices.append(
            f"{SHEET} row {row.number} is as it was before a later change, so the paper stays "
            f"'{present.decision if present else 'undecided'}'. To change it, open the file afresh."
        )


def _verdict(row: Row) -> Verdict:
    cell = row.cells.get("decision", "")
    if cell.lower() == "undecided":
        return "undecided"
    # More words could be a reason that would be lost, or change the meaning: "no idea".
    is_one_word = re.fullmatch(r"\W*\w*[.!]?|[\d.,]+", cell[:100])
    if is_one_word and (verdict := _VERDICTS.get(decision_of(cell))):
        return verdict
    raise InvalidInputError(
        f"the decision is {repr(cell[:60]) if cell else 'empty'}. Write include, exclude, maybe "
        "or undecided, and put any reason in the note"
    )


def _differences(row: Row, known: Event | Decision) -> tuple[bool, bool, list[str]]:
    """Whether the decision differs, whether the note does, and which of the user's columns do."""
    cell = row.cells.get("decision", known.decision)
    return (
        cell != known.decision and _verdict(row) != known.decision,
        not _is_saved_form(row.cells.get("note", known.note), known.note),
        [k for k, cell in row.own.items() if not _is_saved_form(cell, known.columns.get(k, ""))],
    )


def _is_saved_form(cell: str, text: str) -> bool:
    """Saving may change spaces, and put question marks for letters that an encoding lacks."""
    if cell == text:
        return True
    cell, text = " ".join(cell.split()), " ".join(text.split())
    # Windows writes two marks for an emoji.
    forms = (text, re.sub("[\U00010000-\U0010ffff]", "??", text))
    return any(
        len(cell) == len(form)
        and all(a == b or (a in "?\ufffd" and b > "~") for a, b in zip(cell, form, strict=True))
        for form in forms
    )


def _with_cells(known: Event | Decision, cells: dict[str, str]) -> dict[str, str] | None:
    return {name: it for name, it in (known.columns | cells).items() if it} if cells else None


def _describes(row: Row, paper: Entry) -> bool:
    """False of a row that was copied for another paper, or whose columns were sorted apart."""
    doi, title = row.cells.get("doi", ""), row.cells.get("title", "")
    if doi and doi != paper.doi and find_doi(doi) not in (None, find_doi(paper.doi)):
        return False
    own = paper.title or paper.text
    if title == own or not (title and own):
        return True
    letters = [re.sub("[^a-z]", "", it[:300].lower()) for it in (title, own)]
    return not all(letters) or partial_ratio(*letters) >= 85


def _paper(row: Row) -> Entry:
    """Read as in any table of papers, which mends identifiers that became numbers."""
    cells = [row.cells.get(name, "") for name in _PAPER]
    if (doi := row.cells.get("doi")) and not find_doi(doi):
        raise InvalidInputError(f"{doi[:60]!r} is not a DOI")
    for paper in read_table(Header(1, ",", _PAPER), [(row.number, cells)]):
        if isinstance(paper, Entry) and (paper.title or has_lasting_identifier(paper)):
            return paper
    raise InvalidInputError("it has no title, DOI, arXiv id or PMID")
