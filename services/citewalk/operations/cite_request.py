"""Builds the request for citations from a sentence, a pasted draft or a draft's file."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from citewalk.core import limits
from citewalk.core.validation import check_range, check_text, parse, plain
from citewalk.documents.manuscripts import manuscript_from_text, read_manuscript
from citewalk.operations.messages.cite import CiteRequest


def cite_request(source: str | Path, fields: Mapping[str, Any]) -> CiteRequest:
    """The request for a manuscript's gaps. A string is its text, and a `Path` its main file.

    `fields` are the request's. Those that are not None replace what the manuscript says, except
    `bibliographies`, which follow its own.
    """
    given = {name: value for name, value in fields.items() if value is not None}
    if isinstance(source, str):
        check_range("The text's length", len(check_text(source)), 0, limits.DRAFT_CHARACTERS)
        manuscript = manuscript_from_text(source)
    else:
        manuscript = read_manuscript(source)
    given["bibliographies"] = [*manuscript.bibliographies, *given.get("bibliographies", ())]
    found = {
        "title": manuscript.title,
        "abstract": manuscript.abstract,
        "body": manuscript.body,
        "placeholders": [
            {"context": gap.context, "line": gap.line, "other_markers": list(gap.other_markers)}
            for gap in manuscript.gaps
        ],
    }
    return parse(plain(found | given), CiteRequest)
