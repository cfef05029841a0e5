"""What a worker's probes and metrics say."""

import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, ClassVar

from celery import bootsteps
from prometheus_client import CollectorRegistry, ProcessCollector
from prometheus_client.multiprocess import MultiProcessCollector

from citewalk.core.errors import CorpusError
from citewalk.server.telemetry.monitor import monitor
from citewalk.server.worker.snapshots import Snapshots

TICK_SECONDS = 0.25
STUCK_SECONDS = 60


class Heartbeat(bootsteps.StartStopStep):
    """A heartbeat in the worker's event loop, which the probes read.

    Ticks while the worker consumes. An idle loop would also sleep through SIGTERM without it.
    """

    requires = ("celery.worker.consumer.tasks:Tasks",)
    last_tick: ClassVar[float | None] = None

    def start(self, parent: Any) -> None:
        def tick() -> None:
            Heartbeat.last_tick = time.monotonic()

        tick()
        self._ticking = parent.timer.call_repeatedly(TICK_SECONDS, tick)

    def stop(self, parent: Any) -> None:
        if Heartbeat.last_tick is not None:
            self._ticking.cancel()
        Heartbeat.last_tick = None

    shutdown = stop


@contextmanager
def monitored(address: str | None, snapshots: Snapshots) -> Iterator[None]:
    def live() -> str | None:
        """Why the worker should be restarted, or None.

        A worker that waits for the broker is alive: a restart would not help it.
        """
        silence = time.monotonic() - (Heartbeat.last_tick or time.monotonic())
        return "The event loop is stuck." if silence > STUCK_SECONDS else None

    def ready() -> str | None:
        if Heartbeat.last_tick is None:
            return "Not connected to the broker."
        try:
            snapshots.describe()
        except CorpusError as error:
            return str(error)
        return live()

    registry = CollectorRegistry()
    ProcessCollector(registry=registry)
    if address:
        MultiProcessCollector(registry, os.environ["PROMETHEUS_MULTIPROC_DIR"])  # type: ignore[no-untyped-call]
    with monitor(address, registry, live=live, ready=ready):
        yield
