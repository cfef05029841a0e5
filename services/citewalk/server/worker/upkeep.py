"""Maintenance that Celery's main process does too seldom."""

import heapq
import logging
import time
from typing import Any
from weakref import WeakKeyDictionary

from celery import bootsteps
from celery.worker import state

UPKEEP_SECONDS = 0.5
LONGEST_WAIT_SECONDS = 120
"""With a step's time limit, well within RabbitMQ's consumer timeout of 30 minutes."""

log = logging.getLogger(__name__)


class Upkeep(bootsteps.StartStopStep):
    requires = ("celery.worker.consumer.tasks:Tasks",)
    _repeating: Any = None

    def start(self, parent: Any) -> None:
        self._repeating = parent.timer.call_repeatedly(UPKEEP_SECONDS, self.tidy, (parent,))

    def tidy(self, parent: Any) -> None:
        # Otherwise the task of a process that has died waits five seconds more.
        parent.pool.maintain_pool()
        forget_cancelled(parent.timer)

    def stop(self, parent: Any) -> None:
        if self._repeating:
            self._repeating.cancel()

    shutdown = stop


class BulkUpkeep(Upkeep):
    """Also acknowledges the messages that have waited long for a free process.

    With quorum queues, prefetch is for each queue, so a worker holds more steps than it can run.
    An acknowledged step still runs here, and the relay sends it again if this worker dies first.
    """

    def start(self, parent: Any) -> None:
        self._first_seen: WeakKeyDictionary[Any, float] = WeakKeyDictionary()
        super().start(parent)

    def tidy(self, parent: Any) -> None:
        super().tidy(parent)
        now = time.monotonic()
        for request in set(state.reserved_requests) - set(state.active_requests):
            waited = now - self._first_seen.setdefault(request, now)
            if waited > LONGEST_WAIT_SECONDS and not request.acknowledged:
                log.info("A step has waited %.0f s for a free process", waited)
                request.acknowledge()


def forget_cancelled(timer: Any) -> None:
    """Drop the cancelled entries of Celery's timer.

    Each task leaves its cancelled time limit there, for as long as the limit.
    """
    timer._queue[:] = [it for it in timer._queue if not it.entry.canceled]
    heapq.heapify(timer._queue)
