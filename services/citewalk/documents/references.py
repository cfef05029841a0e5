"""The references that a file stands for, whether it is a bibliography or a draft."""

import re
from pathlib import Path

from msgspec.structs import replace

from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers import read_bibliography
from citewalk.documents.manuscripts import DRAFT_SUFFIXES, draft_bibliographies, read_draft
from citewalk.documents.manuscripts.files import format_of, read_text

_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)]|\[\d+\])\s")


def bibliographies_in(path: Path) -> list[Bibliography]:
    """A draft's prose is never taken for titles, since a harvest would send those away."""
    if not _can_name_bibliographies(path):
        return [read_bibliography(path)]
    if found := draft_bibliographies(path):
        return found
    is_notes = format_of(path) == "markdown" and not read_draft(path).placeholders
    if is_notes and (listed := _reading_list(path)).entries:
        return [listed]
    raise InvalidInputError(
        f"{path} names no bibliography, and holds no list of references. Give your .bib file, or "
        "use `citewalk cite` for a draft's placeholders."
    )


def whole_bibliographies(path: Path) -> list[Bibliography]:
    """A draft's bibliographies, with the entries that it does not cite. Other files have none."""
    return draft_bibliographies(path, cited_only=False) if _can_name_bibliographies(path) else []


def _can_name_bibliographies(path: Path) -> bool:
    return path.suffix.lower() in DRAFT_SUFFIXES and format_of(path) != "plain"


def _reading_list(path: Path) -> Bibliography:
    """Notes in Markdown: their list items, and the identifiers on their other lines."""
    lines = enumerate(read_text(path).split("\n"), 1)
    items = {number for number, line in lines if _LIST_ITEM.match(line)}
    found = read_bibliography(path)
    entries = [
        entry if entry.line in items else replace(entry, title="", text="")
        for entry in found.entries
        if entry.line in items or entry.doi or entry.arxiv or entry.pmid
    ]
    return replace(found, entries=entries)
