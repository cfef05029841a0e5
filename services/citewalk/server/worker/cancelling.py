"""Hears from the gateways which tasks to stop."""

import uuid
from typing import Any

from celery import bootsteps
from kombu import Consumer, Queue

from citewalk.server.queues.cancellations import cancellations
from citewalk.server.queues.topology import CANCELLATIONS


class CancellationListener(bootsteps.ConsumerStep):
    """Consumes a private queue, which gets every gateway's cancellations."""

    def get_consumers(self, channel: Any) -> list[Consumer]:
        name = f"{CANCELLATIONS.name}.{uuid.uuid4().hex}"
        queue = Queue(name, CANCELLATIONS, durable=False, exclusive=True, auto_delete=True)
        callbacks = [lambda task_id, _: cancellations().add(str(task_id))]
        return [Consumer(channel, [queue], no_ack=True, accept=["json"], callbacks=callbacks)]
