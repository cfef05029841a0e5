"""Builds the request for citations from a sentence, a pasted draft or a draft's file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from citewalk.core import limits
from citewalk.core.entry import Bibliography
from citewalk.core.validation import check_range, check_text, parse, plain, some_of
from citewalk.documents.manuscripts import Manuscript, manuscript_from_text, read_manuscript
from citewalk.operations.cite_keys import keys_at_gaps
from citewalk.operations.messages.cite import CiteRequest


def cite_request(source: str | Path | Manuscript, fields: Mapping[str, Any]) -> CiteRequest:
    """The request for a manuscript's gaps. A string is its text, and a `Path` its main file.

    `fields` are the request's. Those that are not None replace what the manuscript says, except
    `bibliographies`, which follow its own.
    """
    given = {name: value for name, value in fields.items() if value is not None}
    manuscript = _manuscript(source)
    own, others = manuscript.bibliographies, given.get("bibliographies", ())
    has_own = any(it.entries or it.content for it in own)
    unopened = _not_opened(manuscript, has_references=has_own or bool(others))
    given["bibliographies"] = [*own, *others, *unopened]
    found: dict[str, Any] = {
        "title": manuscript.title,
        "abstract": manuscript.abstract,
        "body": manuscript.body,
        "placeholders": [
            {"context": gap.context, "line": gap.line, "other_markers": list(gap.other_markers)}
            | ({"cited_keys": keys} if keys else {})
            for gap, keys in zip(manuscript.gaps, keys_at_gaps(manuscript), strict=True)
        ],
    }
    if has_own:
        found["draft_bibliographies"] = len(own)
    return parse(plain(found | given), CiteRequest)


def _manuscript(source: str | Path | Manuscript) -> Manuscript:
    if isinstance(source, str):
        check_range("The text's length", len(check_text(source)), 0, limits.DRAFT_CHARACTERS)
        return manuscript_from_text(source)
    return source if isinstance(source, Manuscript) else read_manuscript(source)


def _not_opened(manuscript: Manuscript, *, has_references: bool) -> list[Bibliography]:
    """The files that pasted or uploaded text names, as problems for the answer to repeat."""
    if None not in manuscript.sources:
        return []
    problems = []
    if inputs := manuscript.unread_inputs:
        problems.append(
            f"The files that it takes in were not opened, so their gaps are left out: "
            f"{some_of(inputs)}."
        )
    if (files := [str(it) for it in manuscript.bibliography_files]) and not has_references:
        problems.append(
            f"Its bibliography was not opened, so its references are unknown: {some_of(files)}."
        )
    return [Bibliography(name="The text", problems=problems)] if problems else []
