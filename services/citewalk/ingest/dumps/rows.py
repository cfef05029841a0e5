"""Gathers what the readers find into batches."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
from msgspec import Struct, structs

from citewalk.core import limits
from citewalk.ingest.build.records import (
    CONTEXT_SCHEMA,
    DUMP_TYPE,
    EXAMPLES_KEPT,
    REMOVED_SCHEMA,
    Batch,
    Skipped,
)
from citewalk.ingest.build.tally import Tally
from citewalk.ingest.details import WRITTEN_SCHEMA, with_checked_details
from citewalk.ingest.dumps.selection import NO_FIELDS, Selection
from citewalk.ingest.values import BrokenRecordError, Scalar, date_of, year_of

T = TypeVar("T")

BATCH_ROWS = 50_000
BATCH_CHARACTERS = 16 << 20

_FILE = pa.field("file", pa.string())
MISSING = frozenset(
    ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N")
)
_NO_DATE = MISSING | {"", "0", "-1"}
_Date = date


class Paper(Struct, kw_only=True, gc=False):
    """The columns of WRITTEN_SCHEMA and of DUMP_TYPE, side by side."""

    source: str
    id: str
    title: str | None = None
    year: int | None = None
    date: _Date | None = None
    authors: Sequence[str] | None = None
    author_ids: Sequence[str | None] | None = None
    venue: str | None = None
    venue_id: str | None = None
    keywords: Sequence[str] | None = None
    references: list[str] | None = None
    doi: str | None = None
    arxiv: str | None = None
    pmid: str | None = None
    other_id: str | None = None
    abstract: str | None = None
    body: str | None = None
    retracted: bool | None = None
    type: str | None = None
    volume: str | None = None
    issue: str | None = None
    pages: str | None = None
    publisher: str | None = None
    open_access_url: str | None = None
    worldwide_citations: str | None = None
    updated: str | None = None
    part: bool = False
    file: str = ""
    line: int = 0


class Rows:
    """A batch in the making. It may span files, since a dump can be thousands of small ones."""

    def __init__(self, selection: Selection) -> None:
        self.selection = selection
        self.file = ""
        self.line = 0
        self._clear()

    def _clear(self) -> None:
        self._papers: list[Paper] = []
        self._ends: dict[str, Paper] = {}
        self._contexts: list[dict[str, Any]] = []
        self._removed: list[tuple[int, int | None]] = []
        self._broken, self._unreadable, self._tally = Skipped(), Skipped(), Tally()
        self._found = False
        self._notices: dict[str, None] = {}
        self._filtered = self._characters = 0

    def start(self, file: Path | str) -> None:
        # A file's name need not be valid Unicode.
        self.file = str(file).encode(errors="replace").decode()

    def each(
        self, records: Iterable[tuple[int, T]], read: Callable[[T, "Rows"], None]
    ) -> Iterator[None]:
        """Read numbered records, and pause after each. A broken one is noted."""
        for self.line, record in records:
            self._attempt(read, record)
            yield

    def each_item(self, called: str, items: Iterable[T], read: Callable[[T, "Rows"], None]) -> None:
        """Read the records on one page of an API's reply."""
        for number, item in enumerate(items, 1):
            self._attempt(read, item, f"{called} {number}: ")

    def _attempt(self, read: Callable[[T, "Rows"], None], record: T, place: str = "") -> None:
        """A blank row counts as neither good nor broken, and a page counts as its items do."""
        self._found = False
        try:
            read(record, self)
        except (BrokenRecordError, UnicodeError) as error:
            cause = place + ("not UTF-8 text" if isinstance(error, UnicodeError) else str(error))
            self._note(self._broken, cause)
            self._tally.reject(self.file, self.line, cause)
        else:
            self._tally.accepted[self.file] += self._found
        self._found = False

    @property
    def full(self) -> bool:
        rows = len(self._papers) + len(self._contexts) + len(self._removed)
        return rows >= BATCH_ROWS or self._characters >= BATCH_CHARACTERS

    def wants(self, year: int | None, fields: Iterable[str | None] | None = None) -> bool:
        """Whether a paper passes the filters. `fields` is None in a format that has none."""
        if fields is None and self.selection.fields:
            self.notice(NO_FIELDS)
        if self.selection.has_year(year) and (fields is None or self.selection.has_field(fields)):
            return True
        self.leave_out()
        return False

    def leave_out(self) -> None:
        self._filtered += 1
        self._found = True
        self._tally.with_papers.add(self.file)

    def remove(self, number: int, survivor: int | None) -> None:
        """An OpenAlex work that was merged into the survivor, or else deleted."""
        self._removed.append((number, survivor))
        self._found = True

    def add(self, paper: Paper) -> None:
        if len(paper.id) > limits.IDENTIFIER_CHARACTERS:
            raise BrokenRecordError(
                f"the id is longer than {limits.IDENTIFIER_CHARACTERS} characters"
            )
        paper.file, paper.line = self.file, self.line
        self._papers.append(paper)
        self._found = True
        if not paper.part:
            self._tally.with_papers.add(self.file)
        self._characters += len(paper.abstract or "") + len(paper.body or "")
        self._characters += len(paper.title or "") + 16 * len(paper.references or ())

    def end(self, source: str, identifier: str) -> Paper:
        """The part that stands for one end of this batch's citations."""
        if (paper := self._ends.get(identifier)) is None:
            if self.selection.limits_years or self.selection.fields:
                self.notice("The filters choose among papers, and do not apply to bare citations.")
            self.add(paper := Paper(source=source, id=identifier, part=True))
            self._ends[identifier] = paper
        return paper

    def cite(self, source: str, citing: str, cited: str) -> None:
        self.end(source, cited)
        paper = self.end(source, citing)
        if paper.references is None:
            paper.references = []
        paper.references.append(cited)
        self._found = True
        self._characters += len(cited)

    def add_context(self, citing: str, cited: str, text: str, offset: int) -> None:
        """A sentence whose markers are already taken out."""
        place = {"file": self.file, "line": self.line, "citing": citing, "cited": cited}
        spans = {"start": offset, "end": offset, "sentence": [0, len(text)], "markers": []}
        self._contexts.append(place | spans | {"text": text})
        self._characters += len(text)

    def when(self, year: Scalar, day: Scalar = None) -> tuple[int | None, _Date | None]:
        """The year and the date. One that cannot be read is reported and left empty."""
        known_year, known_day = year_of(year), None
        if known_year is None and year and str(year).strip() not in _NO_DATE:
            self.unreadable(f'cannot read the year "{year!s:.40}": write it like 2001')
        if not day or (written := str(day).strip()) in _NO_DATE:
            return known_year, None
        if known_day := date_of(written):
            return known_year or known_day.year, known_day
        if not year_of(written):
            self.unreadable(f'cannot read the date "{written:.40}": write it as YYYY-MM-DD')
        # Whichever way the day and month are meant, the year is plain.
        in_date = re.fullmatch(r"\d\d?[-/.]\d\d?[-/.](\d{4})\b.*", written)
        return known_year or year_of(in_date[1] if in_date else written), None

    def unreadable(self, cause: str) -> None:
        self._note(self._unreadable, cause)

    def notice(self, message: str) -> None:
        self._notices[message] = None

    def _note(self, kind: Skipped, cause: object) -> None:
        kind.count += 1
        if len(kind.examples) < EXAMPLES_KEPT:
            kind.examples.append(f"{self.file} line {self.line}: {cause}")

    def take(self) -> Batch:
        found = zip(*map(structs.astuple, self._papers), strict=True)
        columns = dict.fromkeys(Paper.__struct_fields__, ())
        columns.update(zip(Paper.__struct_fields__, found, strict=False))
        dump = pa.StructArray.from_arrays(
            [pa.array(columns[field.name], field.type) for field in DUMP_TYPE], fields=DUMP_TYPE
        )
        cited_only = pa.nulls(len(dump), pa.bool_())
        batch = Batch(
            self.file,
            pa.table(
                columns | {"dump": dump, "cited_only": cited_only},
                schema=WRITTEN_SCHEMA.append(_FILE),
            ),
            self._broken,
            pa.Table.from_pylist(self._contexts, CONTEXT_SCHEMA.append(_FILE)),
            self._unreadable,
            self._filtered,
            tuple(self._notices),
            pa.table(list(zip(*self._removed, strict=True)) or [(), ()], schema=REMOVED_SCHEMA),
            self._tally,
        )
        self._clear()
        return with_checked_details(batch)
