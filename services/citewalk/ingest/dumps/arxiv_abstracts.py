"""The KDD Cup's .abs files, one for each paper, which SNAP ships with its hep-th graph."""

import io
import re
import tarfile
from collections.abc import Iterator
from datetime import date
from typing import IO

from citewalk.core.errors import InvalidInputError
from citewalk.ingest.dumps.batch_builder import BatchBuilder, Paper
from citewalk.ingest.dumps.snap import SOURCE
from citewalk.ingest.values import (
    BrokenRecordError,
    arxiv_month,
    arxiv_of,
    date_of,
    doi_of,
    require_utf8,
    split_names,
    text_of,
)
from citewalk.text.decoding import decode_stream

_LONGEST_FILE = 1 << 20
_PAPER = re.compile(r"^[ \t]*(?:Paper(?: \([^)\n]*\))?|arXiv): *(\S+)", re.MULTILINE)
_DIVIDER = re.compile(r"^[ \t]*\\\\[ \t]*$", re.MULTILINE)
_FIELD = re.compile(r"^([A-Z][\w-]*):(.*(?:\n+[ \t]+\S.*)*)", re.MULTILINE)
_MONTH = "(?i:(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*)"
_DAY_FIRST = re.compile(rf"\b(\d\d?)[ -]+{_MONTH}[ -]+(\d{{4}}|\d\d)\b")
_MONTH_FIRST = re.compile(rf"\b{_MONTH} +(\d\d?)\b.{{0,80}}?\b((?:19|20)\d\d)\b")
_AFFILIATION = re.compile(r"\([^()]*\)")
_DEEPEST_AFFILIATION = 8
# The journal ends at the volume. A series letter stays with it: Nucl.Phys. B360 is Nucl.Phys.B.
_JOURNAL = re.compile(r"([^\d(,:]*)(?:\d+([A-Z])\b)?")
# Nucl.Phys. B360 (1991) 362-396, or Phys.Rev.D55:5112-5117,1997.
_PAGES = r"([A-Z]{0,2}\d+(?:-+[A-Z]{0,2}\d+)?)"
_VOLUME_AND_PAGES = re.compile(
    rf"[^\d(,:]+(\d+)[A-Z]? ?"
    rf"(?:\(\d{{4}}\),? ?{_PAGES}|[:,] ?{_PAGES}(?:, ?\d{{4}}| ?\(\d{{4}}\)))\.?"
)


def recognises(head: str) -> bool:
    return bool(_DIVIDER.search(head) and _PAPER.search(head))


def archive_of(head: str) -> str | None:
    """`hep-th`, from an .abs file or from the first one in a tar file."""
    found = _PAPER.search(head)
    return found[1].partition("/")[0] if found and "/" in found[1] else None


def read(content: IO[bytes], batch: BatchBuilder) -> Iterator[None]:
    return batch.read_records([(1, decode_stream(content).read(_LONGEST_FILE))], _add)


def read_tar(content: IO[bytes], batch: BatchBuilder) -> Iterator[None]:
    name, found = batch.file, False
    try:
        # As a stream, since each step back in a gzip file unpacks it again from the start.
        with tarfile.open(fileobj=content, mode="r|") as archive:
            for member in archive:
                # macOS adds a hidden twin of each file.
                hidden = member.name.rpartition("/")[2].startswith(".")
                wanted = member.isfile() and member.name.endswith(".abs") and not hidden
                if wanted and (file := archive.extractfile(member)):
                    found = True
                    batch.start_file(f"{name}/{member.name}")
                    yield from read(io.BytesIO(file.read(_LONGEST_FILE)), batch)
    except tarfile.TarError as error:
        raise InvalidInputError(f"{name} is a truncated or damaged tar file ({error}).") from None
    if not found:
        raise InvalidInputError(f"{name} holds no .abs file. Unpack it, and name the folder.")


def _add(text: str, batch: BatchBuilder) -> None:
    named = _PAPER.search(require_utf8(text))
    if not named or not (identifier := arxiv_of(named[1])):
        raise BrokenRecordError('no "Paper:" line with an arXiv id')
    header, abstract, *_ = [*_DIVIDER.split(text[named.start() :]), ""]
    fields = {name.lower(): text_of(value) or "" for name, value in _FIELD.findall(header)[::-1]}
    day = _submitted(fields.get("date", "")) or arxiv_month(identifier)
    if not batch.selects(day.year if day else None):
        return
    published = fields.get("journal-ref", "")
    # An erratum follows a semicolon.
    place = _VOLUME_AND_PAGES.fullmatch(published.partition(";")[0])
    batch.add(
        Paper(
            source=SOURCE,
            id=identifier,
            arxiv=identifier,
            doi=doi_of(fields.get("doi")),
            title=fields.get("title"),
            year=day.year if day else None,
            date=day,
            authors=_authors(fields.get("authors") or fields.get("author", "")),
            venue=_journal(published),
            abstract=text_of(abstract),
            type="article" if place else None if published else "preprint",
            volume=place[1] if place else None,
            pages=(place[2] or place[3]) if place else None,
            open_access_url=f"https://arxiv.org/abs/{identifier}",
        )
    )


def _submitted(written: str) -> date | None:
    """A mail header's date, in the many layouts of the early 1990s."""
    if found := _DAY_FIRST.search(written):
        day, month, year = found.groups()
    elif found := _MONTH_FIRST.search(written):
        month, day, year = found.groups()
    else:
        return None
    century = "" if len(year) > 2 else "19" if year >= "91" else "20"
    return date_of(f"{day} {month} {century}{year}")


def _authors(byline: str) -> list[str]:
    for _ in range(_DEEPEST_AFFILIATION):
        byline = _AFFILIATION.sub("", byline)
    return split_names(re.sub(r"\band\b|;|(?<!\\)&", ",", byline))


def _journal(reference: str) -> str | None:
    found = _JOURNAL.match(reference)
    return ((found[1] + (found[2] or "")).replace(" ", "").rstrip(".") or None) if found else None
