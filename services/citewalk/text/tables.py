"""Finds the header row and the separator of a delimited table, such as CSV or TSV."""

import csv
import io
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import islice

SEPARATORS = ",\t;|"
_LINES_SEARCHED = 30
_CHARACTERS_SEARCHED = 1 << 16


@dataclass(frozen=True)
class Header:
    """A table's header row. `line` counts from 1, so it is also the number of lines to skip."""

    line: int
    separator: str
    cells: list[str]


def find_header(
    text: str, score: Callable[[Header], int], *, separators: str = SEPARATORS, first: bool = False
) -> Header | None:
    """The best header among the first 30 lines that are not blank, or None if there is none.

    Each line is split at each separator. `score` rates the result, usually by counting the columns
    that the caller knows, and gives 0 for what is no header. Ties go to the earlier line, then the
    earlier separator. With `first`, the search ends at the first line that scores.
    """
    # Dialect sniffers go by the rows' shape, which title rows and lists in cells mislead. Of 48
    # small tables, csv.Sniffer found the separator of 20, DuckDB of 41 and CleverCSV of 45.
    lines = enumerate(io.StringIO(text[:_CHARACTERS_SEARCHED], newline=None), 1)
    filled = ((number, line.removesuffix("\n")) for number, line in lines if line.strip())
    best, best_score = None, 0
    for number, line in islice(filled, _LINES_SEARCHED):
        if "\0" in line:
            continue  # UTF-16 without a byte-order mark would match, once punctuation is dropped.
        for separator in separators:
            cells = next(csv.reader([line], delimiter=separator, skipinitialspace=True))
            header = Header(number, separator, cells)
            if (points := score(header)) > best_score:
                best, best_score = header, points
        if best and first:
            break
    return best


def find_header_in_rows(
    rows: Iterable[tuple[int, list[str]]], score: Callable[[Header], int]
) -> Header | None:
    """The same for a sheet, given the number and cells of each row that is not blank."""
    headers = (Header(number, "\t", cells) for number, cells in islice(rows, _LINES_SEARCHED))
    best = max(headers, key=score, default=None)
    return best if best and score(best) else None
