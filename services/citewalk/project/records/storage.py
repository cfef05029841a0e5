"""`records.jsonl` has each added file and its records. `openalex.jsonl` has what was fetched."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from citewalk.core.errors import InvalidInputError
from citewalk.project.files import append_lines, read_if_there, replace_file
from citewalk.project.records import FETCHED, RECORDS
from citewalk.project.records.record import ExportFile, Record, by_work, combined
from citewalk.project.settings import as_utf8

_UNREADABLE = (msgspec.DecodeError, UnicodeError, RecursionError)
_CONFLICT_MARKERS = (b"<<<<<<<", b"|||||||", b"=======", b">>>>>>>")


class Stored(NamedTuple):
    files: list[ExportFile]
    records: list[Record]
    """Every row of every file, duplicates included."""


class Fetched(Struct, frozen=True, kw_only=True, omit_defaults=True):
    """OpenAlex's answer about a record. Without `openalex`, it did not have the work."""

    record: str
    day: str
    asked: list[str]
    """The identifiers that were tried, or "title"."""
    openalex: str = ""
    retracted: bool = False
    references: list[str] = []
    abstract: str = ""
    """Only if the record had none."""


def read_records(folder: Path) -> Stored:
    """Damage is an error, since a record that is skipped would never be screened."""
    return parse_records(read_if_there(folder / RECORDS), str(folder / RECORDS))


def read_and_settle(folder: Path) -> Stored:
    """Also saves the duplicates between merged clones, so that the user can undo one.

    The caller holds the project's lock.
    """
    found = _parse_lines(read_if_there(folder / RECORDS), str(folder / RECORDS))
    if (stored := _as_one_set(found)) is not found:
        write_records(folder, stored)
    return stored


def parse_records(content: bytes, name: str) -> Stored:
    return _as_one_set(_parse_lines(content, name))


def _as_one_set(found: Stored) -> Stored:
    files, records = found
    is_in_order = all(it.place in (None, place) for place, it in enumerate(files))
    if is_in_order and len({it.id for it in records}) == len(records):
        return found
    from citewalk.project.records.clones import reconciled

    return Stored(*reconciled(files, records))


def _parse_lines(content: bytes, name: str) -> Stored:
    decoder = msgspec.json.Decoder(ExportFile | Record)
    files: list[ExportFile] = []
    records: list[Record] = []
    for number, line in _lines(content):
        try:
            item = decoder.decode(line)
        except _UNREADABLE as error:
            raise _damaged(name, number, str(error)) from None
        if isinstance(item, ExportFile):
            files.append(item)
        elif not item.id.strip():
            raise _damaged(name, number, "its id is missing")
        elif not 0 < (item.year or 1) < 10_000:
            raise _damaged(name, number, "its year is out of range")
        else:
            records.append(item)
    return Stored(files, records)


def _damaged(name: str, line: int, cause: str) -> InvalidInputError:
    return InvalidInputError(
        f"{name} is damaged at line {line}: {cause}. Mend it, or delete the file and add the "
        "exports again. Your decisions are not in it."
    )


def write_records(folder: Path, stored: Stored) -> None:
    """The caller holds the project's lock."""
    replace_file(folder / RECORDS, _encoded([*stored.files, *stored.records]))


def read_fetched(folder: Path) -> list[Fetched]:
    """A line that a kill cut short is skipped, and so is asked for again."""
    decoder, found = msgspec.json.Decoder(Fetched), []
    for line in read_if_there(folder / FETCHED).split(b"\n"):
        with suppress(*_UNREADABLE):
            found.append(decoder.decode(line[max(line.find(b"{"), 0) :]))
    return found


def add_fetched(folder: Path, fetched: Sequence[Fetched]) -> None:
    if fetched:
        append_lines(folder / FETCHED, _encoded(fetched))


def read_works(folder: Path) -> tuple[list[Record], dict[str, Fetched]]:
    """One record for each work, with what was fetched, and the answers merged by the work's id."""
    copies = by_work(read_records(folder).records)
    work_of = {copy.id: work for work, all_ in copies.items() for copy in all_}
    answers: dict[str, Fetched] = {}
    for answer in read_fetched(folder):
        if work := work_of.get(answer.record):
            earlier = answers.get(work, answer)
            asked = list(dict.fromkeys(earlier.asked + answer.asked))
            answers[work] = replace(earlier if earlier.openalex else answer, asked=asked)
    works = list(map(combined, copies.values()))
    return [_with(it, answers[it.id]) if it.id in answers else it for it in works], answers


def _with(work: Record, answer: Fetched) -> Record:
    retracted = work.retracted or answer.retracted
    return replace(work, abstract=work.abstract or answer.abstract, retracted=retracted)


def _lines(content: bytes) -> Iterator[tuple[int, bytes]]:
    lines = enumerate(as_utf8(content).split(b"\n"), 1)
    return (
        (number, line)
        for number, line in lines
        if line.strip() and not line.startswith(_CONFLICT_MARKERS)
    )


def _encoded(items: Iterable[Struct]) -> bytes:
    return msgspec.json.Encoder().encode_lines(items)
