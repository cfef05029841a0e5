"""SNAP's lists of edges and of dates."""

import re
from collections.abc import Iterator
from functools import lru_cache, partial
from typing import IO

from citewalk.ingest.dumps.batch_builder import BatchBuilder, Paper
from citewalk.ingest.files import bounded_lines
from citewalk.ingest.values import BrokenRecordError
from citewalk.text.decoding import decode_stream

SOURCE = "snap"

_ID = r"(\d{1,20})(?:\.0)?"
_ROW = re.compile(rf'"?{_ID}"?[ \t,;]+"?(?:{_ID}|(\d+[-/.]\d+[-/.]\d+))"?[\t,;]*')
_ARCHIVE = re.compile(r"hep[-_ ]?(th|ph)", re.IGNORECASE)
# "Each unordered pair of nodes is saved once" says nothing: it heads the citation graphs too.
_NOT_CITATIONS = re.compile(r"undirected|collaboration|co-?author", re.IGNORECASE)
_ARXIV_NUMBER = re.compile(r"(?:9[1-9]|0[0-7])(?:0[1-9]|1[0-2])\d{3}")
_LINES_TRIED = 20


def recognises(head: str) -> bool:
    lines = [it for it in map(str.strip, head.splitlines()) if it and not it.startswith("#")]
    tried = [bool(_ROW.fullmatch(line)) for line in lines[:_LINES_TRIED]]
    return sum(tried) * 2 > len(tried)


def archive_of(name: str, head: str) -> str | None:
    """The arXiv archive, such as `hep-th`, that the file's header or name gives."""
    header = _header(head)
    found = _ARCHIVE.search(header) or _ARCHIVE.search(name)
    return f"hep-{found[1].lower()}" if found and not _NOT_CITATIONS.search(header) else None


def read(head: str, archive: str | None, content: IO[bytes], batch: BatchBuilder) -> Iterator[None]:
    if _NOT_CITATIONS.search(_header(head)):
        archive = None
        batch.notice(
            f"The header of {batch.file} says that it is not citations, or is undirected. Each "
            "line was read as a citation all the same, so its nodes may not be papers."
        )
    lines = enumerate(map(str.strip, bounded_lines(decode_stream(content))), 1)
    wanted = ((number, line) for number, line in lines if line and not line.startswith("#"))
    return batch.read_records(wanted, partial(_add, archive, "cross-listed" in _header(head)))


def _header(head: str) -> str:
    return "\n".join(line for line in head.splitlines() if line.lstrip().startswith("#"))


def _add(archive: str | None, only_dates: bool, line: str, batch: BatchBuilder) -> None:
    if not (found := _ROW.fullmatch(line)):
        raise BrokenRecordError("not two ids, nor an id and a date")
    first, cited, written = found.groups()
    if cited and not only_dates:
        batch.add_citation(SOURCE, _paper_id(archive, first), _paper_id(archive, cited))
        return
    # A cross-listed paper has 11 before its id. Shorter ids that start so have only lost zeros.
    if len(first) >= len("YYMMNNN") and first.startswith("11") and _is_arxiv_number(first[2:]):
        first = first[2:]
    year, day = batch.parse_date(None, written or cited)
    batch.add(Paper(source=SOURCE, id=_paper_id(archive, first), year=year, date=day, part=True))


def _is_arxiv_number(number: str) -> bool:
    return bool(_ARXIV_NUMBER.fullmatch(number.zfill(7)))


@lru_cache(maxsize=1 << 16)
def _paper_id(archive: str | None, number: str) -> str:
    if archive and _is_arxiv_number(number):
        return f"{archive}/{number.zfill(7)}"
    return f"{SOURCE}:{int(number)}"
