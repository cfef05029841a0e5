"""Sending tasks, and asking after queues. Every call blocks, for a bounded time."""

import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime, timedelta
from typing import Any, NamedTuple

from amqp.exceptions import AMQPError, MessageNacked
from kombu import Queue
from kombu.exceptions import KombuError

from citewalk.core.errors import BusyError, UnavailableError
from citewalk.server.queues.topology import BROKER_TIMEOUT_SECONDS, CANCELLATIONS, make_app

BROKER_ERRORS = (OSError, AMQPError, KombuError)
BROKER_DOWN = "The message broker cannot be reached. Try again shortly."
QUEUE_FULL = "Too many requests are waiting. Try again shortly."
# One more try replaces a pooled connection that the broker has closed.
_RETRY_POLICY = {"max_retries": 1, "interval_start": 0, "interval_step": 0.2, "interval_max": 0.2}


class QueueState(NamedTuple):
    waiting: int
    consumers: int


class Publisher:
    """A connection to the broker that sends tasks and counts what waits."""

    def __init__(self, broker_url: str) -> None:
        self._app = make_app(broker_url)

    def send(
        self,
        task: str,
        queue: Queue,
        arguments: list[Any],
        *,
        task_id: str | None = None,
        reply_to: str | None = None,
        expires: float | None = None,
        headers: Mapping[str, Any] | None = None,
    ) -> None:
        """Send a task in version 2 of Celery's protocol. `expires` is in seconds from now.

        `send_task` would add a dozen unused headers, which each end encodes or decodes in Python.
        """
        task_id = task_id or uuid.uuid4().hex
        headers = {"task": task, "id": task_id, "argsrepr": "(...)", **(headers or {})}
        if expires is not None:
            expires = max(expires, 0)
            headers["expires"] = (datetime.now(UTC) + timedelta(seconds=expires)).isoformat()
        self._publish(
            (arguments, {}, {}),
            exchange="",
            routing_key=queue.name,
            declare=[queue],
            headers=headers,
            correlation_id=task_id,
            reply_to=reply_to,
            expiration=expires,
            delivery_mode="persistent",
        )

    def cancel(self, task_id: str) -> None:
        """Tell the workers that nobody waits for a task any more."""
        self._publish(task_id, exchange=CANCELLATIONS, declare=[CANCELLATIONS])

    def _publish(self, body: object, **options: Any) -> None:
        with _own_errors(), self._app.producer_or_acquire() as producer:
            producer.publish(
                body,
                serializer="json",
                retry=True,
                retry_policy=_RETRY_POLICY,
                timeout=BROKER_TIMEOUT_SECONDS,
                confirm_timeout=BROKER_TIMEOUT_SECONDS,
                **options,
            )

    def states_of(self, *queues: Queue) -> list[QueueState]:
        """The waiting messages and the consumers of each queue.

        Declares the queues too, since RabbitMQ drops what is sent to a missing one.
        """
        with _own_errors(), self._app.connection_for_write() as connection:
            connection.connect()
            bound: list[Any] = [queue(connection.default_channel) for queue in queues]
            for queue in bound:
                queue.declare()
            return [QueueState(*queue.queue_declare(passive=True)[1:]) for queue in bound]

    def close(self) -> None:
        self._app.close()


@contextmanager
def _own_errors() -> Iterator[None]:
    try:
        yield
    except BROKER_ERRORS as error:
        if isinstance(error.__cause__ or error, MessageNacked):
            raise BusyError(QUEUE_FULL) from None
        raise UnavailableError(BROKER_DOWN) from error
