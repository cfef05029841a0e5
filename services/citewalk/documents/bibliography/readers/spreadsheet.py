"""Reads the tables in a workbook: .xlsx, .xls or .ods."""

import io
import json
import subprocess
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from citewalk.core import limits
from citewalk.documents import child_processes
from citewalk.documents.bibliography.readers import lists, sheet_cells, table
from citewalk.documents.bibliography.readers.columns import columns_of, fields_of, known_columns
from citewalk.documents.bibliography.readers.decisions import Decision, named_decision
from citewalk.documents.bibliography.readers.pasted import other_text
from citewalk.documents.bibliography.readers.records import Problem, UnreadableError
from citewalk.documents.bibliography.readers.screening import Item, Notice, Screened, decided
from citewalk.text.tables import Header, find_header_in_rows

_NAMES_SHOWN = 10
_ROWS_OF_HEADERS = 1_000
_TOO_LARGE = (
    f"is a spreadsheet of over {limits.SHEET_CELLS:,} cells, counting empty ones between the "
    f"others, or {limits.SHEET_UNPACKED_BYTES >> 20} MiB unpacked. Delete stray cells, or split it."
)
_DAMAGED = "is a damaged spreadsheet, or another kind of Office file. Save it as .xlsx or CSV."
_ENCRYPTED = "is a spreadsheet with a password. Save a copy without one."


class _Sheet(NamedTuple):
    name: str
    is_visible: bool
    rows: list[tuple[int, list[str]]]


def read(content: bytes) -> Iterator[Item]:
    """Reads each visible sheet that has a table of papers. An entry's line is its row."""
    filled = [sheet for sheet in _sheets(content) if sheet.rows]
    visible = [sheet for sheet in filled if sheet.is_visible]
    tables = [(sheet, header) for sheet in visible if (header := _header(sheet))]
    # A cover sheet may have "Title" beside the review's own title.
    tables = [it for it in tables if not _is_doubtful(it[1])] or tables
    if not tables:
        if visible:
            yield from _list(visible)
        return
    is_screened = any(named_decision(sheet.name) for sheet, _ in tables)
    for sheet, header in tables:
        items = table.read(header, (row for row in sheet.rows if row[0] > header.line))
        decision = named_decision(sheet.name) or "undecided"
        yield from _decided(items, decision, sheet.name) if is_screened else items
    if len(filled) > 1:
        names = dict.fromkeys(sheet.name for sheet, _ in tables)
        others = [sheet.name for sheet in filled if sheet.name not in names]
        skipped = f" Skipped as hidden or without a table of papers: {_listed(others)}."
        yield Notice(f"Sheets read: {_listed(list(names))}.{skipped if others else ''}")


def _sheets(content: bytes) -> list[_Sheet]:
    # Whatever zipfile cannot list is left to calamine, which also reads the old .xls.
    with suppress(zipfile.BadZipFile, ValueError, NotImplementedError):
        members = zipfile.ZipFile(io.BytesIO(content)).infolist()
        if sum(member.file_size for member in members) > limits.SHEET_UNPACKED_BYTES:
            raise UnreadableError(_TOO_LARGE)
    code, output = _run_child(content)
    if code == sheet_cells.ENCRYPTED:
        raise UnreadableError(_ENCRYPTED)
    if code == sheet_cells.TOO_MANY_ROWS:
        raise UnreadableError(f"has over {limits.TABLE_ROWS:,} rows. Split it up.")
    if code == sheet_cells.TOO_LARGE or code < 0:
        raise UnreadableError(_TOO_LARGE)
    if code:
        raise UnreadableError(_DAMAGED)
    return [_Sheet(*sheet) for sheet in json.loads(output)]


def _run_child(content: bytes) -> tuple[int, bytes]:
    """The exit code and output of `sheet_cells`."""
    bounds = (
        *(limits.SHEET_CELLS, limits.TABLE_ROWS + _ROWS_OF_HEADERS, limits.BIBLIOGRAPHY_BYTES),
        *(limits.SHEET_MEMORY_BYTES, limits.SHEET_SECONDS),
    )
    program = Path(sheet_cells.__file__)
    with (
        child_processes.RUNNING,
        child_processes.start(program, *bounds, library="calamine", files="Spreadsheets") as child,
    ):
        try:
            output = child.communicate(content, timeout=limits.SHEET_SECONDS)[0]
        except subprocess.TimeoutExpired:
            raise UnreadableError(f"takes over {limits.SHEET_SECONDS} seconds to read.") from None
        finally:
            child.kill()
    return child.returncode, output


def _header(sheet: _Sheet) -> Header | None:
    header = find_header_in_rows(sheet.rows, known_columns)
    below = [cells for number, cells in sheet.rows if header and number > header.line]
    return header if header and columns_of(header, below) else None


def _is_doubtful(header: Header) -> bool:
    return fields_of(header) <= {"title", "name"} and sum(map(bool, header.cells)) == 2


def _list(sheets: list[_Sheet]) -> Iterator[Item]:
    """A lone column without a header is a list of identifiers, titles or references."""
    if len(sheets) > 1 or len(sheets[0].rows[0][1]) > 1:
        raise UnreadableError(table.NO_COLUMN)
    lines = {number: " ".join(cells[0].split()) for number, cells in sheets[0].rows}
    text = "\n".join(lines.get(number, "") for number in range(1, max(lines) + 1))
    other_text.check_list(text)
    return lists.read(text)


def _decided(items: Iterator[Item], decision: Decision, sheet: str) -> Iterator[Item]:
    """A sheet named "Included" or "Excluded" decides for the rows that do not say."""
    source = f'the sheet "{sheet}"'
    for item in items:
        if isinstance(item, Screened):
            yield Screened(item.read, decision, source) if item.decision == "undecided" else item
        else:
            yield item if isinstance(item, Problem | Notice) else decided(item, decision, source)


def _listed(names: list[str]) -> str:
    shown = ", ".join(f'"{name[:100]}"' for name in names[:_NAMES_SHOWN])
    return shown + (" and more" if len(names) > _NAMES_SHOWN else "")
