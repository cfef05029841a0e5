"""Says whether a snapshot's files have changed, without looking at each one on every call."""

import ctypes
import os
import select
import time
import weakref
from pathlib import Path

from citewalk.corpus.store import Corpus, Stamp

TRUSTED_SECONDS = 1.0
"""The kernel does not report what another machine writes, so the files are looked at this often."""
MOST_WATCHED = 4
"""Snapshots. Each file takes one of the user's inotify watches."""

_libc = ctypes.CDLL(None)
# IN_MODIFY, IN_ATTRIB, and all the moves, creations and deletions.
_CHANGES = 0x2 | 0x4 | 0xFC0


class Stamps:
    """Each snapshot's stamp, which is taken again when inotify reports a change.

    Where there is no inotify, or no watch to spare, it is taken every time.
    """

    def __init__(self, corpus: Corpus) -> None:
        self._corpus = corpus
        self._watch = _Watch()

    def of(self, snapshot_id: str) -> Stamp:
        watch, now = self._watch, time.monotonic()
        if watch.is_spent():
            watch = self._watch = _Watch()
        stamp, taken_at = watch.stamps.get(snapshot_id, ([], 0.0))
        if not stamp or now > taken_at + TRUSTED_SECONDS:
            # First, so that no change falls between the two.
            is_watched = watch.add(self._corpus.path / "snapshots" / snapshot_id)
            stamp = self._corpus.stamp(snapshot_id)
            watch.stamps[snapshot_id] = (stamp if is_watched else [], now)
        return stamp


class _Watch:
    """An inotify instance, and the stamps that hold until its first event.

    Its events are never read, so every thread and every forked process sees them.
    """

    def __init__(self) -> None:
        self.stamps: dict[str, tuple[Stamp, float]] = {}
        self._descriptor = -1
        if hasattr(_libc, "inotify_init1"):
            self._descriptor = _libc.inotify_init1(os.O_CLOEXEC)
        if self._descriptor >= 0:
            weakref.finalize(self, os.close, self._descriptor).atexit = False

    def add(self, folder: Path) -> bool:
        """Each file too, since a folder's watch misses a write through another hard link."""
        try:
            return self._add(folder) and all(map(self._add, folder.iterdir()))
        except OSError:
            return False

    def _add(self, path: Path) -> bool:
        is_open = self._descriptor >= 0
        return is_open and _libc.inotify_add_watch(self._descriptor, bytes(path), _CHANGES) >= 0

    def is_spent(self) -> bool:
        if len(self.stamps) > MOST_WATCHED:
            return True
        if self._descriptor < 0:
            return False
        events = select.poll()
        events.register(self._descriptor, select.POLLIN)
        return bool(events.poll(0))
