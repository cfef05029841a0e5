"""Builds the request for citations from a sentence, a pasted draft or a draft's file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from citewalk.core import limits
from citewalk.core.validation import check_range, check_text, parse, plain
from citewalk.documents.manuscripts import draft_bibliographies, draft_from_text, read_draft
from citewalk.operations.messages.cite import CiteRequest


def cite_request(source: str | Path, fields: Mapping[str, Any]) -> CiteRequest:
    """`fields` are the request's. Those that are not None replace what the draft says."""
    given = {name: value for name, value in fields.items() if value is not None}
    if isinstance(source, str):
        check_range("The text's length", len(check_text(source)), 0, limits.DRAFT_CHARACTERS)
        draft = draft_from_text(source)
    else:
        draft = read_draft(source)
        given["bibliographies"] = [*draft_bibliographies(source), *given.get("bibliographies", ())]
    return parse(plain(plain(draft) | given), CiteRequest)
