"""Starts the gRPC server with health and reflection, and stops it gracefully."""

import asyncio
import signal
from collections.abc import Callable
from contextlib import closing

import grpc
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from citewalk import limits
from citewalk.address import split_address
from citewalk.errors import InvalidInputError
from citewalk.gateway.dispatcher import Dispatcher
from citewalk.gateway.jobs import JobService
from citewalk.gateway.recommender import RecommenderService
from citewalk.jobs.database import Database
from citewalk.jobs.relay import Relay
from citewalk.jobs.store import JobStore
from citewalk.messaging.topology import EMBEDDED_BROKER
from citewalk.v1 import jobs_pb2, jobs_pb2_grpc, recommender_pb2, recommender_pb2_grpc

GRACE_SECONDS = 25
"""How long calls in flight may take to finish. Kubernetes kills a pod after 30."""

_SERVICES = [
    service.full_name
    for module in (recommender_pb2, jobs_pb2)
    for service in module.DESCRIPTOR.services_by_name.values()
]
_OPTIONS = [
    # Otherwise a second gateway binds the same port without a word.
    ("grpc.so_reuseport", 0),
    ("grpc.max_receive_message_length", limits.MESSAGE_BYTES),
]


def run_gateway(
    listen: str, broker_url: str, database_url: str, on_ready: Callable[[str], None]
) -> None:
    """Serve until SIGTERM or SIGINT. `on_ready` is given the address that was bound."""
    with closing(Database(database_url)) as database, closing(Relay(database, broker_url)) as relay:
        database.migrate()
        asyncio.run(_serve(listen, broker_url, JobStore(database), relay, on_ready))


async def _serve(
    listen: str, broker_url: str, store: JobStore, relay: Relay, on_ready: Callable[[str], None]
) -> None:
    stopping = asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(number, stopping.set)

    server = grpc.aio.server(options=_OPTIONS)
    address = _bind(server, listen)
    readiness = _Readiness()
    dispatcher = Dispatcher(broker_url, readiness.update)
    health_pb2_grpc.add_HealthServicer_to_server(readiness.servicer, server)
    recommender_pb2_grpc.add_RecommenderServiceServicer_to_server(
        RecommenderService(dispatcher), server
    )
    jobs = JobService(store, relay, stopping)
    jobs_pb2_grpc.add_JobServiceServicer_to_server(jobs, server)
    reflection.enable_server_reflection(
        [*_SERVICES, health.SERVICE_NAME, reflection.SERVICE_NAME], server
    )
    if broker_url == EMBEDDED_BROKER:
        relay.reclaim_all()
    relaying = asyncio.create_task(jobs.keep_relaying())
    try:
        await dispatcher.first_attempt_made.wait()
        await server.start()
        on_ready(address)
        await stopping.wait()
        await readiness.servicer.enter_graceful_shutdown()
        await server.stop(GRACE_SECONDS)
    finally:
        relaying.cancel()
        await dispatcher.close()


def _bind(server: grpc.aio.Server, listen: str) -> str:
    host, port = split_address(listen)
    try:
        return f"{host}:{server.add_insecure_port(f'{host}:{port}')}"
    except RuntimeError:
        raise InvalidInputError(
            f"Cannot listen on {host}:{port}: it is in use, or not this machine's. "
            "Choose another with --listen."
        ) from None


class _Readiness:
    """The health service, which says SERVING only while the broker is connected."""

    def __init__(self) -> None:
        self.servicer = health.aio.HealthServicer()
        self._updates: set[asyncio.Task[None]] = set()

    def update(self, connected: bool) -> None:
        states = health_pb2.HealthCheckResponse
        for service in ("", *_SERVICES):
            state = states.SERVING if connected else states.NOT_SERVING
            update = asyncio.create_task(self.servicer.set(service, state))
            self._updates.add(update)
            update.add_done_callback(self._updates.discard)
