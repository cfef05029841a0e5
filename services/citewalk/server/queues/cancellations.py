"""The tasks whose callers have left, and stopping them on a worker."""

import mmap
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from hashlib import blake2b

from citewalk._native import Deadline
from citewalk.core.errors import CitewalkError, DeadlineExceededError

REMEMBERED_TASKS = 8192
"""More than the interactive queues hold together."""
POLL_SECONDS = 0.05
IDLE_SECONDS = 10
_KEY_BYTES = 8


class CancelledError(CitewalkError):
    """The caller no longer waits for the answer."""

    status = "CANCELLED"


class Cancellations:
    """The latest cancelled tasks, in memory that forked processes share.

    A worker's main process adds to them, and the processes that run tasks read them.
    """

    def __init__(self) -> None:
        self._keys = mmap.mmap(-1, REMEMBERED_TASKS * _KEY_BYTES)
        self._added = 0
        self._running: dict[Deadline, str] = {}
        self._lock = threading.Lock()
        self._is_watching, self._used_at = False, 0.0

    def add(self, task_id: str) -> None:
        start = self._added % REMEMBERED_TASKS * _KEY_BYTES
        self._keys[start : start + _KEY_BYTES] = _key(task_id)
        self._added += 1

    def __contains__(self, task_id: str) -> bool:
        return self._keys.find(_key(task_id), 0) >= 0

    @contextmanager
    def deadline(self, task_id: str, seconds: float) -> Iterator[Deadline]:
        """A task's deadline, which expires early if the task is cancelled."""
        deadline = Deadline(seconds)
        with self._lock:
            self._running[deadline], self._used_at = task_id, time.monotonic()
            if not self._is_watching:
                threading.Thread(target=self._watch, name="cancellations", daemon=True).start()
                self._is_watching = True
        try:
            if task_id in self:
                raise DeadlineExceededError
            yield deadline
        except DeadlineExceededError:
            if task_id in self:
                raise CancelledError("The call was cancelled.") from None
            raise
        finally:
            with self._lock:
                del self._running[deadline]

    def _watch(self) -> None:
        """Ends once the process is idle, but not between tasks: starting a thread delays each."""
        while True:
            time.sleep(POLL_SECONDS)
            with self._lock:
                if not self._running and time.monotonic() > self._used_at + IDLE_SECONDS:
                    self._is_watching = False
                    return
                for deadline, task_id in self._running.items():
                    if task_id in self:
                        deadline.expire()


@cache
def cancellations() -> Cancellations:
    """This process's own. A worker asks for them before it forks."""
    return Cancellations()


def _key(task_id: str) -> bytes:
    return blake2b(task_id.encode(), digest_size=_KEY_BYTES).digest()
