"""Starts the gRPC server with health and reflection, and stops it gracefully."""

import asyncio
import logging
import signal
from collections.abc import Callable
from contextlib import AbstractAsyncContextManager, closing
from typing import NamedTuple

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection
from prometheus_client import REGISTRY

from citewalk.core import limits
from citewalk.core.address import cannot_listen, is_loopback, split_address
from citewalk.server.gateway import maintenance
from citewalk.server.gateway.calls import CallInterceptor
from citewalk.server.gateway.dispatcher import Dispatcher
from citewalk.server.gateway.intake import Intake
from citewalk.server.gateway.jobs import JobService
from citewalk.server.gateway.missing_workers import MissingWorkers
from citewalk.server.gateway.options import GatewayOptions
from citewalk.server.gateway.recommender import recommender_service
from citewalk.server.gateway.status import StatusMetrics, StatusService
from citewalk.server.jobs.database import Database
from citewalk.server.jobs.relay import Relay
from citewalk.server.queues.publisher import BROKER_DOWN
from citewalk.server.queues.topology import EMBEDDED_BROKER
from citewalk.server.telemetry.logs import announce
from citewalk.server.telemetry.monitor import monitor
from citewalk.v1 import (
    jobs_pb2,
    jobs_pb2_grpc,
    recommender_pb2,
    recommender_pb2_grpc,
    status_pb2,
    status_pb2_grpc,
)

GRACE_SECONDS = 25
"""How long calls in flight may take to finish. Kubernetes kills a pod after 30."""
STUCK_SECONDS = 10

_SERVICES = [
    service.full_name
    for module in (recommender_pb2, jobs_pb2, status_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
]
_OPTIONS = [
    # Otherwise a second gateway binds the same port without a word.
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES),
    # Otherwise each call may send megabytes before its turn to be read.
    ("grpc.http2.bdp_probe", 0),
    # A Kubernetes Service balances connections, so a new gateway would get no old client.
    ("grpc.max_connection_age_ms", 600_000),
    # Clients ping, to notice a stalled connection while they watch a job.
    ("grpc.http2.min_ping_interval_without_data_ms", 5_000),
    ("grpc.keepalive_time_ms", 60_000),
]

log = logging.getLogger(__name__)


class Gateway(NamedTuple):
    """What another way in shares with gRPC."""

    options: GatewayOptions
    dispatcher: Dispatcher
    jobs: JobService
    intake: Intake


ExtraServer = Callable[[Gateway], AbstractAsyncContextManager[object]]


def run_gateway(
    options: GatewayOptions, broker_url: str, database_url: str, extra_server: ExtraServer
) -> None:
    """Serve until SIGTERM or SIGINT."""
    with closing(Database(database_url)) as database, closing(Relay(database, broker_url)) as relay:
        database.migrate_when_reachable()
        if broker_url == EMBEDDED_BROKER:
            relay.reclaim_all()
        asyncio.run(_serve(options, broker_url, database, relay, extra_server))


async def _serve(
    options: GatewayOptions,
    broker_url: str,
    database: Database,
    relay: Relay,
    extra_server: ExtraServer,
) -> None:
    stopping, created, intake = asyncio.Event(), asyncio.Event(), Intake()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)

    server = grpc.aio.server(
        options=_OPTIONS,
        interceptors=[CallInterceptor(options.access, intake)],
        maximum_concurrent_rpcs=limits.OPEN_CALLS,
    )
    address = _bind(server, options)
    state = _Health(stopping)
    dispatcher = Dispatcher(broker_url, state.update)
    health_pb2_grpc.add_HealthServicer_to_server(state.servicer, server)
    recommender_pb2_grpc.add_RecommenderServiceServicer_to_server(
        recommender_service(dispatcher), server
    )
    missing = MissingWorkers(database, dispatcher)
    jobs = JobService(database, missing, created, stopping)
    jobs_pb2_grpc.add_JobServiceServicer_to_server(jobs, server)
    status_pb2_grpc.add_StatusServiceServicer_to_server(StatusService(dispatcher, database), server)
    reflection.enable_server_reflection(
        [*_SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    REGISTRY.register(StatusMetrics(dispatcher, database))
    running = [
        asyncio.create_task(maintenance.keep_relaying(relay, created)),
        asyncio.create_task(maintenance.keep_checking_workers(missing)),
        asyncio.create_task(maintenance.keep_cleaning(database, options.keep_jobs_days)),
    ]
    try:
        await dispatcher.first_attempt_made.wait()
        await server.start()
        with monitor(options.monitor, REGISTRY, live=state.live, ready=state.ready):
            async with extra_server(Gateway(options, dispatcher, jobs, intake)):
                announce(f"Listening on {address}")
                await stopping.wait()
                await state.servicer.enter_graceful_shutdown()
                # Both ways in drain at once.
                draining = asyncio.create_task(server.stop(GRACE_SECONDS))
            await draining
    finally:
        for task in running:
            task.cancel()
        await server.stop(None)
        await dispatcher.close()


def _bind(server: grpc.aio.Server, options: GatewayOptions) -> str:
    host, port = split_address(options.listen)
    try:
        if options.certificate:
            credentials = options.certificate.for_grpc()
            return f"tls://{host}:{server.add_secure_port(f'{host}:{port}', credentials)}"
        if not is_loopback(host):
            log.warning("There is no TLS, so the network can read requests and their tokens.")
        return f"{host}:{server.add_insecure_port(f'{host}:{port}')}"
    except RuntimeError:
        raise cannot_listen(host, port, "--listen") from None


class _Health:
    """The health service and the probes. Requests need the broker, but not the job store."""

    def __init__(self, stopping: asyncio.Event) -> None:
        self.servicer = health.aio.HealthServicer()
        self._loop, self._stopping, self._connected = asyncio.get_running_loop(), stopping, False
        self._updates: set[asyncio.Task[None]] = set()

    def update(self, connected: bool) -> None:
        self._connected, states = connected, health_pb2.HealthCheckResponse
        for service in ("", *_SERVICES):
            state = states.SERVING if connected else states.NOT_SERVING
            update = asyncio.create_task(self.servicer.set(service, state))
            self._updates.add(update)
            update.add_done_callback(self._updates.discard)

    def live(self) -> str | None:
        try:
            asyncio.run_coroutine_threadsafe(asyncio.sleep(0), self._loop).result(STUCK_SECONDS)
        except TimeoutError:
            return "The event loop is stuck."
        return None

    def ready(self) -> str | None:
        if self._stopping.is_set():
            return "The gateway is stopping."
        return None if self._connected else BROKER_DOWN
