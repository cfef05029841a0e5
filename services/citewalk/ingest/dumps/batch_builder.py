"""Collects the records that readers find into batches for the snapshot builder."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from datetime import date
from pathlib import Path
from typing import Any, TypeVar

import pyarrow as pa
from msgspec import Struct, structs

from citewalk.core import limits
from citewalk.ingest.build.line_counts import LineCounts
from citewalk.ingest.build.records import (
    CONTEXT_SCHEMA,
    DUMP_TYPE,
    REMOVED_SCHEMA,
    Batch,
    Skipped,
)
from citewalk.ingest.details import RAW_PAPER_SCHEMA, with_checked_details
from citewalk.ingest.dumps.selection import EVERYTHING, NO_FIELDS, Selection
from citewalk.ingest.values import BrokenRecordError, Scalar, date_of, year_of
from citewalk.text.decoding import replace_surrogates

T = TypeVar("T")
AddRecord = Callable[[T, "BatchBuilder"], None]

BATCH_ROWS = 50_000
BATCH_CHARACTERS = 16 << 20
_CHARACTERS_PER_MARKER = 32

_FILE = pa.field("file", pa.string())
_OF_UPDATES = pa.schema(
    {"deleted": pa.bool_(), "merged_into": pa.string(), "is_filtered": pa.bool_()}
)
MISSING = frozenset(
    ("NA", "N/A", "n/a", "#N/A", "NaN", "nan", "NaT", "NULL", "null", "None", "\\N")
)
_NO_DATE = MISSING | {"", "0", "-1"}
_Date = date


class Paper(Struct, kw_only=True, gc=False):
    """One record: the columns of RAW_PAPER_SCHEMA, and if it has a `source`, those of DUMP_TYPE."""

    source: str | None = None
    id: str = ""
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
    cited_only: bool | None = None
    type: str | None = None
    volume: str | None = None
    issue: str | None = None
    pages: str | None = None
    publisher: str | None = None
    open_access_url: str | None = None
    worldwide_citations: str | None = None
    updated: str | None = None
    part: bool = False
    deleted: bool | None = None
    merged_into: str | None = None
    is_filtered: bool = False
    file: str = ""
    line: int = 0


def context_size(context: dict[str, Any]) -> int:
    """The memory that a context takes, counted in characters."""
    return len(context["text"]) + _CHARACTERS_PER_MARKER * len(context["markers"])


class BatchBuilder:
    """Collects what readers find into batches. A batch may span many small files.

    A reader is a generator that adds one record and then yields, so that `batches` can cut between
    records. `read_records` makes one from a function that adds a record.
    With `correcting`, the batches have the further columns that `with_corrections` takes.
    """

    def __init__(
        self,
        selection: Selection = EVERYTHING,
        most_rows: int | None = None,
        *,
        correcting: bool = False,
    ) -> None:
        self.selection = selection
        self.correcting = correcting
        self.file = ""
        self._line = 0
        self._most_rows = most_rows or BATCH_ROWS
        self._clear()

    def _clear(self) -> None:
        self._papers: list[Paper] = []
        self._stubs: dict[str, Paper] = {}
        self._contexts: list[dict[str, Any]] = []
        self._removed: list[tuple[int, int | None]] = []
        self._broken, self._unreadable, self._line_counts = Skipped(), Skipped(), LineCounts()
        self._has_added = False
        self._notices: dict[str, None] = {}
        self._filtered = self._characters = 0

    def batches(self, reader: Iterable[None]) -> Iterator[Batch]:
        """Run a reader that adds to this builder. The last batch may be empty."""
        for _ in reader:
            rows = len(self._papers) + len(self._contexts) + len(self._removed)
            if rows >= self._most_rows or self._characters >= BATCH_CHARACTERS:
                yield self._flush()
        yield self._flush()

    def start_file(self, file: Path | str) -> None:
        self.file = replace_surrogates(str(file))

    def read_records(
        self, records: Iterable[tuple[int, T | BrokenRecordError]], add: AddRecord[T]
    ) -> Iterator[None]:
        """A reader of (line, record) pairs. It reports a record that is or raises an error."""
        for self._line, record in records:
            if isinstance(record, BrokenRecordError):
                self._reject(str(record))
            else:
                self._try_to_add(add, record)
            yield

    def read_page(self, item_name: str, items: Iterable[T], add: AddRecord[T]) -> None:
        """Add the records on one page of an API's reply. Each counts as a line of its own."""
        for number, item in enumerate(items, 1):
            self._try_to_add(add, item, f"{item_name} {number}: ")

    def _try_to_add(self, add: AddRecord[T], record: T, prefix: str = "") -> None:
        """A record that adds nothing, such as a blank row, is neither accepted nor rejected."""
        self._has_added = False
        try:
            add(record, self)
        except BrokenRecordError as error:
            self._reject(f"{prefix}{error}")
        except UnicodeError:
            self._reject(f"{prefix}not UTF-8 text")
        else:
            self._line_counts.accepted[self.file] += self._has_added
        self._has_added = False

    def _reject(self, cause: str) -> None:
        self._broken.add(1, [f"{self.file} line {self._line}: {cause}"])
        self._line_counts.reject(self.file, self._line, cause)

    def passes_filters(self, year: int | None, fields: Iterable[str | None] | None) -> bool:
        """Some formats lack `fields`."""
        if fields is None and self.selection.fields:
            self.notice(NO_FIELDS)
        return self.selection.has_year(year) and (
            fields is None or self.selection.has_field(fields)
        )

    def selects(self, year: int | None, fields: Iterable[str | None] | None = None) -> bool:
        """Whether a paper passes the filters. If not, it is counted."""
        if self.passes_filters(year, fields):
            return True
        self.count_filtered()
        return False

    def count_filtered(self) -> None:
        self._filtered += 1
        self._has_added = True
        self._line_counts.with_papers.add(self.file)

    def add_removed(self, number: int, survivor: int | None) -> None:
        """Note that an OpenAlex work was merged into `survivor`, or deleted if that is None."""
        self._removed.append((number, survivor))
        self._has_added = True

    def add(self, paper: Paper) -> None:
        if len(paper.id) > limits.IDENTIFIER_CHARACTERS:
            raise BrokenRecordError(
                f"the id is longer than {limits.IDENTIFIER_CHARACTERS} characters"
            )
        paper.file, paper.line = self.file, self._line
        self._papers.append(paper)
        self._has_added = True
        if not paper.part:
            self._line_counts.with_papers.add(self.file)
        self._characters += len(paper.abstract or "") + len(paper.body or "")
        self._characters += len(paper.title or "") + 16 * len(paper.references or ())

    def stub(self, source: str, identifier: str) -> Paper:
        """This batch's partial record of a paper that a bare citation names, added on first use."""
        if (paper := self._stubs.get(identifier)) is None:
            if self.selection.limits_years or self.selection.fields:
                self.notice("The filters choose among papers, and do not apply to bare citations.")
            self.add(paper := Paper(source=source, id=identifier, part=True))
            self._stubs[identifier] = paper
        return paper

    def add_citation(self, source: str, citing: str, cited: str) -> None:
        self.stub(source, cited)
        paper = self.stub(source, citing)
        if paper.references is None:
            paper.references = []
        paper.references.append(cited)
        self._has_added = True
        self._characters += len(cited)

    def add_context(self, citing: str, cited: str, context: dict[str, Any]) -> None:
        """`context` has the other columns of CONTEXT_SCHEMA: the text, and the offsets in it."""
        place = {"file": self.file, "line": self._line, "citing": citing, "cited": cited}
        self._contexts.append(place | context)
        self._characters += context_size(context)

    def parse_date(self, year: Scalar, day: Scalar = None) -> tuple[int | None, _Date | None]:
        """The year and the date. One that cannot be read is reported and left empty."""
        known_year, known_day = year_of(year), None
        if known_year is None and year and str(year).strip() not in _NO_DATE:
            self.report_unreadable(f'cannot read the year "{year!s:.40}": write it like 2001')
        if not day or (written := str(day).strip()) in _NO_DATE:
            return known_year, None
        if known_day := date_of(written):
            return known_year or known_day.year, known_day
        if not year_of(written):
            self.report_unreadable(f'cannot read the date "{written:.40}": write it as YYYY-MM-DD')
        # Whichever way the day and month are meant, the year is plain.
        in_date = re.fullmatch(r"\d\d?[-/.]\d\d?[-/.](\d{4})\b.*", written)
        return known_year or year_of(in_date[1] if in_date else written), None

    def report_unreadable(self, cause: str) -> None:
        self._unreadable.add(1, [f"{self.file} line {self._line}: {cause}"])

    def notice(self, message: str) -> None:
        self._notices[message] = None

    def _flush(self) -> Batch:
        found = zip(*map(structs.astuple, self._papers), strict=True)
        columns = dict.fromkeys(Paper.__struct_fields__, ())
        columns.update(zip(Paper.__struct_fields__, found, strict=False))
        dump = pa.StructArray.from_arrays(
            [pa.array(columns[field.name], field.type) for field in DUMP_TYPE],
            fields=DUMP_TYPE,
            mask=pa.array(columns["source"], pa.string()).is_null(),
        )
        schema = pa.schema([*RAW_PAPER_SCHEMA, _FILE, *(_OF_UPDATES if self.correcting else ())])
        batch = Batch(
            self.file,
            pa.table(columns | {"dump": dump}, schema=schema),
            self._broken,
            pa.Table.from_pylist(self._contexts, CONTEXT_SCHEMA.append(_FILE)),
            self._unreadable,
            self._filtered,
            tuple(self._notices),
            pa.table(list(zip(*self._removed, strict=True)) or [(), ()], schema=REMOVED_SCHEMA),
            self._line_counts,
        )
        self._clear()
        return with_checked_details(batch)
