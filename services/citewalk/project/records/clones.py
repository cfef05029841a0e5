"""Makes one set of the records that git joined from clones, each of which had added files."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import groupby

from msgspec.structs import replace

from citewalk.project.records.duplicates import RecordIndex
from citewalk.project.records.record import ExportFile, Record, content_digest, unused_name


def reconciled(
    files: Sequence[ExportFile], records: Sequence[Record]
) -> tuple[list[ExportFile], list[Record]]:
    """As if one clone's files were added after the other's. A file in both counts once."""
    kept: dict[str, ExportFile] = {}
    late: set[str] = set()
    for file in files:
        if file.sha256 not in kept:
            if file.place not in (None, len(kept)) or late:
                late.add(file.sha256)
            name = unused_name(file.name, kept.values())
            kept[file.sha256] = replace(file, name=name, place=len(kept))
    early: dict[str, Record] = {}
    others, seen = [], set()
    for digest, record in _with_file_digests(files, records):
        if (row := (digest, record.line or record.id, content_digest(record))) in seen:
            continue
        seen.add(row)
        named = replace(record, file=kept[digest].name) if digest in kept else record
        if digest in late or record.id in early:
            others.append(named)
        else:
            early[record.id] = named
    index = RecordIndex(list(early.values()))
    for (_, is_parted), group in groupby(others, lambda it: (it.file, _was_parted(it))):
        index.add(group, by_id_only=is_parted)
    return list(kept.values()), index.records


def _with_file_digests(
    files: Sequence[ExportFile], records: Sequence[Record]
) -> Iterator[tuple[str, Record]]:
    """Two clones may have given one name to different files, whose records then come in turn."""
    named: defaultdict[str, list[ExportFile]] = defaultdict(list)
    for file in reversed(files):
        named[file.name].append(file)
    taken: Counter[str] = Counter()
    for record in records:
        left = named[record.file]
        while len(left) > 1 and taken[record.file] >= left[-1].records:
            taken[record.file] -= left.pop().records
        taken[record.file] += 1
        yield left[-1].sha256 if left else record.file, record


def _was_parted(record: Record) -> bool:
    """The user undid its merge, by deleting `duplicate_of`."""
    return bool(record.merged_by and not record.duplicate_of)
