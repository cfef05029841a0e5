"""Asks a family's workers for an answer, and waits for it without blocking the event loop."""

import asyncio
import time
import uuid
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from citewalk.errors import DeadlineExceededError, UnavailableError
from citewalk.gateway.replies import ReplyListener
from citewalk.messaging.envelope import to_json, unseal
from citewalk.messaging.publisher import BROKER_DOWN, Publisher
from citewalk.messaging.topology import EMBEDDED_BROKER, queue_for
from citewalk.methods.base import Family

T = TypeVar("T")

PATIENCE_SECONDS = 1.0
"""How long a reply may take before the gateway asks whether the family has a worker at all."""


class Dispatcher:
    def __init__(self, broker_url: str, on_connection: Callable[[bool], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._embedded = broker_url == EMBEDDED_BROKER
        self._on_connection = on_connection
        self._publisher = Publisher(broker_url)
        self._threads = ThreadPoolExecutor(8, "publisher")
        self._pending: dict[str, asyncio.Future[dict[str, Any] | None]] = {}
        self._looks: dict[Family, asyncio.Future[bool]] = {}
        self._staffed: dict[Family, bool] = {}
        self._reply_queue: str | None = None
        self.first_attempt_made = asyncio.Event()
        self._listener = ReplyListener(
            broker_url,
            on_reply=lambda reply: self._loop.call_soon_threadsafe(self._deliver, reply),
            on_queue=lambda name: self._loop.call_soon_threadsafe(self._use_reply_queue, name),
        )
        self._listener.start()

    async def close(self) -> None:
        await asyncio.to_thread(self._listener.stop)
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._publisher.close()

    async def call(
        self, task: str, family: Family, request: object, answer: type[T], seconds: float
    ) -> T:
        if self._reply_queue is None:
            raise UnavailableError(BROKER_DOWN)
        task_id, reply_queue = uuid.uuid4().hex, self._reply_queue
        arguments = [to_json(request), time.time() + seconds]
        queue = queue_for(family, "interactive")
        pending = self._pending[task_id] = self._loop.create_future()
        try:
            async with asyncio.timeout(seconds):
                if not self._staffed.get(family, True):
                    # Tasks that nobody waits for would fill the queue of a family that is down.
                    await self._check_staffing(family, pending)
                await self._loop.run_in_executor(
                    self._threads,
                    lambda: self._publisher.send(
                        task,
                        queue,
                        arguments,
                        task_id=task_id,
                        reply_to=reply_queue,
                        expires=seconds,
                    ),
                )
                while not (await asyncio.wait([pending], timeout=PATIENCE_SECONDS))[0]:
                    await self._check_staffing(family, pending)
        except TimeoutError:
            raise DeadlineExceededError(
                f"The {family} family did not answer within {seconds:.3g} s. Allow more time."
            ) from None
        finally:
            del self._pending[task_id]
        if (reply := pending.result()) is None:
            raise UnavailableError(BROKER_DOWN)
        return unseal(reply, answer)

    async def _check_staffing(self, family: Family, pending: asyncio.Future[Any]) -> None:
        """All the calls that wait for a family share one look at its queue."""
        if self._embedded:
            return
        if family not in self._looks:
            self._looks[family] = self._loop.run_in_executor(self._threads, self._look, family)
            self._looks[family].add_done_callback(lambda _: self._looks.pop(family))
        self._staffed[family] = await asyncio.shield(self._looks[family])
        if not self._staffed[family] and not pending.done():
            raise UnavailableError(
                f"No worker of the {family} family is running. "
                f"Start one with `citewalk worker --family {family}`."
            )

    def _look(self, family: Family) -> bool:
        try:
            return self._publisher.state_of(queue_for(family, "interactive")).consumers > 0
        except UnavailableError:
            # The listener reports a lost broker, and fails the waiting calls.
            return True

    def _deliver(self, reply: dict[str, Any]) -> None:
        pending = self._pending.get(reply["task_id"])
        if pending and not pending.done():
            pending.set_result(reply)

    def _use_reply_queue(self, name: str | None) -> None:
        """Replies that were bound for the last queue are gone with it."""
        self._reply_queue = name
        for pending in self._pending.values():
            if not pending.done():
                pending.set_result(None)
        self._on_connection(name is not None)
        self.first_attempt_made.set()
