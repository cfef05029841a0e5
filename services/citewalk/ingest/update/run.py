"""Adds records to a snapshot: by merging a small part into it, or else by building it all."""

from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import chain
from pathlib import Path

from citewalk._native import Deadline
from citewalk.corpus.manifest import damage_error, find_damage
from citewalk.corpus.snapshot import Snapshot
from citewalk.ingest.build.array_writer import ArrayWriter
from citewalk.ingest.build.records import Batch
from citewalk.ingest.build.steps import Built, Settings, write_arrays
from citewalk.ingest.disk import Room
from citewalk.ingest.update import part
from citewalk.ingest.update.merged_snapshot import write_merged
from citewalk.ingest.update.stored import is_stored_by_paper, stored_records

MOST_HELD_BYTES = 1 << 30
"""New records are held in memory up to this size. More are streamed into a whole build."""


def write_updated(
    folder: Path, base: Snapshot, batches: Iterable[Batch], settings: Settings, room: Room
) -> Built:
    """Write the arrays that an import of the snapshot's records and then these would."""
    room.check_copy(base)
    unread, small = iter(batches), None
    held: list[Batch] = []
    with ThreadPoolExecutor(1) as beside:
        checking = Deadline()
        faults = beside.submit(
            find_damage, base.folder, base.manifest, checksums=True, before_each=checking.check
        )
        try:
            same_keywords = settings.keywords == base.manifest.keyword_strategy
            if is_stored_by_paper(base) and same_keywords and _hold(unread, held, base.size):
                settings.progress("Building the papers that change", None)
                small = part.build_part(folder.with_name("part"), base, held, settings)
        except KeyboardInterrupt:
            checking.expire()
            raise
        finally:
            # Damage explains any other failure, and must not get new checksums.
            if not faults.exception() and faults.result():
                raise damage_error(base.id, faults.result())
        faults.result()
    if small:
        settings.progress("Merging them into the corpus", None)
        write_merged(writer := ArrayWriter(folder), base, small)
        return replace(small.built, writer=writer)
    room.check_import(settings.memory_gb, base)
    settings.progress("Reading the current snapshot", None)
    everything = chain(stored_records(base), _emptying(held), unread)
    return write_arrays(folder, everything, settings, tokens_from=base)


def _hold(batches: Iterator[Batch], held: list[Batch], papers: int) -> bool:
    """Move batches to `held` for as long as they could make a part. Gives whether all did."""
    records = size = 0
    for batch in batches:
        held.append(batch)
        records += len(batch.papers) + len(batch.corrections)
        size += batch.papers.nbytes + batch.corrections.nbytes + batch.removed.nbytes
        if len(batch.contexts) or records > part.MOST_SELECTED * papers or size > MOST_HELD_BYTES:
            return False
    return True


def _emptying(batches: list[Batch]) -> Iterator[Batch]:
    while batches:
        yield batches.pop(0)
