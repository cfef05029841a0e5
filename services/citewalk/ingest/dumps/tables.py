"""Tables of papers or of citations, as delimited text or Parquet."""

import csv
import hashlib
import io
import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from itertools import islice
from pathlib import PurePath
from typing import IO, Any

import msgspec

from citewalk.core import limits
from citewalk.ingest.details import SYNONYMS, page_range
from citewalk.ingest.dumps import parquet
from citewalk.ingest.dumps.json_records import decode
from citewalk.ingest.dumps.rows import MISSING, Paper, Rows
from citewalk.ingest.dumps.table_cells import (
    Identity,
    authors_of,
    columns_of,
    identity_of,
    items_of,
    without_ids,
)
from citewalk.ingest.files import as_text, bounded_lines
from citewalk.ingest.values import (
    BrokenRecordError,
    arxiv_of,
    checked,
    doi_of,
    pmid_of,
    text_of,
    title_of,
)

SOURCE = "table"

_SEPARATORS = ",\t;| "
TITLE_ROWS = 30
_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0", ""), False
)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")
_ROW = msgspec.json.Decoder(dict[str, Any])

Cells = Mapping[str, str]


@dataclass(frozen=True)
class Layout:
    separator: str
    header_line: int
    header: list[str]
    columns: dict[str, int]

    @cached_property
    def fewest_cells(self) -> int:
        """A row may stop short of its publication details."""
        return 1 + max(place for column, place in self.columns.items() if column not in SYNONYMS)


def layout_of(head: str) -> Layout | None:
    """The first line that is a header, under the separator that makes the most of it."""
    for number, line in enumerate(islice(io.StringIO(head, newline=None), TITLE_ROWS), 1):
        layouts = []
        for separator in _SEPARATORS:
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            columns = columns_of(header)
            # With spaces, a sentence could pass for a header.
            if columns and (separator != " " or ("cited" in columns and len(header) == 2)):
                layouts.append(Layout(separator, number, header, columns))
        if layouts:
            return max(layouts, key=lambda layout: len(layout.columns))
    return None


def read_text(
    layout: Layout, content: IO[bytes], rows: Rows, add: Callable[[Cells, Rows], None] | None = None
) -> Iterator[None]:
    """`add` takes each row's cells. By default they are a paper's or a citation's."""
    read = partial(_add_delimited, layout, add or _add)
    return rows.each(_delimited(layout, as_text(content)), read)


def read_parquet(names: list[str], content: IO[bytes], rows: Rows) -> Iterator[None]:
    columns = {column: names[place] for column, place in columns_of(names).items()}

    def add(record: str, rows: Rows) -> None:
        values = decode(_ROW, record)
        _add({column: _cell(values.get(name)) for column, name in columns.items()}, rows)

    return rows.each(parquet.parquet_records(content, columns.values()), add)


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("name") or value.get("display_name") or value.get("id")
    if isinstance(value, list):
        return msgspec.json.encode(list(map(_cell, value))).decode()
    return value.strip() if isinstance(value, str) else text_of(value) or ""


def _delimited(layout: Layout, text: IO[str]) -> Iterator[tuple[int, list[str] | csv.Error]]:
    csv.field_size_limit(limits.LINE_CHARACTERS)
    lines = islice(bounded_lines(text), layout.header_line, None)
    held: list[str] = []
    again: list[str] = []

    def feed() -> Iterator[str]:
        # A row that runs on among the lines of a broken one would meet the same fault.
        while not (held and again) and (line := again.pop() if again else next(lines, "")):
            held.append(line)
            yield line

    split = partial(csv.reader, delimiter=layout.separator, skipinitialspace=True)
    number = layout.header_line + 1
    reader = split(feed(), strict=True)
    while True:
        held.clear()
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            # A stray quote must not swallow the rows after it.
            again += held[:0:-1]
            del held[1:]
            unquoted = held[0].rstrip("\n").split(layout.separator)
            if layout.separator == "\t" and len(unquoted) == len(layout.header):
                yield number, unquoted
            elif held[0].count('"') % 2 == 0:
                yield number, next(split(held))
            else:
                yield number, error
            reader = split(feed(), strict=True)
        number += len(held)


