"""A record of a database export, and how the copies of one work become one record."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain

import msgspec
from msgspec import Struct, field
from msgspec.structs import replace

from citewalk.core.entry import Entry
from citewalk.documents.export.types import is_preprint


class Record(Entry, frozen=True, kw_only=True, omit_defaults=True, tag_field="kind", tag="record"):
    """One row of an export. Its `id` is unique in the project, and never changes."""

    file: str = ""
    """The name of the export in the project."""
    database: str = ""
    method: str = ""
    """How it was found if not in a database, such as by citation chasing."""
    duplicate_of: str = ""
    """The id of the first record of the same work."""
    merged_by: str = ""
    is_meeting_abstract: bool = False
    keywords: list[str] = field(default_factory=list)
    abstract: str = ""


class ExportFile(Struct, frozen=True, kw_only=True, tag_field="kind", tag="file"):
    """A file that records were added from."""

    name: str
    sha256: str
    added: str
    """The day, as YYYY-MM-DD."""
    records: int = 0
    unread: int = 0
    """Entries that were broken or empty."""
    database: str = ""
    """As the user named it."""
    is_imported: bool = False
    """A file of decisions, of which only the records that the project lacked were added."""
    place: int | None = None
    """How many files the project had before it. After a merge in git, two may have one place."""


def unused_name(name: str, files: Iterable[ExportFile]) -> str:
    """Databases give every export the same name, so a later one gets a number."""
    taken = {it.name for it in files}
    numbered = (f"{name} ({number})" for number in range(2, len(taken) + 2))
    return next(it for it in chain([name], numbered) if it not in taken)


_FIRST_GIVEN = ("doi", "arxiv", "pmid", "year", "type", "volume", "issue", "pages", "publisher")


def combined(copies: Sequence[Record]) -> Record:
    """The first record, with each field from the copy that has it most fully."""
    if len(copies) == 1:
        return copies[0]
    # A preprint's details are not those of the version that was published.
    ranked = sorted(copies, key=is_preprint)
    published = [it for it in ranked if not is_preprint(it)] or ranked
    given = {
        name: next(filter(None, (getattr(it, name) for it in ranked)), getattr(ranked[0], name))
        for name in _FIRST_GIVEN
    }
    keywords = {word.casefold(): word for it in reversed(copies) for word in it.keywords}
    order = dict.fromkeys(word.casefold() for it in copies for word in it.keywords)
    return replace(
        copies[0],
        **given,
        title=max((it.title for it in ranked), key=_fullness),
        venue=max((it.venue for it in published), key=_fullness),
        authors=max((it.authors for it in ranked), key=lambda it: (len(it), len("".join(it)))),
        abstract=max((it.abstract for it in ranked), key=len),
        keywords=[keywords[word] for word in order],
        retracted=any(it.retracted for it in copies),
        is_meeting_abstract=any(it.is_meeting_abstract for it in copies),
    )


def _fullness(text: str) -> tuple[int, bool]:
    """Web of Science writes older titles, and every journal, in capitals."""
    return len(re.sub(r"\W", "", text)), not text.isupper()


def by_work(records: Sequence[Record]) -> dict[str, list[Record]]:
    """Each work's copies, in the order in which they were added, under the id of the first."""
    firsts: dict[str, str] = {}
    works: dict[str, list[Record]] = {}
    for record in records:
        firsts[record.id] = firsts.get(record.duplicate_of, record.id)
        works.setdefault(firsts[record.id], []).append(record)
    return works


def content_digest(record: Record) -> str:
    """Of what it says about the work, wherever it stands in whichever file."""
    placing = dict.fromkeys(("id", "key", "file", "database", "duplicate_of", "merged_by"), "")
    content = msgspec.json.encode(replace(record, line=None, **placing))
    return hashlib.sha256(content).hexdigest()[:16]


def without_shared_identifiers(works: Sequence[Record]) -> list[Record]:
    """A DOI that a letter and its reply share must not carry a decision from one to the other."""
    names = ("doi", "pmid", "arxiv")
    counts = Counter((name, getattr(it, name)) for it in works for name in names)

    def shared(work: Record) -> dict[str, str]:
        values = ((name, getattr(work, name)) for name in names)
        return {name: "" for name, value in values if value and counts[name, value] > 1}

    return [replace(it, **shared(it)) for it in works]


def as_entry(record: Record) -> Entry:
    fields = {name: getattr(record, name) for name in Entry.__struct_fields__}
    return replace(Entry(**fields), key="", line=None)
