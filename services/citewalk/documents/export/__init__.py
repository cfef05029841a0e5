"""Writing bibliographies that Zotero, LaTeX, pandoc and citewalk's own readers take."""

from collections.abc import Sequence

from msgspec.structs import replace

from citewalk.core.entry import Entry
from citewalk.core.errors import InvalidInputError
from citewalk.documents.export import bibtex, csl, ris, table
from citewalk.documents.export.keys import citation_key, citation_keys
from citewalk.documents.export.works import as_exported, normalised

__all__ = ["EXPORT_FORMATS", "as_exported", "citation_key", "export"]

_WRITERS = {"bibtex": bibtex.write, "ris": ris.write, "csl-json": csl.write, "csv": table.write}
EXPORT_FORMATS = tuple(_WRITERS)


def export(entries: Sequence[Entry], format: str) -> str:
    """The entries as a file in this format. A paper that is given twice is written once.

    An entry keeps its key if the format can hold it and no earlier entry has it.
    """
    if format not in _WRITERS:
        raise InvalidInputError(f"Unknown format {format!r}. Use {', '.join(EXPORT_FORMATS)}.")
    distinct = list({entry.id or repr(entry): entry for entry in entries}.values())
    keyed = zip(distinct, citation_keys(distinct, format), strict=True)
    return _WRITERS[format]([normalised(replace(entry, key=key)) for entry, key in keyed])
