"""StatusService, and the same figures as metrics."""

import asyncio
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version

from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from citewalk.core.errors import CitewalkError
from citewalk.methods.base import Family
from citewalk.operations.messages.status import QueueStatus, Status
from citewalk.server.gateway.calls import Context
from citewalk.server.gateway.dispatcher import Dispatcher
from citewalk.server.jobs.database import Database
from citewalk.server.jobs.upkeep import count_unfinished
from citewalk.server.queues.publisher import BROKER_DOWN, QueueState
from citewalk.server.queues.topology import SNAPSHOT_TASK, Lane
from citewalk.server.wire import to_message
from citewalk.v1 import status_pb2 as pb
from citewalk.v1.status_pb2_grpc import StatusServiceServicer

PATIENCE_SECONDS = 5.0
STORE_DOWN = "The job store cannot be used. The gateway's log says why."


class StatusService(StatusServiceServicer):
    """The RPC that reports each queue's workers, waiting tasks and snapshot."""

    def __init__(self, dispatcher: Dispatcher, database: Database) -> None:
        self._dispatcher, self._database = dispatcher, database

    async def GetStatus(
        self, request: pb.GetStatusRequest, context: Context
    ) -> pb.GetStatusResponse:
        states, counts = await asyncio.gather(
            asyncio.wait_for(self._dispatcher.in_thread(self._dispatcher.queues), PATIENCE_SECONDS),
            asyncio.wait_for(asyncio.to_thread(count_unfinished, self._database), PATIENCE_SECONDS),
            return_exceptions=True,
        )
        outcomes = {BROKER_DOWN: states, STORE_DOWN: counts}
        known = {} if isinstance(states, BaseException) else states
        status = Status(
            version=version("citewalk"),
            queues=await asyncio.gather(*(self._queue(*it, known[it]) for it in known)),
            problems=[text for text, it in outcomes.items() if isinstance(it, BaseException)],
        )
        return to_message(status, pb.GetStatusResponse)

    async def _queue(self, family: Family, lane: Lane, state: QueueState) -> QueueStatus:
        # No job has a step for the catalog.
        has_workers = state.consumers or (family, lane) == ("catalog", "bulk")
        snapshot, problem = "", "" if has_workers else "No worker is running."
        if lane == "interactive" and state.consumers:
            try:
                snapshot, problem = await self._dispatcher.call(
                    SNAPSHOT_TASK, family, None, tuple[str, str], PATIENCE_SECONDS
                )
            except CitewalkError as error:
                problem = str(error)
        return QueueStatus(
            family=family,
            lane=lane,
            workers=state.consumers,
            waiting=state.waiting,
            snapshot=snapshot,
            problem=problem,
        )


class StatusMetrics(Collector):
    """The queues' and jobs' figures, as Prometheus metrics.

    Read when Prometheus asks. What cannot be reached has no figures, and its `up` is 0.
    """

    def __init__(self, dispatcher: Dispatcher, database: Database) -> None:
        self._dispatcher, self._database = dispatcher, database

    def describe(self) -> list[GaugeMetricFamily]:
        return []

    def collect(self) -> Iterator[GaugeMetricFamily]:
        def gauge(name: str, summary: str, *labels: str) -> GaugeMetricFamily:
            return GaugeMetricFamily(f"citewalk_{name}", summary, labels=labels)

        waiting = gauge("queue_waiting", "Tasks that no worker has taken.", "family", "lane")
        workers = gauge("queue_workers", "Workers on a queue.", "family", "lane")
        jobs = gauge("jobs", "Jobs that have not ended.", "state")
        with suppress(CitewalkError):
            for queue, state in self._dispatcher.queues().items():
                waiting.add_metric(queue, state.waiting)
                workers.add_metric(queue, state.consumers)
        with suppress(CitewalkError):
            for name, count in count_unfinished(self._database).items():
                jobs.add_metric([name], count)
        up = gauge("up", "Whether the gateway reaches a dependency.", "dependency")
        up.add_metric(["broker"], bool(workers.samples))
        up.add_metric(["job_store"], bool(jobs.samples))
        yield from (waiting, workers, jobs, up)
