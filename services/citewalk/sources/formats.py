"""Picks the reader for each file by what the file holds."""

import codecs
import io
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import groupby
from pathlib import Path
from typing import Literal

import msgspec

from citewalk import limits
from citewalk.api.progress import Progress, no_progress
from citewalk.corpus.build.records import Batch
from citewalk.errors import InvalidInputError
from citewalk.sources import native
from citewalk.sources.dumps.reading import read_dumps, reader_for
from citewalk.sources.dumps.rows import Rows
from citewalk.sources.dumps.selection import EVERYTHING, Selection
from citewalk.sources.files import opened
from citewalk.sources.fulltext.batches import Found, batches
from citewalk.sources.fulltext.markup import root_name
from citewalk.sources.fulltext.unarxive import read_unarxive
from citewalk.sources.fulltext.xml_files import HEAD_BYTES, read_xml

_XML_SUFFIXES = (".xml", ".nxml", ".tei")
_SUFFIXES = (*_XML_SUFFIXES, ".jsonl", ".ndjson")
_LINES_TRIED = 10
_KEYS = msgspec.json.Decoder(dict[str, msgspec.Raw])

_Format = Literal["native", "unarxive", "xml"]


def read_files(
    paths: Sequence[Path], progress: Progress = no_progress, selection: Selection = EVERYTHING
) -> Iterator[Batch]:
    """The records of the files in order. A directory stands for the files under it."""
    files = [file for path in paths for file in _files_of(path)]

    def articles(number: int, path: Path, kind: _Format) -> Iterator[Found]:
        if kind == "unarxive":
            return read_unarxive(path, progress)
        return read_xml(
            path, lambda share: progress("Reading articles", (number + (share or 0)) / len(files))
        )

    sniffed = ((number, path, _format_of(path)) for number, path in enumerate(files))
    for is_native, run in groupby(sniffed, key=lambda file: file[2] == "native"):
        if is_native:
            for _, path, _ in run:
                if path.is_file() and (reader := reader_for(path)):
                    yield from read_dumps([(path, reader)], Rows(selection), progress)
                else:
                    yield from native.read_papers(path, progress)
        else:
            yield from batches(found for file in run for found in articles(*file))


def _files_of(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    files = sorted(
        file
        for file in path.rglob("*")
        if _named(file, _SUFFIXES)
        and file.is_file()
        and not any(part.startswith(".") for part in file.relative_to(path).parts)
    )
    if not files:
        raise InvalidInputError(f"{path} holds no {', '.join(_SUFFIXES)} file, plain or gzipped.")
    return files


def is_xml_name(path: Path) -> bool:
    return _named(path, _XML_SUFFIXES)


def _named(path: Path, suffixes: tuple[str, ...]) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(suffixes)


def _format_of(path: Path) -> _Format:
    # A pipe cannot be read twice.
    if not path.is_file():
        return "native"
    is_xml = is_xml_name(path)
    # The reader meets the same fault, and reports it.
    with suppress(InvalidInputError), opened(path) as (content, _):
        head = content.read(HEAD_BYTES).removeprefix(codecs.BOM_UTF8).lstrip()
        is_xml = is_xml or head.startswith(b"<") or root_name(head) is not None
        content.seek(0)
        text = io.TextIOWrapper(content, "utf-8-sig", errors="replace")
        for _ in range(_LINES_TRIED):
            line = text.readline(HEAD_BYTES)
            if line.lstrip().startswith("{"):
                line += "" if line.endswith("\n") else text.readline(limits.LINE_CHARACTERS)
                with suppress(msgspec.DecodeError, RecursionError):
                    keys = _KEYS.decode(line).keys()
                    return "unarxive" if {"paper_id", "body_text"} <= keys else "native"
    return "xml" if is_xml else "native"
