"""Tables of papers or of citations, as delimited text or Parquet."""

import csv
import hashlib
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
from citewalk.ingest.dumps.batch_builder import MISSING, BatchBuilder, Paper
from citewalk.ingest.dumps.json_records import decode
from citewalk.ingest.dumps.table_cells import (
    Identity,
    authors_of,
    columns_of,
    identity_of,
    items_of,
    without_ids,
)
from citewalk.ingest.files import bounded_lines
from citewalk.ingest.values import (
    BrokenRecordError,
    arxiv_of,
    doi_of,
    pmid_of,
    require_utf8,
    text_of,
    title_of,
)
from citewalk.text.decoding import decode_stream
from citewalk.text.tables import SEPARATORS, Header, find_header

SOURCE = "table"

_TRUTH = dict.fromkeys(("true", "t", "yes", "y", "1", "1.0"), True) | dict.fromkeys(
    ("false", "f", "no", "n", "0", "0.0", ""), False
)
_ROUNDED = re.compile(r"\d[.,]\d+E\+\d+")
_ROW = msgspec.json.Decoder(dict[str, Any])

Cells = Mapping[str, str]


@dataclass(frozen=True)
class Layout:
    header: Header
    columns: dict[str, int]

    @cached_property
    def fewest_cells(self) -> int:
        """How many cells a row needs. It may stop short of its publication details."""
        return 1 + max(place for column, place in self.columns.items() if column not in SYNONYMS)


def find_layout(head: str, *, correcting: bool = False) -> Layout | None:
    """The layout of the table of papers or citations that starts with this text, if it is one."""
    score = partial(_known_columns, correcting=correcting)
    header = find_header(head, score, separators=SEPARATORS + " ", first=True)
    return Layout(header, columns_of(header.cells, correcting=correcting)) if header else None


def _known_columns(header: Header, *, correcting: bool) -> int:
    # A broken line of JSON has keys that look like column names.
    if header.cells[0].lstrip("[").startswith('{"'):
        return 0
    columns = columns_of(header.cells, correcting=correcting)
    # Spaces may only separate `citing cited`, or a sentence could pass for a header.
    is_edge_list = "cited" in columns and len(header.cells) == 2
    return len(columns) if header.separator != " " or is_edge_list else 0


def read_text(
    layout: Layout,
    content: IO[bytes],
    batch: BatchBuilder,
    add: Callable[[Cells, BatchBuilder], None] | None = None,
) -> Iterator[None]:
    """Read a delimited table. `add` gets each row's cells, by default as a paper or a citation."""
    read = partial(_add_delimited, layout, add or _add)
    return batch.read_records(_delimited_rows(layout.header, decode_stream(content)), read)


def read_parquet(names: list[str], content: IO[bytes], batch: BatchBuilder) -> Iterator[None]:
    places = columns_of(names, correcting=batch.correcting)
    columns = {column: names[place] for column, place in places.items()}

    def add(record: str, batch: BatchBuilder) -> None:
        values = decode(_ROW, record)
        _add({column: _cell(values.get(name)) for column, name in columns.items()}, batch)

    return batch.read_records(parquet.parquet_records(content, columns.values()), add)


def _cell(value: Any) -> str:
    if isinstance(value, dict):
        value = value.get("name") or value.get("display_name") or value.get("id")
    if isinstance(value, list):
        return msgspec.json.encode(list(map(_cell, value))).decode()
    return value.strip() if isinstance(value, str) else text_of(value) or ""


