"""OpenAlex's `deleted_ids` and `merged_ids`: tables of the works that it no longer has."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from functools import partial
from itertools import islice
from pathlib import Path
from typing import IO

from citewalk.core.errors import InvalidInputError
from citewalk.ingest.dumps import tables
from citewalk.ingest.dumps.rows import Rows
from citewalk.ingest.dumps.table_cells import bare_names, columns_of
from citewalk.ingest.dumps.tables import Layout
from citewalk.ingest.values import BrokenRecordError

_ID = re.compile(r"(?:old|deleted|merged?)?(?:work|openalex)?id|deletedids|work")
_SURVIVOR = re.compile(r"(?:merged?(?:in)?to|surviv(?:or|ing)|new|canonical)(?:work)?(?:id)?")
_DELETED_ON = re.compile(r"delet(?:ed?|ion)(?:date|at|on)|datedeleted")
_OTHER = re.compile(r"merged?(?:date|at|on)|date|updateddate|entity(?:type)?|reason|")
_ENTITY_ID = re.compile(
    r"(?:(?:https?://)?(?:api\.)?openalex\.org/(?:works/)?)?([a-z])([1-9]\d{0,17})", re.IGNORECASE
)
_OWN_COLUMN = re.compile(r"work_id\W+deleted_date|merge_into_id")
_LIST_NAME = re.compile(r"(deleted|merged)[-_ ]?ids", re.IGNORECASE)


def reader_for(path: Path, head: str) -> Callable[[IO[bytes], Rows], Iterator[None]] | None:
    """None unless the file is such a list, by its header or else by its name or its folder's."""
    named = next(filter(None, map(_LIST_NAME.match, reversed(path.parts[-3:]))), None)
    kind = named[1].lower() if named else None
    has_works = bool(re.search(r"\b[Ww][1-9]\d*\b", head))
    lines = enumerate(islice(io.StringIO(head, newline=None), tables.TITLE_ROWS), 1)
    for number, line in lines if kind or has_works or _OWN_COLUMN.search(head) else ():
        for separator in ",\t;|":
            header = next(csv.reader([line], delimiter=separator, skipinitialspace=True), [])
            if columns := _columns(header, kind, is_own=bool(_OWN_COLUMN.search(line))):
                return partial(_read, Layout(separator, number, header, columns))
    if kind == "deleted" and _ENTITY_ID.fullmatch(re.split(r"[,\r\n]", head)[0].strip()):
        cells = head.splitlines()[0].count(",") + 1
        return partial(_read, Layout(",", 0, [""] * cells, {"id": 0}))
    other = tables.layout_of(head)
    if kind and has_works and not (other and "title" in other.columns):
        return partial(_refuse, kind)
    return None


def _refuse(kind: str, content: IO[bytes], rows: Rows) -> Iterator[None]:
    """Read as a table of citations or of papers, it would add what it is meant to remove."""
    header = "work_id,deleted_date" if kind == "deleted" else "merge_date,id,merge_into_id"
    raise InvalidInputError(
        f"{rows.file} is named like OpenAlex's list of {kind} works, but its columns are unknown. "
        f"Give it the header {header}."
    )


def _columns(header: list[str], kind: str | None, *, is_own: bool) -> dict[str, int]:
    """A title makes it some other table. So does any unknown column, if nothing else is sure."""
    roles = {"id": _ID, "survivor": _SURVIVOR, "deleted_on": _DELETED_ON, "other": _OTHER}
    found: dict[str, int] = {}
    for place, name in enumerate(bare_names(header)):
        role = next((role for role, names in roles.items() if names.fullmatch(name)), "unknown")
        if role in found and role in ("id", "survivor"):
            return {}
        found[role] = place
    if "unknown" in found and not (is_own or (kind and found.keys() & {"survivor", "deleted_on"})):
        return {}
    if "title" in columns_of(header):
        return {}
    is_deletion = kind == "deleted" or (kind is None and "deleted_on" in found)
    if "id" not in found or not (is_deletion or "survivor" in found):
        return {}
    return {role: found[role] for role in ("id", "survivor") if role in found}


def _read(layout: Layout, content: IO[bytes], rows: Rows) -> Iterator[None]:
    return tables.read_text(layout, content, rows, partial(_add, "survivor" in layout.columns))


def _add(is_merge: bool, cells: tables.Cells, rows: Rows) -> None:
    number = _work_number(cells["id"])
    survivor = _work_number(cells["survivor"]) if is_merge else None
    if number is None:
        rows.notice("Deleted and merged ids that are not of works, such as authors', are ignored.")
    elif is_merge and survivor is None:
        raise BrokenRecordError("a work is merged into something that is not a work")
    else:
        rows.remove(number, survivor)


def _work_number(cell: str) -> int | None:
    """None for an author's or another entity's id."""
    if not (found := _ENTITY_ID.fullmatch(cell)):
        raise BrokenRecordError("not an OpenAlex id, such as W123")
    return int(found[2]) if found[1] in "Ww" else None
