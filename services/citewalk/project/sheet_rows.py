"""Reads the rows of `decisions.csv`, however a spreadsheet or a git merge left them."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers.records import UnreadableError
from citewalk.documents.bibliography.readers.rows import rows_below
from citewalk.project.sheet import HEADINGS, ROW_ID, SHEET, without_apostrophe
from citewalk.text.decoding import decode
from citewalk.text.tables import Header, find_header

_OWN_COLUMNS = 200
_NAMES = {it.replace("_", ""): it for it in HEADINGS} | {"notes": "note", "author": "authors"}


@dataclass(frozen=True)
class Row:
    number: int
    """As a spreadsheet counts: a cell of several lines is in one row."""
    cells: dict[str, str] = field(default_factory=dict)
    """By the headings that citewalk writes. A column that was deleted is absent."""
    own: dict[str, str] = field(default_factory=dict)
    problem: str = ""


@dataclass
class Sheet:
    rows: list[Row] = field(default_factory=list)
    separator: str = ","
    own_headings: list[str] = field(default_factory=list)


def read_sheet(content: bytes, own_headings: Iterable[str] = ()) -> Sheet:
    """A column that differs from one of `own_headings` only in case is that one."""
    if len(content) > limits.BIBLIOGRAPHY_BYTES:
        raise InvalidInputError(f"{SHEET} is over {limits.BIBLIOGRAPHY_BYTES >> 20} MB.")
    sheet, spellings = Sheet(), {it.casefold(): it for it in own_headings}
    for skipped, text in _tables(decode(content)):
        if not (header := find_header(text, _known_headings)):
            raise InvalidInputError(
                f"{SHEET} has no header with a column named decision. Save it as CSV with its "
                "header, or delete it to have it written again."
            )
        if len(header.cells) > len(HEADINGS) + _OWN_COLUMNS:
            raise InvalidInputError(f"{SHEET} has over {_OWN_COLUMNS} columns of your own.")
        sheet.separator = header.separator
        try:
            _read_table(sheet, text, header, skipped, spellings)
        except UnreadableError as error:
            raise InvalidInputError(f"{SHEET} {error}") from None
    return sheet


def _tables(text: str) -> Iterator[tuple[int, str]]:
    """Each table with the lines before it. A merge of clones whose columns differ leaves two."""
    lines = re.split(r"\r\n?|\n", text.replace("\ufeff", ""))
    starts = [at for at, line in enumerate(lines) if ROW_ID in line and _is_header(line)]
    for start, end in zip([0, *starts[1:]], [*starts[1:], len(lines)], strict=True):
        if (table := "\n".join(lines[start:end])).strip():
            yield start, table


def _is_header(line: str) -> bool:
    return {ROW_ID, "decision"} <= {it.strip('"') for it in re.split(r"[,;\t|]", line)}


def _name(heading: str) -> str | None:
    return _NAMES.get(re.sub(r"[\W_]", "", heading.lower()))


def _known_headings(header: Header) -> int:
    names = set(filter(None, map(_name, header.cells)))
    return len(names) if len(names) > 1 and names & {"decision", ROW_ID} else 0


def _read_table(
    sheet: Sheet, text: str, header: Header, skipped: int, spellings: dict[str, str]
) -> None:
    known: dict[str, int] = {}
    # The heading that citewalk wrote comes before a like one of the user's, such as "Notes".
    for at, heading in sorted(enumerate(header.cells), key=lambda it: it[1] not in HEADINGS):
        if name := _name(heading):
            known.setdefault(name, at)
    own: dict[str, int] = {}
    unnamed = [at for at, heading in enumerate(header.cells) if not heading.strip()]
    for at, heading in enumerate(header.cells):
        if at not in known.values() and at not in unnamed:
            name = " ".join(without_apostrophe(heading).split())
            name = spellings.get(name.casefold(), name)
            own[f"{name} {at + 1}" if name in own or name in HEADINGS else name] = at
    sheet.own_headings += own

    for line, cells in rows_below(text, header):
        number, width = line + skipped, len(header.cells)
        if len(sheet.rows) >= limits.TABLE_ROWS:
            raise UnreadableError(f"has over {limits.TABLE_ROWS:,} rows.")
        if cells is None:
            sheet.rows.append(Row(number, problem="a quotation mark is missing or misplaced"))
            continue
        skipped -= sum(it.count("\n") for it in cells)
        if cells == header.cells or not any(map(str.strip, cells)):
            continue
        cells = [without_apostrophe(it.strip()) for it in cells] + [""] * (width - len(cells))
        if any(cells[width:]) or any(cells[at] for at in unnamed):
            sheet.rows.append(Row(number, problem="it has a cell in a column with no heading"))
        else:
            sheet.rows.append(
                Row(number, *({name: cells[at] for name, at in it.items()} for it in (known, own)))  # type: ignore[arg-type]
            )