def _delimited_rows(
    header: Header, text: IO[str]
) -> Iterator[tuple[int, list[str] | BrokenRecordError]]:
    """Each row below the header, with its line. After a stray quote, reading resumes a line on."""
    # On five rows with one unclosed quote, PyArrow's reader silently made one of the first four,
    # and DuckDB's, told to skip errors, gave none.
    csv.field_size_limit(limits.LINE_CHARACTERS)
    lines = islice(bounded_lines(text), header.line, None)
    row_lines: list[str] = []
    to_reread: list[str] = []

    def feed() -> Iterator[str]:
        # A row may not span lines that are being reread: it would meet the same fault again.
        while not (row_lines and to_reread):
            if not (line := to_reread.pop() if to_reread else next(lines, "")):
                return
            row_lines.append(line)
            yield line

    split = partial(csv.reader, delimiter=header.separator, skipinitialspace=True)
    number = header.line + 1
    reader = split(feed(), strict=True)
    while True:
        row_lines.clear()
        try:
            yield number, next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            to_reread += reversed(row_lines[1:])
            del row_lines[1:]
            unquoted = row_lines[0].rstrip("\n").split(header.separator)
            if header.separator == "\t" and len(unquoted) == len(header.cells):
                yield number, unquoted
            elif row_lines[0].count('"') % 2 == 0:
                yield number, next(split(row_lines))
            else:
                yield number, BrokenRecordError(f"a quote is not closed ({error})")
            reader = split(feed(), strict=True)
        number += len(row_lines)


def _add_delimited(
    layout: Layout, add: Callable[[Cells, BatchBuilder], None], row: list[str], batch: BatchBuilder
) -> None:
    if row == layout.header.cells or not require_utf8("".join(row)).strip():
        return
    width = len(layout.header.cells)
    if len(row) < layout.fewest_cells or "".join(row[width:]).strip():
        raise BrokenRecordError(f"{len(row)} cells, where the header has {width}")
    places = layout.columns.items()
    add({column: row[place].strip() for column, place in places if place < len(row)}, batch)


def _add(cells: Cells, batch: BatchBuilder) -> None:
    cells = {column: cell for column, cell in cells.items() if cell and cell not in MISSING}
    for column in ("id", "citing", "cited"):
        if column in cells and _ROUNDED.fullmatch(cells[column]):
            raise BrokenRecordError(f"a spreadsheet has rounded the id {cells[column]}")
    if "citing" in cells or "cited" in cells:
        _add_citation(cells, batch)
    else:
        _add_paper(cells, batch)


def _add_citation(cells: Cells, batch: BatchBuilder) -> None:
    ids = []
    if missing := {"citing", "cited"} - cells.keys():
        raise BrokenRecordError(f"no {missing.pop()} paper")
    for column in ("citing", "cited"):
        identity = identity_of(cells[column])
        end = _end(identity, batch)
        if written := cells.get(f"{column}_date"):
            end.year, end.date = batch.parse_date(None, written)
        ids.append(identity.id)
    batch.add_citation(SOURCE, *ids)


def _end(identity: Identity, batch: BatchBuilder) -> Paper:
    end = batch.stub(SOURCE, identity.id)
    end.doi, end.arxiv = end.doi or identity.doi, end.arxiv or identity.arxiv
    end.pmid = end.pmid or identity.pmid
    return end


def _add_paper(cells: Cells, batch: BatchBuilder) -> None:
    year, day = batch.parse_date(cells.get("year"), cells.get("date"))
    identity = _identity(cells, year)
    fields = items_of(cells["fields"]) if "fields" in cells else None
    # An update's filters choose among new papers, and which those are is known only later.
    if not (batch.correcting or batch.selects(year, fields)):
        return
    if (deleted := _TRUTH.get(cells.get("deleted", "").lower())) is None:
        raise BrokenRecordError(
            f'cannot read the deleted "{cells["deleted"]:.40}": write true or false'
        )
    authors = [without_ids(name) for name in authors_of(cells.get("authors", ""))]
    authors = [(name.strip(", "), author) for name, author in authors if name.strip(", ")]
    venue, venue_id = without_ids(cells.get("venue", ""))
    if (retracted := _TRUTH.get(cells.get("retracted", "").lower())) is None:
        batch.report_unreadable(
            f'cannot read the retracted "{cells["retracted"]:.40}": write true or false'
        )
    batch.add(
        Paper(
            source=f"{SOURCE}:{PurePath(batch.file).name.partition('.')[0]}",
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
            deleted=deleted,
            merged_into=identity_of(cells["merged_into"]).id if "merged_into" in cells else None,
            is_filtered=batch.correcting and not batch.passes_filters(year, fields),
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
