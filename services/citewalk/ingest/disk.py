"""Estimates the disk that an import needs, and refuses one that cannot fit before it starts."""

import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from citewalk.core.errors import CorpusError, InvalidInputError
from citewalk.core.progress import Progress
from citewalk.corpus.snapshot import Snapshot
from citewalk.ingest.build.database import LEAST_DEFAULT_GB
from citewalk.ingest.build.records import Batch
from citewalk.ingest.contexts import read_contexts
from citewalk.ingest.dumps.selection import Selection
from citewalk.ingest.formats import files_to_read, read_files

# For each byte of records in memory, as measured on native files with and without abstracts.
SNAPSHOT_BYTES = 3.1
SCRATCH_BYTES = 2.0
_MOST_GROWTH = 60
"""With this many times their size free, any usual files fit, and so none is sampled."""
_SAMPLED_FILES = 3


@dataclass(frozen=True)
class Room:
    """The free space under a corpus's folder, and the files that are to go there."""

    folder: Path
    papers: Sequence[Path]
    contexts: Sequence[Path]
    selection: Selection
    is_checked: bool = True

    def check_copy(self, snapshot: Snapshot) -> None:
        """Raise unless there is room for another snapshot of this size."""
        self._check(_size(snapshot))

    def check_import(self, memory_gb: float | None, base: Snapshot | None = None) -> None:
        """Raise unless there is room to build the files, with the records of a snapshot."""
        if not self.is_checked:
            return
        papers = [it for it in files_to_read(self.papers, self.selection) if it.is_file()]
        contexts = [it for it in self.contexts if it.is_file()]
        records = _size(base) / SNAPSHOT_BYTES if base else 0
        on_disk = sum(it.stat().st_size for it in (*papers, *contexts))
        if _MOST_GROWTH * (on_disk + records) < shutil.disk_usage(self.folder).free:
            return
        records += _record_bytes(
            papers, lambda path, told: read_files([path], told, self.selection)
        )
        records += _record_bytes(contexts, read_contexts)
        spilled = max(0, SCRATCH_BYTES * records - (memory_gb or LEAST_DEFAULT_GB) * 1e9 / 2)
        self._check(SNAPSHOT_BYTES * records + spilled)

    def _check(self, needed: float) -> None:
        if self.is_checked and needed > (free := shutil.disk_usage(self.folder).free):
            raise CorpusError(
                f"This needs about {_amount(needed)} of disk under {self.folder}, which has "
                f"{_amount(free)} free. Nothing was changed. Free some, for instance with "
                "`citewalk clean`, or give --no-disk-check to try anyway."
            )


def _record_bytes(files: list[Path], read: Callable[[Path, Progress], Iterator[Batch]]) -> float:
    """The size in memory of the files' records, judging by the start of the largest files."""
    sizes = {file: file.stat().st_size for file in files}
    sampled = sorted(files, key=sizes.__getitem__)[-_SAMPLED_FILES:]
    whole = sum(_from_start(partial(read, file)) for file in sampled)
    return whole * sum(sizes.values()) / max(1, sum(sizes[file] for file in sampled))


class _EnoughError(Exception):
    pass


def _from_start(read: Callable[[Progress], Iterator[Batch]]) -> float:
    """Scales the records that are given by the time that a reader next reports its progress."""
    size, share = 0, 1.0

    def told(_: str, share_read: float | None) -> None:
        nonlocal share
        if size and share_read:
            share = share_read
            raise _EnoughError

    # The import itself reports what is wrong with a file.
    with suppress(_EnoughError, InvalidInputError):
        for batch in read(told):
            size += batch.papers.nbytes + batch.contexts.nbytes
    return size / share


def _size(snapshot: Snapshot) -> int:
    return sum(file.bytes for file in snapshot.manifest.files.values())


def _amount(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