def _add_delimited(
    layout: Layout, add: Callable[[Cells, Rows], None], row: list[str] | csv.Error, rows: Rows
) -> None:
    if isinstance(row, csv.Error):
        raise BrokenRecordError(f"a quote is not closed ({row})")
    if row == layout.header or not checked("".join(row)).strip():
        return
    width = len(layout.header)
    if len(row) < layout.fewest_cells or "".join(row[width:]).strip():
        raise BrokenRecordError(f"{len(row)} cells, where the header has {width}")
    places = layout.columns.items()
    add({column: row[place].strip() for column, place in places if place < len(row)}, rows)


def _add(cells: Cells, rows: Rows) -> None:
    cells = {column: cell for column, cell in cells.items() if cell and cell not in MISSING}
    for column in ("id", "citing", "cited"):
        if column in cells and _ROUNDED.fullmatch(cells[column]):
            raise BrokenRecordError(f"a spreadsheet has rounded the id {cells[column]}")
    if "citing" in cells or "cited" in cells:
        _add_citation(cells, rows)
    else:
        _add_paper(cells, rows)


def _add_citation(cells: Cells, rows: Rows) -> None:
    ids = []
    if missing := {"citing", "cited"} - cells.keys():
        raise BrokenRecordError(f"no {missing.pop()} paper")
    for column in ("citing", "cited"):
        identity = identity_of(cells[column])
        end = _end(identity, rows)
        if written := cells.get(f"{column}_date"):
            end.year, end.date = rows.when(None, written)
        ids.append(identity.id)
    rows.cite(SOURCE, *ids)


def _end(identity: Identity, rows: Rows) -> Paper:
    end = rows.end(SOURCE, identity.id)
    end.doi, end.arxiv = end.doi or identity.doi, end.arxiv or identity.arxiv
    end.pmid = end.pmid or identity.pmid
    return end


def _add_paper(cells: Cells, rows: Rows) -> None:
    year, day = rows.when(cells.get("year"), cells.get("date"))
    identity = _identity(cells, year)
    if not rows.wants(year, items_of(cells["fields"]) if "fields" in cells else None):
        return
    authors = [without_ids(name) for name in authors_of(cells.get("authors", ""))]
    authors = [(name.strip(", "), author) for name, author in authors if name.strip(", ")]
    venue, venue_id = without_ids(cells.get("venue", ""))
    if (retracted := _TRUTH.get(cells.get("retracted", "").lower())) is None:
        rows.unreadable(
            f'cannot read the retracted "{cells["retracted"]:.40}": write true or false'
        )
    rows.add(
        Paper(
            source=f"{SOURCE}:{PurePath(rows.file).name.partition('.')[0]}",
            **identity._asdict(),
            title=title_of(cells.get("title")),
            year=year,
            date=day,
            authors=[name for name, _ in authors],
            author_ids=[author for _, author in authors],
            venue=text_of(venue),
            venue_id=venue_id,
            keywords=items_of(cells.get("keywords", "")),
            references=[identity_of(it).id for it in items_of(cells.get("references", ""))],
            abstract=cells.get("abstract"),
            body=cells.get("body"),
            retracted=retracted,
            type=cells.get("type"),
            volume=cells.get("volume"),
            issue=cells.get("issue"),
            pages=cells.get("pages")
            or page_range(cells.get("first_page"), cells.get("last_page"))
            or cells.get("article_number"),
            publisher=without_ids(cells.get("publisher", ""))[0],
            open_access_url=cells.get("open_access_url"),
            worldwide_citations=cells.get("worldwide_citations"),
        )
    )


def _identity(cells: Cells, year: int | None) -> Identity:
    given = identity_of(cells["id"]) if "id" in cells else Identity("")
    doi = doi_of(cells.get("doi")) or given.doi
    arxiv = arxiv_of(cells.get("arxiv")) or given.arxiv or arxiv_of(doi)
    pmid = pmid_of(cells.get("pmid")) or given.pmid
    schemes = {"doi": doi, "arxiv": arxiv, "pmid": pmid}
    names = [given.id, *(f"{scheme}:{value}" for scheme, value in schemes.items() if value)]
    if "title" in cells:
        described = f"{cells['title']}\n{year}\n{cells.get('authors')}"
        names.append(f"text:{hashlib.sha256(described.encode()).hexdigest()[:20]}")
    if not any(names):
        raise BrokenRecordError("no id, DOI or title")
    return Identity(next(filter(None, names)), doi, arxiv, pmid)
