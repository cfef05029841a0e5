"""Asks a family's workers for an answer, and waits for it without blocking the event loop."""

import asyncio
import threading
import time
import uuid
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from itertools import product
from typing import Any, TypeVar

from citewalk.core import limits
from citewalk.core.errors import BusyError, DeadlineExceededError, UnavailableError
from citewalk.methods.base import FAMILIES, Family
from citewalk.server.gateway.replies import ReplyListener
from citewalk.server.queues.cancellations import cancellations
from citewalk.server.queues.envelope import to_json, unseal
from citewalk.server.queues.publisher import BROKER_DOWN, QUEUE_FULL, Publisher, QueueState
from citewalk.server.queues.topology import EMBEDDED_BROKER, LANES, Lane, queue_for
from citewalk.server.telemetry import logs, traces

T = TypeVar("T")

PATIENCE_SECONDS = 1.0
"""How long a reply may take before the gateway asks whether the family has a worker at all."""


class Dispatcher:
    """Sends tasks to the workers' queues, and matches their replies to the waiting calls."""

    def __init__(self, broker_url: str, on_connection: Callable[[bool], None]) -> None:
        self._loop = asyncio.get_running_loop()
        self._embedded = broker_url == EMBEDDED_BROKER
        self._on_connection = on_connection
        self._publisher = Publisher(broker_url)
        self._threads = ThreadPoolExecutor(8, "publisher")
        self._pending: dict[str, asyncio.Future[dict[str, Any] | None]] = {}
        self._looks: dict[Family, asyncio.Future[bool]] = {}
        self._has_workers: dict[Family, bool] = {}
        self._waiting: Counter[Family] = Counter()
        self._waiting_bytes = 0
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

    def in_thread(self, work: Callable[[], T]) -> asyncio.Future[T]:
        """Run a blocking call to the broker off the event loop.

        On threads of the broker's own, so that a stalled job store cannot use them up.
        """
        return self._loop.run_in_executor(self._threads, work)

    def queues(self) -> dict[tuple[Family, Lane], QueueState]:
        """The waiting tasks and the workers of every queue. It blocks."""
        names = list(product(FAMILIES, LANES))
        states = self._publisher.states_of(*(queue_for(*name) for name in names))
        if self._embedded:
            # Its workers empty their queues at once, and then wait for a thread.
            states = [
                QueueState(self._waiting[family] * (lane == "interactive"), 1)
                for family, lane in names
            ]
        return dict(zip(names, states, strict=True))

    def without_bulk_workers(self, families: Collection[Family]) -> set[Family]:
        """Those of the families whose bulk queue nobody consumes. It blocks."""
        if self._embedded or not families:
            return set()
        states = self._publisher.states_of(*(queue_for(it, "bulk") for it in families))
        return {it for it, state in zip(families, states, strict=True) if not state.consumers}

    async def call(
        self, task: str, family: Family, request: object, answer: type[T], seconds: float
    ) -> T:
        if self._reply_queue is None:
            raise UnavailableError(BROKER_DOWN)
        task_id, reply_queue, body = uuid.uuid4().hex, self._reply_queue, to_json(request)
        arguments, queue = [body, time.time() + seconds], queue_for(family, "interactive")
        headers = {"caller": {"request_id": logs.label("request_id"), **traces.headers()}}
        options: dict[str, Any] = {"task_id": task_id, "reply_to": reply_queue, "expires": seconds}
        sent = threading.Event()

        def send() -> None:
            sent.set()
            self._publisher.send(task, queue, arguments, headers=headers, **options)

        with self._place_in_line(task_id, family, len(body)) as pending:
            try:
                async with asyncio.timeout(seconds):
                    if not self._has_workers.get(family, True):
                        # Tasks that nobody waits for would fill the queue of a family that is down.
                        await self._check_for_workers(family, pending)
                    await self.in_thread(send)
                    while not (await asyncio.wait([pending], timeout=PATIENCE_SECONDS))[0]:
                        await self._check_for_workers(family, pending)
            except asyncio.CancelledError:
                if sent.is_set():
                    self._cancel(task_id)
                raise
            except TimeoutError:
                raise DeadlineExceededError(
                    f"The {family} family did not answer within {seconds:.3g} s. Allow more time."
                ) from None
        if (reply := pending.result()) is None:
            raise UnavailableError(BROKER_DOWN)
        return unseal(reply, answer)

    def _cancel(self, task_id: str) -> None:
        """If the workers cannot be told, as when the gateway has stopped, the deadline ends it."""
        if self._embedded:
            cancellations().add(task_id)
        else:
            with suppress(RuntimeError):
                self._threads.submit(self._publisher.cancel, task_id)

    @contextmanager
    def _place_in_line(
        self, task_id: str, family: Family, size: int
    ) -> Iterator[asyncio.Future[dict[str, Any] | None]]:
        """RabbitMQ's own limit does not cover the tasks that wait here to be sent."""
        too_heavy = self._waiting_bytes + size > limits.WAITING_BYTES
        if too_heavy or self._waiting[family] >= limits.WAITING_TASKS:
            raise BusyError(QUEUE_FULL)
        self._pending[task_id] = self._loop.create_future()
        self._waiting[family] += 1
        self._waiting_bytes += size
        try:
            yield self._pending[task_id]
        finally:
            del self._pending[task_id]
            self._waiting[family] -= 1
            self._waiting_bytes -= size

    async def _check_for_workers(self, family: Family, pending: asyncio.Future[Any]) -> None:
        """All the calls that wait for a family share one look at its queue."""
        if self._embedded:
            return
        if family not in self._looks:
            self._looks[family] = self.in_thread(lambda: self._look(family))
            self._looks[family].add_done_callback(lambda _: self._looks.pop(family))
        look = self._looks[family]
        # A look that has stalled must not hold up a reply that has come.
        await asyncio.wait([look, pending], return_when=asyncio.FIRST_COMPLETED)
        self._has_workers[family] = not look.done() or look.result()
        if not self._has_workers[family] and not pending.done():
            raise UnavailableError(
                f"No worker of the {family} family is running. "
                f"Start one with `citewalk worker --family {family}`."
            )

    def _look(self, family: Family) -> bool:
        try:
            return self._publisher.states_of(queue_for(family, "interactive"))[0].consumers > 0
        except UnavailableError:
            # The listener reports a lost broker, and fails the waiting calls.
            return True

    def _deliver(self, reply: dict[str, Any]) -> None:
        pending = self._pending.get(reply["task_id"])
        # RETRY is from a worker that has lost the broker, which then delivers the task again.
        if pending and not pending.done() and reply["status"] != "RETRY":
            pending.set_result(reply)

    def _use_reply_queue(self, name: str | None) -> None:
        """Replies that were bound for the last queue are gone with it."""
        self._reply_queue = name
        for pending in self._pending.values():
            if not pending.done():
                pending.set_result(None)
        self._on_connection(name is not None)
        self.first_attempt_made.set()
