"""Writing bibliographies that Zotero, LaTeX and citewalk's own readers take."""

from collections.abc import Sequence

from citewalk.bibliography.entry import Entry
from citewalk.bibliography.export import bibtex, csl, ris, table
from citewalk.bibliography.export.keys import citation_key
from citewalk.bibliography.export.works import as_exported
from citewalk.errors import InvalidInputError

__all__ = ["EXPORT_FORMATS", "as_exported", "citation_key", "export"]

_WRITERS = {"bibtex": bibtex.write, "ris": ris.write, "csl-json": csl.write, "csv": table.write}
EXPORT_FORMATS = tuple(_WRITERS)


def export(entries: Sequence[Entry], format: str) -> str:
    """A file's text. A paper that is given twice is written once."""
    if format not in _WRITERS:
        raise InvalidInputError(f"Unknown format {format!r}. Use {', '.join(EXPORT_FORMATS)}.")
    return _WRITERS[format](list({work.key: work for work in map(as_exported, entries)}.values()))
