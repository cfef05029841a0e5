"""Sending tasks, and asking after queues. Every call blocks, for a bounded time."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from amqp.exceptions import AMQPError, MessageNacked
from kombu import Queue
from kombu.exceptions import KombuError

from citewalk.core.errors import BusyError, UnavailableError
from citewalk.server.queues.topology import BROKER_TIMEOUT_SECONDS, CANCELLATIONS, make_app

BROKER_ERRORS = (OSError, AMQPError, KombuError)
BROKER_DOWN = "The message broker cannot be reached. Try again shortly."
QUEUE_FULL = "Too many requests are waiting. Try again shortly."


class QueueState(NamedTuple):
    waiting: int
    consumers: int


class Publisher:
    """A connection to the broker that sends tasks and counts what waits."""

    def __init__(self, broker_url: str) -> None:
        self._app = make_app(broker_url)

    def send(self, task: str, queue: Queue, arguments: list[Any], **options: Any) -> None:
        with _own_errors():
            self._app.send_task(
                task,
                arguments,
                queue=queue.name,
                argsrepr="(...)",
                timeout=BROKER_TIMEOUT_SECONDS,
                confirm_timeout=BROKER_TIMEOUT_SECONDS,
                **options,
            )

    def cancel(self, task_id: str) -> None:
        """Tell the workers that nobody waits for a task any more."""
        with _own_errors(), self._app.producer_or_acquire() as producer:
            producer.publish(
                task_id,
                exchange=CANCELLATIONS,
                declare=[CANCELLATIONS],
                serializer="json",
                retry=True,
                retry_policy=self._app.conf.task_publish_retry_policy,
                timeout=BROKER_TIMEOUT_SECONDS,
                confirm_timeout=BROKER_TIMEOUT_SECONDS,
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
        if isinstance(error.__cause__, MessageNacked):
            raise BusyError(QUEUE_FULL) from None
        raise UnavailableError(BROKER_DOWN) from error
