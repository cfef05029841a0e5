"""Reports an error as damage to the snapshot, if its checksums show that it is damaged."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache

from citewalk.core.errors import CitewalkError
from citewalk.corpus.manifest import damage_error, find_damage
from citewalk.corpus.snapshot import Snapshot


@contextmanager
def blaming_damage(snapshot: Snapshot) -> Iterator[None]:
    try:
        yield
    except (IndexError, ValueError, ArithmeticError, MemoryError) as error:
        if isinstance(error, CitewalkError) or not _faults(snapshot):
            raise
        raise damage_error(snapshot.id, _faults(snapshot)) from None


@lru_cache(maxsize=4)
def _faults(snapshot: Snapshot) -> list[str]:
    """What is wrong with the snapshot's files. Cached, since it reads every byte."""
    return find_damage(snapshot.folder, snapshot.manifest, checksums=True)
