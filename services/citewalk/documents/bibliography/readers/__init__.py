"""Reading bibliographies. docs/reference.md lists the formats."""

from collections.abc import Set
from pathlib import Path

from citewalk.core import limits
from citewalk.core.entry import Bibliography, Entry
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers.content import read_start
from citewalk.documents.bibliography.readers.formats import NOT_UNICODE, items_in
from citewalk.documents.bibliography.readers.records import Problem, UnreadableError, is_empty
from citewalk.documents.bibliography.readers.screening import Notice, without_excluded


def read_bibliography(
    path: Path, *, keys: Set[str] | None = None, every_row: bool = False
) -> Bibliography:
    content = read_start(path, limits.BIBLIOGRAPHY_BYTES + 1)
    return parse_bibliography(content, str(path), keys=keys, every_row=every_row)


def parse_bibliography(
    content: bytes, name: str, *, keys: Set[str] | None = None, every_row: bool = False
) -> Bibliography:
    """Reads a file's entries, or only those with one of the case-folded `keys`.

    The rows that a screening table excludes are left out, unless `every_row` or `keys`.
    A broken entry becomes a problem. A file that cannot be read at all raises InvalidInputError.
    """
    entries: list[Entry] = []
    problems: list[str] = []
    try:
        items = items_in(content, name, keys)
        for record in without_excluded(items, every_row=every_row or keys is not None):
            if isinstance(record, Notice):
                problems.insert(0, record.text)
            elif isinstance(record, Problem):
                problems.append(str(record))
            elif keys is not None and record.key.casefold() not in keys:
                continue
            elif is_empty(record):
                cause = "it has no title, author or identifier"
                problems.append(str(Problem(record.line, cause, record.key)))
            else:
                entries.append(record)
            if len(entries) + len(problems) > limits.ENTRIES:
                raise UnreadableError(f"has over {limits.ENTRIES:,} entries. Split it up.")
    except UnreadableError as error:
        raise InvalidInputError(f"{name or 'The bibliography'} {error}") from None
    if not entries and problems == [NOT_UNICODE.text]:
        problems.clear()
    if not entries and not problems and keys is None:
        problems.append("The file has no entries.")
    return Bibliography(name=name, entries=entries, problems=problems)
