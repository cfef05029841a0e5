"""Reads the references in a file, whether it is a bibliography or a draft."""

import re
from pathlib import Path

from msgspec.structs import replace

from citewalk.core.entry import Bibliography
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers import parse_bibliography, read_bibliography
from citewalk.documents.manuscripts import DRAFT_SUFFIXES, read_manuscript
from citewalk.documents.manuscripts.files import format_of

_LIST_ITEM = re.compile(r"\s*(?:[-*+]|\d+[.)]|\[\d+\])\s")


def bibliographies_in(path: Path) -> list[Bibliography]:
    """A bibliography file's entries, or those that a draft cites.

    A draft's prose is never taken for titles, since a harvest would send them to an online source.
    """
    if not _can_name_bibliographies(path):
        return [read_bibliography(path)]
    manuscript = read_manuscript(path)
    if manuscript.bibliographies:
        return manuscript.bibliographies
    is_notes = format_of(path) == "markdown" and not manuscript.gaps
    if is_notes and (listed := _reading_list(path, manuscript.sources[path])).entries:
        return [listed]
    raise InvalidInputError(
        f"{path} names no bibliography, and holds no list of references. Give your .bib file, or "
        "use `citewalk cite` for a draft's placeholders."
    )


def whole_bibliographies(path: Path) -> list[Bibliography]:
    """A draft's bibliographies, with the entries that it does not cite. Other files have none."""
    if not _can_name_bibliographies(path):
        return []
    return read_manuscript(path, cited_only=False).bibliographies


def _can_name_bibliographies(path: Path) -> bool:
    return path.suffix.lower() in DRAFT_SUFFIXES and format_of(path) != "plain"


def _reading_list(path: Path, text: str) -> Bibliography:
    """Reads Markdown notes: their list items, and the identifiers on their other lines."""
    lines = enumerate(re.split(r"\r\n?|\n", text), 1)
    items = {number for number, line in lines if _LIST_ITEM.match(line)}
    found = parse_bibliography(text.encode(), str(path))
    entries = [
        entry if entry.line in items else replace(entry, title="", text="")
        for entry in found.entries
        if entry.line in items or entry.doi or entry.arxiv or entry.pmid
    ]
    return replace(found, entries=entries)
