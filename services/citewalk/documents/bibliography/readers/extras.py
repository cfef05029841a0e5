"""What a database export has beyond an entry: abstracts, keywords and notes. Few callers ask."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

from citewalk.core.entry import Entry

_WANTED = ContextVar("extras_wanted", default=False)


class Extras(NamedTuple):
    """A record's further fields, as the file has them."""

    abstract: str = ""
    keywords: Sequence[str] = ()
    """Each may be a list with semicolons or lines between its items."""
    database: str = ""
    notes: Sequence[str] = ()
    columns: Sequence[tuple[str, str]] = ()
    """A table's headings, in lower case and without punctuation, with the row's cells."""


class EntryWithExtras(Entry, frozen=True, kw_only=True):
    extras: Extras = Extras()
    stated_types: Sequence[str] = ()
    """Such as "Meeting Abstract", which `type` does not tell from a conference paper."""


@contextmanager
def with_extras() -> Iterator[None]:
    """Within this block, and in this thread only, every reader gives an `EntryWithExtras`."""
    token = _WANTED.set(True)
    try:
        yield
    finally:
        _WANTED.reset(token)


def extras_wanted() -> bool:
    return _WANTED.get()


def between_commas(keywords: str) -> list[str]:
    """BibTeX and CSL divide keywords by commas, unless a database has used semicolons."""
    return re.split(";" if ";" in keywords else ",", " ".join(keywords.split()))


def extras_in_row(headings: Sequence[str], cells: Sequence[str]) -> Extras:
    row = [(name, cell) for name, cell in zip(headings, cells, strict=False) if cell.strip()]

    def every(names: str) -> list[str]:
        return [cell for wanted in names.split() for name, cell in row if name == wanted]

    abstracts = every("abstract abstractnote notesabstract abstracttext abstracts ab n2 summary")
    # Only in Scopus's table does "Source" name the database, and not the journal.
    databases = every("database nameofdatabase db") or ["Scopus"] * bool(every("eid"))
    return Extras(
        abstract=next(iter(abstracts), ""),
        keywords=every(
            "keywords keyword authorkeywords indexkeywords keywordsplus meshterms meshheadings "
            "mesh ieeeterms subjects subjectterms manualtags automatictags tags kw de"
        ),
        database=next(iter(databases), "Web of Science" if every("utuniquewosid") else ""),
        notes=every("notes note extra n1"),
        columns=row,
    )
