"""Hands back an uploaded draft and its bibliographies, with the chosen citations in them."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from pathlib import Path
from typing import TypeVar

from msgspec import Struct, structs

from citewalk.core import limits
from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError
from citewalk.core.validation import check_identifiers, check_range
from citewalk.documents.applying import Applied, apply_to_upload
from citewalk.documents.applying.draft import Draft
from citewalk.documents.applying.keys import Exporter, exported
from citewalk.documents.applying.markers import Markers
from citewalk.documents.manuscripts.files import unit_of
from citewalk.fronts.web.uploads import UploadedDraft, Uploads, read_uploads
from citewalk.operations.messages.catalog import Export, ExportRequest
from citewalk.operations.table import EXPORT
from citewalk.server.gateway.routing import Workers, ask

T = TypeVar("T")

_NO_SYNTAX = (
    "Citations cannot be written into a PDF or plain text, so here are the chosen papers for "
    "your reference manager."
)
# These threads wait for exports, which may themselves need one of the event loop's own.
_THREADS = ThreadPoolExecutor(2, "applying")


class ApplyRequest(Uploads, kw_only=True, forbid_unknown_fields=True):
    chosen: list[list[str]]
    """The ids of the papers for each gap."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_identifiers("papers", [id for it in self.chosen for id in it], limits.ENTRIES)


class CopyRequest(Uploads, kw_only=True, forbid_unknown_fields=True):
    gap: int
    paper: str


class File(Struct):
    name: str
    content: bytes
    is_changed: bool = True


class Files(Struct):
    files: list[File]
    filled: int
    """How many gaps got their citations."""
    added: int
    """How many entries are new."""
    notices: list[str]


class Copy(Struct):
    citation: str
    bibtex: str


async def apply_choices(workers: Workers, asked: ApplyRequest) -> Files:
    return await _with_exports(workers, lambda export: _files(asked, export))


async def copy_citation(workers: Workers, asked: CopyRequest) -> Copy:
    return await _with_exports(workers, lambda export: _copy(asked, export))


async def _with_exports(workers: Workers, work: Callable[[Exporter], T]) -> T:
    loop = asyncio.get_running_loop()

    def export(papers: list[str], format: str, bibliographies: list[Bibliography]) -> Export:
        request = ExportRequest(papers=papers, format=format, bibliographies=bibliographies)
        asking = ask(workers, EXPORT, request, limits.DEFAULT_DEADLINE_SECONDS)
        answer: Export = asyncio.run_coroutine_threadsafe(asking, loop).result()
        return answer

    return await loop.run_in_executor(_THREADS, copy_context().run, work, export)


def _files(asked: ApplyRequest, export: Exporter) -> Files:
    draft = _marked(asked)
    given = {draft.name: draft.content, **draft.bibliographies}
    if draft.has_syntax or draft.manuscript.format == "word":
        applied = _applied(draft, asked.chosen, export)
        changed = {file.name: content for file, content in applied.files.items()}
    else:
        papers = list(dict.fromkeys(id for it in asked.chosen for id in it))
        applied = Applied(notices=[_NO_SYNTAX])
        formats = {"bib": "bibtex", "ris": "ris"} if papers else {}
        changed = {
            f"{Path(draft.name).stem}-citations.{suffix}": export(papers, format, []).text.encode()
            for suffix, format in formats.items()
        }
    unit = unit_of(Path(draft.name)).title()
    problems = [
        f"{unit} {gap.span.line} was left as it was: {it.problem}."
        for gap, it in zip(draft.manuscript.gaps, applied.gaps, strict=False)
        if it.problem
    ]
    return Files(
        [File(name, content, name in changed) for name, content in (given | changed).items()],
        filled=sum(bool(it.keys) for it in applied.gaps),
        added=len(applied.added),
        notices=[*problems, *applied.notices, *draft.encoding_notices],
    )


def _copy(asked: CopyRequest, export: Exporter) -> Copy:
    """With the key that the download would give the paper."""
    draft = _marked(asked)
    gaps = draft.manuscript.gaps
    check_range("The gap", asked.gap, 0, len(gaps) - 1)
    chosen = [[asked.paper] * (place == asked.gap) for place in range(len(gaps))]
    keys, problem = _applied(draft, chosen, export).gaps[asked.gap]
    if problem:
        raise InvalidInputError(f"It cannot be cited here: {problem}.")
    name = Path(draft.name)
    markers = Markers(Draft(draft.manuscript, name, {name: draft.content}, [], []))
    *_, citation = markers.filled(gaps[asked.gap].span, list(keys.values()))
    return Copy(citation, exported(keys, "bibtex", export))


def _applied(draft: UploadedDraft, chosen: list[list[str]], export: Exporter) -> Applied:
    files = draft.bibliographies
    return apply_to_upload(draft.manuscript, draft.name, draft.content, files, chosen, export)


def _marked(uploads: Uploads) -> UploadedDraft:
    """A lone claim with no placeholder gets one at its end, before its full stop."""
    draft, text = read_uploads(uploads), uploads.draft.text
    if text is None or all(it.span.start < it.span.end for it in draft.manuscript.gaps):
        return draft
    end = len(text.rstrip().removesuffix("."))
    marked = structs.replace(uploads.draft, text=f"{text[:end]} [?]{text[end:]}")
    return read_uploads(structs.replace(uploads, draft=marked))
