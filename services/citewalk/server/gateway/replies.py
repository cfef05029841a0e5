"""One thread that reads the gateway's own reply queue.

Celery's rpc backend keeps a queue and a connection for each calling thread, which does not suit
asyncio. Workers still use it: they answer to whichever queue a task names.
"""

import logging
import threading
import uuid
from collections.abc import Callable
from contextlib import suppress
from typing import Any

from kombu import Connection, Exchange, Queue

from citewalk.server.queues.topology import make_app

HEARTBEAT_SECONDS = 10
RECONNECT_SECONDS = 0.5

log = logging.getLogger(__name__)


class ReplyListener(threading.Thread):
    """A thread that receives the workers' replies on a private queue.

    Calls `on_queue` with the queue's name when it connects, and with None when it is cut off.
    """

    def __init__(
        self,
        broker_url: str,
        on_reply: Callable[[dict[str, Any]], object],
        on_queue: Callable[[str | None], object],
    ) -> None:
        super().__init__(name="replies", daemon=True)
        self._app = make_app(broker_url)
        self._on_reply, self._on_queue = on_reply, on_queue
        self._stopping = threading.Event()
        self._outage_logged = False

    def stop(self) -> None:
        self._stopping.set()
        self.join(timeout=2)

    def run(self) -> None:
        while not self._stopping.is_set():
            connection = self._app.connection_for_read(heartbeat=HEARTBEAT_SECONDS)
            try:
                self._listen(connection)
                connection.release()
            except Exception as error:  # noqa: BLE001
                # Whatever it was, no call would be answered again if this thread ended.
                if not self._outage_logged:
                    log.warning("No connection to the broker (%s). Trying again.", error)
                    self._outage_logged = True
                self._on_queue(None)
                connection.collect()
                self._stopping.wait(RECONNECT_SECONDS)

    def _listen(self, connection: Connection) -> None:
        # A new name each time: the broker may still hold the last for the lost connection.
        name = f"citewalk.replies.{uuid.uuid4().hex}"
        queue = Queue(name, Exchange(""), name, durable=False, exclusive=True, auto_delete=True)
        connection.connect()
        with connection.Consumer(
            [queue], no_ack=True, accept=["json"], callbacks=[lambda body, _: self._on_reply(body)]
        ):
            self._outage_logged = False
            self._on_queue(name)
            while not self._stopping.is_set():
                with suppress(TimeoutError):
                    connection.drain_events(timeout=0.25)
                connection.heartbeat_check()
