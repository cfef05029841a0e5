"""Maintenance that Celery's main process does too seldom."""

import heapq
from typing import Any

from celery import bootsteps

UPKEEP_SECONDS = 0.5


class Upkeep(bootsteps.StartStopStep):
    requires = ("celery.worker.consumer.tasks:Tasks",)
    _repeating: Any = None

    def start(self, parent: Any) -> None:
        def tidy() -> None:
            # Otherwise the task of a process that has died waits five seconds more.
            parent.pool.maintain_pool()
            forget_cancelled(parent.timer)

        self._repeating = parent.timer.call_repeatedly(UPKEEP_SECONDS, tidy)

    def stop(self, parent: Any) -> None:
        if self._repeating:
            self._repeating.cancel()

    shutdown = stop


def forget_cancelled(timer: Any) -> None:
    """Drop the cancelled entries of Celery's timer.

    Each task leaves its cancelled time limit there, for as long as the limit.
    """
    timer._queue[:] = [it for it in timer._queue if not it.entry.canceled]
    heapq.heapify(timer._queue)
