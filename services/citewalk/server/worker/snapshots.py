"""The snapshots that a worker keeps open, and what it does when their files change."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import TypeVar

from citewalk.core.errors import CorpusError
from citewalk.corpus.snapshot import Snapshot
from citewalk.corpus.store import Corpus, Stamp
from citewalk.server.worker.stamps import Stamps

T = TypeVar("T")

IDLE_SECONDS = 600
"""A snapshot that is unused for this long is closed, so that removing it frees the disk."""
RETRY_SECONDS = 30
"""Damage is looked at again when a file changes, or after this long."""
MOST_TRIES = 5

log = logging.getLogger(__name__)


@dataclass
class _Opened:
    stamp: Stamp
    outcome: Snapshot | str
    """The snapshot, or what is wrong with it."""
    used_at: float


class Snapshots:
    """A worker's open snapshots. It follows the corpus's current one."""

    def __init__(self, corpus: Corpus) -> None:
        self._corpus, self._stamps = corpus, Stamps(corpus)
        self._opened: dict[str, _Opened] = {}
        self._last_whole: str | None = None
        self.fallback_id: str | None = None
        """The snapshot that is live because the current one cannot be opened, if there is one."""

    def read(self, work: Callable[[Snapshot], T], snapshot_id: str | None = None) -> T:
        """Work on a snapshot, by default the live one, and again if a file changed meanwhile."""
        for _ in range(MOST_TRIES):
            snapshot, stamp = self._open(snapshot_id) if snapshot_id else self._live()[0]
            try:
                result = work(snapshot)
            except Exception:
                if self._stamps.of(snapshot.id) == stamp:
                    raise
            else:
                if self._stamps.of(snapshot.id) == stamp:
                    return result
        raise CorpusError(f"The files of snapshot {snapshot.id} keep changing. Stop what writes.")

    def describe(self) -> tuple[str, str]:
        """The live snapshot's id, and why it is not the current one, if it is not."""
        (snapshot, _), problem = self._live()
        return snapshot.id, problem

    def _live(self) -> tuple[tuple[Snapshot, Stamp], str]:
        """The current snapshot, or while that is damaged the last that was whole."""
        try:
            opened = self._open(self._corpus.current_id())
        except CorpusError as error:
            with suppress(CorpusError):
                if self._last_whole:
                    self.fallback_id = self._last_whole
                    return self._open(self._last_whole), str(error)
            raise
        self.fallback_id = None
        if opened[0].id != self._last_whole:
            self._last_whole = opened[0].id
            log.info("Snapshot %s is live", self._last_whole)
        return opened, ""

    def _open(self, snapshot_id: str) -> tuple[Snapshot, Stamp]:
        stamp, now = self._stamps.of(snapshot_id), time.monotonic()
        opened = self._opened.get(snapshot_id)
        is_due = opened and isinstance(opened.outcome, str) and now > opened.used_at + RETRY_SECONDS
        if opened is None or opened.stamp != stamp or is_due:
            opened = _Opened(stamp, self._verified(snapshot_id), now)
        # A new dict each time, since threads share it.
        recent = {key: it for key, it in self._opened.items() if now < it.used_at + IDLE_SECONDS}
        self._opened = recent | {snapshot_id: opened}
        if isinstance(opened.outcome, str):
            raise CorpusError(opened.outcome)
        opened.used_at = now
        return opened.outcome, stamp

    def _verified(self, snapshot_id: str) -> Snapshot | str:
        try:
            return self._corpus.open_unaltered(snapshot_id)
        except CorpusError as error:
            log.error("%s", error)
            return str(error)
