"""Reads an uploaded draft once, into what the page needs to ask for its gaps in batches."""

import asyncio
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from msgspec import UNSET, Struct, field, structs

from citewalk._native import tokenise
from citewalk.core import limits
from citewalk.core.entry import Bibliography, Entry
from citewalk.core.validation import some_of
from citewalk.documents.manuscripts.files import format_of, unit_of
from citewalk.fronts.web.editor import EditorLines
from citewalk.fronts.web.uploads import UploadedDraft, Uploads, read_uploads
from citewalk.operations.cite_request import cite_request
from citewalk.operations.messages.catalog import Match, ResolveRequest
from citewalk.operations.messages.cite import CiteRequest, Placeholder
from citewalk.operations.table import RESOLVE
from citewalk.server.gateway.routing import Workers, ask
from citewalk.text.markers import split_context
from citewalk.text.terms import terms_of

MOST_BODY_CHARACTERS = 300_000
"""Every batch carries the body, which only tells the draft's subject."""
_NAMES_SHOWN = 5


class GapsRequest(Uploads, kw_only=True, forbid_unknown_fields=True):
    seeds: list[str] = field(default_factory=list)
    exclude: list[str] = field(default_factory=list)


class DraftGap(Struct):
    placeholder: Placeholder
    has_words: bool
    line: int
    editor_line: int
    ids: list[str]
    """The same gap has one of these after an edit elsewhere."""


class Gaps(Struct):
    format: str
    unit: str
    """What a gap's `line` counts."""
    has_syntax: bool
    """Whether citations can be written in its text."""
    gaps: list[DraftGap]
    request: CiteRequest
    """For any batch of the gaps' placeholders."""
    notices: list[str]


async def find_gaps(workers: Workers, asked: GapsRequest) -> Gaps:
    """The references are matched here, so that each batch names them by their ids."""
    draft, request, gaps = await asyncio.to_thread(_read, asked)
    matches: list[Match] = []
    notices = draft.notices
    if request.bibliographies:
        references = ResolveRequest(bibliographies=request.bibliographies)
        found = await ask(workers, RESOLVE, references, limits.DEFAULT_DEADLINE_SECONDS)
        matches, notices = found.entries, notices + found.notices
    keys = [entry.key for it in request.bibliographies for entry in it.entries]
    own = [Entry(key=key, id=it.id) for key, it in zip(keys, matches, strict=True) if it.id]
    ids = {it.id for it in own}
    request = structs.replace(
        request,
        placeholders=[],
        body=request.body[:MOST_BODY_CHARACTERS],
        seeds=[it for it in asked.seeds if it not in ids],
        bibliographies=[Bibliography(entries=own)] if own else [],
        draft_bibliographies=1 if own else UNSET,
    )
    if absent := [it.key or it.title for it in matches if not it.id]:
        notices.append(
            f"{len(own):,} of the draft's {len(matches):,} references are in the corpus. Not "
            f"found: {some_of(absent, _NAMES_SHOWN)}."
        )
    name = Path(draft.name)
    return Gaps(format_of(name), unit_of(name), draft.has_syntax, gaps, request, notices)


def _read(asked: GapsRequest) -> tuple[UploadedDraft, CiteRequest, list[DraftGap]]:
    draft = read_uploads(asked)
    bibliographies = [*draft.manuscript.bibliographies, *draft.cited_entries()]
    # The draft's own notices name the files that it lacks.
    manuscript = replace(
        draft.manuscript, bibliographies=bibliographies, bibliography_files=[], unread_inputs=[]
    )
    request = cite_request(manuscript, {"seeds": asked.seeds, "exclude": asked.exclude})
    lines, ids = EditorLines(manuscript), _ids([it.context for it in manuscript.gaps])
    gaps = [
        DraftGap(placeholder, _has_words(gap.context), gap.span.line, lines.of_span(gap.span), own)
        for gap, placeholder, own in zip(manuscript.gaps, request.placeholders, ids, strict=True)
    ]
    return draft, request, gaps


def _has_words(context: str) -> bool:
    return any(map(terms_of, tokenise(context)))


def _ids(contexts: list[str]) -> Iterator[list[str]]:
    """A gap is known by its context, or by its sentence alone.

    Equal ones are told apart by their order, which holds only while there are as many.
    """
    sentences = ["[?]".join(split_context(it)[1:3]) for it in contexts]
    numbered = []
    for kind, texts in (("context", contexts), ("sentence", sentences)):
        totals, seen = Counter(texts), Counter[str]()
        names = []
        for text in texts:
            seen[text] += 1
            names.append(f"{kind} {seen[text]}/{totals[text]} {text}")
        numbered.append(names)
    return map(list, zip(*numbered, strict=True))
