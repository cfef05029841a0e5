"""Runs a Celery worker: as a process on RabbitMQ, or on threads beside an embedded gateway."""

import logging
import os
import socket
import ssl
import threading
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

from amqp.exceptions import AccessRefused, NotAllowed
from celery import Celery, signals
from celery.apps import worker as celery_worker
from celery.worker.consumer import Consumer

from citewalk.core import limits
from citewalk.core.errors import CorpusError, InvalidInputError
from citewalk.corpus.store import Corpus
from citewalk.corpus.vectors import meaning_notice
from citewalk.methods.base import FAMILIES, Family
from citewalk.server.queues.publisher import BROKER_ERRORS
from citewalk.server.queues.topology import EMBEDDED_BROKER, Lane, make_app, queue_for
from citewalk.server.telemetry import logs, traces
from citewalk.server.worker.cancelling import CancellationListener
from citewalk.server.worker.health import Heartbeat, monitored
from citewalk.server.worker.snapshots import Snapshots
from citewalk.server.worker.tasks import add_bulk_task, add_interactive_tasks
from citewalk.server.worker.thread_pool import ThreadPool
from citewalk.server.worker.upkeep import BulkUpkeep, Upkeep

INTERACTIVE_THREADS = 16
"""More than the cores, so that a few slow walks do not hold up every family."""


class _Consumer(Consumer):
    """Without delayed delivery, which declares 28 more queues for countdowns that no task uses."""

    class Blueprint(Consumer.Blueprint):  # type: ignore[valid-type, misc]
        default_steps = [  # noqa: RUF012
            step for step in Consumer.Blueprint.default_steps if "DelayedDelivery" not in step
        ]


def run_worker(
    corpus: Corpus,
    broker_url: str,
    database_url: str,
    families: Sequence[Family],
    lane: Lane,
    concurrency: int | None,
    monitor: str | None,
) -> int:
    """Serve until SIGTERM, and give the exit status."""
    _check_credentials(broker_url)
    snapshots = _open(corpus)
    if "fusion" in families:
        _load_embedding_model(snapshots)
    with monitored(monitor, snapshots):
        app = _worker_app(corpus, snapshots, broker_url, database_url, [lane])
        return _consume(app, families, lane, concurrency)


def _consume(app: Celery, families: Sequence[Family], lane: Lane, concurrency: int | None) -> int:
    app.conf.update(
        # A task is redelivered if its worker dies, and a busy worker leaves tasks to idle ones.
        task_acks_late=True,
        task_reject_on_worker_lost=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=True,
        task_time_limit=limits.LONGEST_DEADLINE_SECONDS + 10,
        broker_heartbeat=10,
        worker_lost_wait=0.5,
    )
    steps = (BulkUpkeep,) if lane == "bulk" else (Upkeep, CancellationListener)
    app.steps["consumer"].update((Heartbeat, *steps))
    # It writes past the logging, which breaks a log of JSON lines.
    celery_worker.safe_say = lambda *_: None  # type: ignore[attr-defined]
    ready = f"Worker ready for {lane} tasks: {', '.join(families)}"
    signals.worker_ready.connect(lambda **_: logs.announce(ready), weak=False)
    signals.worker_process_shutdown.connect(lambda **_: traces.flush(), weak=False)
    # Any receiver stops Celery from replacing the program's own logging.
    signals.setup_logging.connect(lambda **_: None, weak=False)
    options = _options(families, lane, concurrency)
    worker = app.Worker(pool="prefork", quiet=True, redirect_stdouts=False, **options)
    worker.start()
    return worker.exitcode or 0


@contextmanager
def embedded_workers(corpus: Corpus, database_url: str) -> Iterator[None]:
    """A worker for each lane, on threads of this process."""
    # Bulk work leaves a core for the gateway and for people who are waiting.
    threads: dict[Lane, int] = {
        "interactive": INTERACTIVE_THREADS,
        "bulk": max(1, (os.cpu_count() or 1) - 1),
    }
    # Celery's threads look tasks up in one app for the whole process.
    app = _worker_app(corpus, _open(corpus), EMBEDDED_BROKER, database_url, threads)
    # With a prefetch limit, Celery's blocking loop waits two seconds for each acknowledgement.
    app.conf.worker_prefetch_multiplier = 0
    workers = [_start_on_threads(app, lane, count) for lane, count in threads.items()]
    try:
        yield
    finally:
        for worker in workers:
            worker.pool.stop()


def _start_on_threads(app: Celery, lane: Lane, threads: int) -> Any:
    """Returns once it consumes, after which the app's choice of queues is free for the next."""
    ready = threading.Event()
    worker = app.WorkController(
        pool=ThreadPool, ready_callback=lambda _: ready.set(), **_options(FAMILIES, lane, threads)
    )
    threading.Thread(target=worker.start, name=f"{lane} worker", daemon=True).start()
    ready.wait()
    return worker


def _check_credentials(broker_url: str) -> None:
    """A broker that is down is waited for. A refusal, by either end, is not."""
    with suppress(*BROKER_ERRORS), make_app(broker_url).connection_for_read() as connection:
        try:
            connection.connect()
        except ssl.SSLCertVerificationError as error:
            raise InvalidInputError(
                f"RabbitMQ's certificate was refused: {error.verify_message.rstrip('.')}. It must "
                "name the host in CITEWALK_BROKER_URL. Put a private authority in SSL_CERT_FILE."
            ) from None
        except (AccessRefused, NotAllowed):
            raise InvalidInputError(
                "RabbitMQ refused the user, password or virtual host in CITEWALK_BROKER_URL."
            ) from None


def _open(corpus: Corpus) -> Snapshots:
    corpus.open()  # A corpus that cannot be opened should stop the worker now.
    snapshots = Snapshots(corpus)
    with suppress(CorpusError):
        snapshots.describe()  # Once, for all its processes.
    return snapshots


def _load_embedding_model(snapshots: Snapshots) -> None:
    """If the corpus has vectors. It is before the worker forks, so its processes share one copy."""
    with suppress(CorpusError):
        if notice := snapshots.read(meaning_notice):
            logging.getLogger(__name__).warning("%s", notice)


def _worker_app(
    corpus: Corpus,
    snapshots: Snapshots,
    broker_url: str,
    database_url: str,
    lanes: Collection[Lane],
) -> Celery:
    app = make_app(broker_url, backend="rpc://")
    add_interactive_tasks(app, snapshots)
    if "bulk" in lanes:
        add_bulk_task(app, corpus, database_url, broker_url)
    app.set_current()
    app.set_default()
    return app


def _options(families: Sequence[Family], lane: Lane, concurrency: int | None) -> dict[str, Any]:
    return {
        "queues": [queue_for(family, lane).name for family in families],
        "concurrency": concurrency,
        "hostname": f"{lane}-{os.getpid()}@{socket.gethostname()}",
        "consumer_cls": _Consumer,
        "without_gossip": True,
        "without_mingle": True,
        "without_heartbeat": True,
    }
