"""Adds the records of database exports to a project, and lists what was merged."""

import hashlib
from collections.abc import Sequence
from datetime import date
from pathlib import Path, PurePath

from msgspec.structs import replace

from citewalk.core import limits
from citewalk.core.errors import InvalidInputError
from citewalk.documents.bibliography.readers.markup import plain_text
from citewalk.project.records.duplicates import RecordIndex
from citewalk.project.records.reading import Export, read_export
from citewalk.project.records.record import ExportFile, Record, by_work, content_digest, unused_name
from citewalk.project.records.storage import Stored, read_and_settle, read_records, write_records
from citewalk.project.results import Added, Merge, MergedRecord


class Records:
    """A project's records while files are added. The caller holds the project's lock."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.files, records = read_records(folder)
        self.index = RecordIndex(records)
        self._saved = len(self.files)

    def add(
        self, file: ExportFile, records: Sequence[Record], *, by_id_only: bool = False
    ) -> list[str]:
        """Gives the id of each record's work."""
        if len(self.index.records) + len(records) > limits.PROJECT_RECORDS:
            raise InvalidInputError(
                f"With {file.name}, the project would have over {limits.PROJECT_RECORDS:,} "
                "records. Narrow the search."
            )
        name = unused_name(file.name, self.files)
        self.files.append(replace(file, name=name, records=len(records), place=len(self.files)))
        ids = self.index.add((replace(it, file=name) for it in records), by_id_only=by_id_only)
        return list(map(self.index.work_of, ids))

    def earlier_copy(self, file: ExportFile, records: Sequence[Record]) -> ExportFile | None:
        """The file that has these very records, however it was saved, unless it is another's."""
        for earlier in self.files:
            if earlier.sha256 == file.sha256 and not earlier.is_imported:
                return earlier
            if earlier.records == len(records) and file.database in ("", earlier.database):
                own = [it for it in self.index.records if it.file == earlier.name]
                if _contents(own) == _contents(records):
                    return earlier
        return None

    def save(self) -> None:
        if len(self.files) > self._saved:
            write_records(self._folder, Stored(self.files, self.index.records))


def _contents(records: Sequence[Record]) -> list[tuple[str, str]]:
    return sorted((content_digest(it), it.database) for it in records)


def described(name: str, content: bytes, export: Export, database: str = "") -> ExportFile:
    """Only the last part of the name is kept, since the project may be shared."""
    return ExportFile(
        name=plain_text(PurePath(name).name) or "upload",
        sha256=hashlib.sha256(content).hexdigest(),
        added=date.today().isoformat(),
        unread=export.unread,
        database=plain_text(database),
    )


def add_files(folder: Path, contents: Sequence[tuple[str, bytes]], database: str = "") -> Added:
    """Adds all the files or, if one cannot be read, none. The caller holds the project's lock."""
    records, notices, read = Records(folder), [], 0
    before = len(by_work(records.index.records))
    for name, content in contents:
        export = read_export(content, name)
        file, found = described(name, content, export, database), [it.record for it in export.rows]
        if earlier := records.earlier_copy(file, found):
            notices.append(f"{name} was already added on {earlier.added}, as {earlier.name}.")
            continue
        records.add(file, found)
        read += len(found)
        notices += export.notices
        if any(it.decision != "undecided" for it in export.rows):
            notices.append(f"{name} also has decisions. `citewalk project import` takes them.")
    records.save()
    works = by_work(records.index.records).values()
    new = len(works) - before
    return Added(read=read, duplicates=read - new, new=new, total=len(works), notices=notices)


def merges(folder: Path) -> list[Merge]:
    """Each work that has several records. The caller holds the project's lock."""
    fields = MergedRecord.__struct_fields__
    return [
        Merge(
            id=work,
            records=[MergedRecord(**{name: getattr(it, name) for name in fields}) for it in copies],
        )
        for work, copies in by_work(read_and_settle(folder).records).items()
        if len(copies) > 1
    ]
