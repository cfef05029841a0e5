"""AMiner's text releases, with a tag such as `#*` or `#index` at the start of each line."""

import re
from collections.abc import Iterator
from typing import IO

from citewalk.ingest.dumps.batch_builder import BatchBuilder, Paper
from citewalk.ingest.files import bounded_lines
from citewalk.ingest.values import BrokenRecordError, require_utf8, split_names, text_of, title_of
from citewalk.text.decoding import decode_stream

# In early releases `#citation` is a count, and `#year` and `#conf` stand for `#t` and `#c`.
# Only beside `#year` is `#conf` a tag, and not the start of a venue such as "conference on ...".
_TAG = re.compile(r"#(index|year|citation(?=\s*-?\d+$)|arnetid|[*@tc%!o])(.*)", re.DOTALL)
_REFERENCE = "%"
_REPEATABLE = (_REFERENCE, "!")
_LONGEST_RECORD = 100_000

_Lines = list[tuple[str, str]]


def recognises(head: str) -> bool:
    return all(re.search(rf"^[^\S\n]*+{tag}", head, re.MULTILINE) for tag in (r"#\*", "#index"))


def read(content: IO[bytes], batch: BatchBuilder) -> Iterator[None]:
    return batch.read_records(_records(decode_stream(content)), _add)


def _records(text: IO[str]) -> Iterator[tuple[int, _Lines]]:
    """Group lines into records. A repeated tag starts one, since blank lines are unreliable."""
    record: _Lines = []
    seen: set[str] = set()
    first = 0
    for number, line in enumerate(map(str.strip, bounded_lines(text)), 1):
        if found := _TAG.match(line):
            tag = found[1]
            # A record that lacks its title must not take the next one's.
            late_title = tag == "*" and len(seen) > 1
            if (
                late_title
                or (tag in seen and tag not in _REPEATABLE)
                or len(record) > _LONGEST_RECORD
            ):
                yield first, record
                record, seen = [], set()
            if not record:
                first = number
            record.append((tag, found[2]))
            seen.add(tag)
        elif line and record and record[-1][0] in ("*", "!"):
            record.append((record[-1][0], line))
    if record:
        yield first, record


def _add(lines: _Lines, batch: BatchBuilder) -> None:
    parts: dict[str, list[str]] = {}
    references = []
    for tag, value in lines:
        require_utf8(value)
        if tag == _REFERENCE:
            references += [f"aminer:{cited}" for cited in value.replace(";", " ").split()]
        else:
            parts.setdefault(tag, []).append(value)
    fields = {tag: " ".join(values) for tag, values in parts.items()}
    if not (identifier := text_of(fields.get("index"))):
        raise BrokenRecordError("no #index")
    year, _ = batch.parse_date(fields.get("t") or fields.get("year"))
    if not batch.selects(year):
        return
    venue = fields.get("c", "")
    batch.add(
        Paper(
            source="aminer:text",
            id=f"aminer:{identifier}",
            title=title_of(fields.get("*")),
            year=year,
            authors=split_names(fields.get("@", "")),
            venue=text_of(venue.removeprefix("onf") if "year" in fields else venue),
            references=references,
            abstract=text_of(fields.get("!")),
            worldwide_citations=fields.get("citation"),
        )
    )
