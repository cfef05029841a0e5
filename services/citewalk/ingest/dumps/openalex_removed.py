"""OpenAlex's `deleted_ids` and `merged_ids`: tables of the works that it no longer has."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import IO

from citewalk.core.errors import InvalidInputError
from citewalk.ingest.dumps import tables
from citewalk.ingest.dumps.batch_builder import BatchBuilder
from citewalk.ingest.dumps.table_cells import bare_names, columns_of
from citewalk.ingest.dumps.tables import Layout
from citewalk.ingest.values import BrokenRecordError
from citewalk.text.tables import Header, find_header

_ID = re.compile(r"(?:old|deleted|merged?)?(?:work|openalex)?id|deletedids|work")
_SURVIVOR = re.compile(r"(?:merged?(?:in)?to|surviv(?:or|ing)|new|canonical)(?:work)?(?:id)?")
_DELETED_ON = re.compile(r"delet(?:ed?|ion)(?:date|at|on)|datedeleted")
_OTHER = re.compile(r"merged?(?:date|at|on)|date|updateddate|entity(?:type)?|reason|")
_ENTITY_ID = re.compile(
    r"(?:(?:https?://)?(?:api\.)?openalex\.org/(?:works/)?)?([a-z])([1-9]\d{0,17})", re.IGNORECASE
)
_OWN_COLUMN = re.compile(r"work_id\W+deleted_date|merge_into_id")
_LIST_NAME = re.compile(r"(deleted|merged)[-_ ]?ids", re.IGNORECASE)


def reader_for(path: Path, head: str) -> Callable[[IO[bytes], BatchBuilder], Iterator[None]] | None:
    """A reader if the file is such a list, by its header, its name or its folder's. Else None."""
    named = next(filter(None, map(_LIST_NAME.match, reversed(path.parts[-3:]))), None)
    kind = named[1].lower() if named else None
    has_works = bool(re.search(r"\b[Ww][1-9]\d*\b", head))
    if not (kind or has_works or _OWN_COLUMN.search(head)):
        return None
    if header := find_header(head, lambda it: len(_columns(it, kind)), first=True):
        return partial(_read, Layout(header, _columns(header, kind)))
    if kind == "deleted" and _ENTITY_ID.fullmatch(re.split(r"[,\r\n]", head)[0].strip()):
        cells = head.splitlines()[0].count(",") + 1
        return partial(_read, Layout(Header(0, ",", [""] * cells), {"id": 0}))
    other = tables.find_layout(head)
    if kind and has_works and not (other and "title" in other.columns):
        return partial(_refuse, kind)
    return None


def _refuse(kind: str, content: IO[bytes], batch: BatchBuilder) -> Iterator[None]:
    """Refuse a list with unknown columns. Read as a table, it would add the works it removes."""
    header = "work_id,deleted_date" if kind == "deleted" else "merge_date,id,merge_into_id"
    raise InvalidInputError(
        f"{batch.file} is named like OpenAlex's list of {kind} works, but its columns are unknown. "
        f"Give it the header {header}."
    )


def _columns(header: Header, kind: str | None) -> dict[str, int]:
    """The places of `id` and `survivor`, or nothing if this is the header of some other table."""
    roles = {"id": _ID, "survivor": _SURVIVOR, "deleted_on": _DELETED_ON, "other": _OTHER}
    found: dict[str, int] = {}
    for place, name in enumerate(bare_names(header.cells)):
        role = next((role for role, names in roles.items() if names.fullmatch(name)), "unknown")
        if role in found and role in ("id", "survivor"):
            return {}
        found[role] = place
    has_own_column = _OWN_COLUMN.search(header.separator.join(header.cells))
    is_certain = has_own_column or (kind and found.keys() & {"survivor", "deleted_on"})
    if "unknown" in found and not is_certain:
        return {}
    if "title" in columns_of(header.cells):
        return {}
    is_deletion = kind == "deleted" or (kind is None and "deleted_on" in found)
    if "id" not in found or not (is_deletion or "survivor" in found):
        return {}
    return {role: found[role] for role in ("id", "survivor") if role in found}


def _read(layout: Layout, content: IO[bytes], batch: BatchBuilder) -> Iterator[None]:
    return tables.read_text(layout, content, batch, partial(_add, "survivor" in layout.columns))


def _add(is_merge: bool, cells: tables.Cells, batch: BatchBuilder) -> None:
    number = _work_number(cells["id"])
    survivor = _work_number(cells["survivor"]) if is_merge else None
    if number is None:
        batch.notice("Deleted and merged ids that are not of works, such as authors', are ignored.")
    elif is_merge and survivor is None:
        raise BrokenRecordError("a work is merged into something that is not a work")
    else:
        batch.add_removed(number, survivor)


def _work_number(cell: str) -> int | None:
    """123 for `W123`, and None for the id of an author or another entity."""
    if not (found := _ENTITY_ID.fullmatch(cell)):
        raise BrokenRecordError("not an OpenAlex id, such as W123")
    return int(found[2]) if found[1] in "Ww" else None
