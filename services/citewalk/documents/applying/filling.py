"""Fills each gap with its keys, never with one that the same citation already has."""

import re
from bisect import bisect_left
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from citewalk.documents.applying.draft import Draft
from citewalk.documents.applying.markers import Markers, UnfillableError
from citewalk.documents.manuscripts.adjacent_keys import adjacent_keys
from citewalk.documents.manuscripts.manuscript import Citation, Span
from citewalk.text.edits import Edit

Edits = defaultdict[Path, list[Edit]]

_NEIGHBOURS = 50
_BETWEEN_GAPS = re.compile(r"[ \t~,;]*+")
# Typst merges references that only spaces part.
_BETWEEN_REFERENCES = re.compile(r"[ \t]*+(?:\r?\n[ \t]*+)?@?")


class Filling(NamedTuple):
    """The keys that were written in a gap, by paper id, or why a choice was not."""

    keys: dict[str, str]
    problem: str = ""


def fill(draft: Draft, chosen: list[dict[str, str]], edits: Edits) -> list[Filling]:
    """Adds an edit for each gap that `chosen` has keys for."""
    markers, fillings = Markers(draft), []
    citations: defaultdict[Path | None, list[Citation]] = defaultdict(list)
    for citation in sorted(draft.manuscript.citations, key=lambda it: it.span.start):
        citations[citation.span.file].append(citation)
    last, last_keys = Span(None, 0, 0, 0), set[str]()
    for (span, *_), keys in zip(draft.manuscript.gaps, chosen, strict=True):
        if not keys:
            fillings.append(Filling({}))
            continue
        file = draft.file_of(span)
        present = _keys_at(draft, span, citations[span.file])
        follows = span.file == last.file and span.start >= last.start
        if follows and _BETWEEN_GAPS.fullmatch(draft.text(file), last.end, span.start):
            present |= last_keys
        lacking = {paper: key for paper, key in keys.items() if key not in present}
        try:
            if not lacking:
                raise UnfillableError("that paper is already cited there")
            if follows and span.start < last.end:
                raise UnfillableError("it is inside another placeholder")
            edit = markers.filled(span, list(dict.fromkeys(lacking.values())))
        except UnfillableError as error:
            fillings.append(Filling({}, str(error)))
        else:
            edits[file].append(edit)
            fillings.append(Filling(lacking))
            last, last_keys = span, present | set(lacking.values())
    return fillings


def _keys_at(draft: Draft, gap: Span, citations: list[Citation]) -> set[str]:
    first, last = (
        bisect_left(citations, at, key=lambda it: it.span.start) for at in (gap.start, gap.end)
    )
    keys = {it.key for it in citations[first:last]}
    if draft.syntax == "typst":
        text = draft.text(draft.file_of(gap))
        keys.update(adjacent_keys(text, gap, citations, _BETWEEN_REFERENCES, _NEIGHBOURS))
    return keys
