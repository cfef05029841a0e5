"""How soon a gateway under a memory cap refuses a request over each limit, and at what cost."""

import resource
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path
from typing import Any

import grpc
from kombu import Connection

import citewalk
from benchmarks.reliability.memory import megabytes, reset_peak
from benchmarks.reliability.oversized import Request, job, of_bytes, oversized, recommend
from benchmarks.speed.timing import header, row
from citewalk.core import limits
from citewalk.methods.base import Family
from citewalk.server.queues.topology import queue_for
from tests.support.processes import wait_until
from tests.support.stack import CALLERS, connect, private_stack, token

AT_ONCE = 16
STALLED: dict[Family, str] = {"walk": "paperrank", "neighbourhood": "cf", "metadata": "logavk"}


class Gateway:
    def __init__(self, process: Any, mebibytes: int) -> None:
        self.address, self.pid = process.address, process.popen.pid
        # It counts all that the process could write to, and so is stricter than a container's.
        resource.prlimit(self.pid, resource.RLIMIT_DATA, (mebibytes << 20, mebibytes << 20))
        self._channel = grpc.insecure_channel(self.address)
        self._callers = cycle(range(2, CALLERS))

    def send(self, request: Request, caller: int | None = None) -> Any:
        """By default the callers take turns, to stay within their rates."""
        bearer = token(next(self._callers) if caller is None else caller)
        call: Any = self._channel.unary_unary(request.path)
        return call.future(request.content, 300, [("authorization", f"Bearer {bearer}")])

    def refuses(self, limit: str, request: Request, words: str, caller: int | None = None) -> None:
        self.refuses_all(limit, [request], words, caller)

    def refuses_all(
        self, limit: str, requests: Sequence[Request], words: str, caller: int | None = None
    ) -> None:
        start = time.perf_counter()
        calls = [self.send(request, caller) for request in requests]
        for call in calls:
            if call.code().name not in ("INVALID_ARGUMENT", "RESOURCE_EXHAUSTED"):
                sys.exit(f"Over the limit on {limit}: {call.code().name}, {call.details()}")
        milliseconds = 1000 * (time.perf_counter() - start)
        if not any(words in call.details() for call in calls):
            sys.exit(f"Over the limit on {limit}: {calls[0].details()}")
        statuses = ", ".join(sorted({call.code().name for call in calls}))
        row(limit, statuses, milliseconds, megabytes(self.pid, "VmHWM"))
        reset_peak(self.pid)

    @contextmanager
    def holding(self, requests: Sequence[Request]) -> Iterator[list[Any]]:
        calls = [self.send(request) for request in requests]
        yield calls
        for call in calls:
            call.cancel()


def run(folder: Path, broker: str, mebibytes: int) -> None:
    with private_stack(folder, broker) as stack:
        gateway = Gateway(stack.services.gateway(), mebibytes)
        header("over the limit on", "status", "ms to refuse", "peak resident MiB")
        row("(idle)", "", "", megabytes(gateway.pid))
        for limit, request, words in oversized():
            gateway.refuses(limit, request, words)
            if 1 << 20 < len(request.content) < 2 * limits.MESSAGE_BYTES:
                gateway.refuses_all(f"{limit}, {AT_ONCE} at once", [request] * AT_ONCE, words)
        _quotas(gateway)
        _queues(gateway, stack.broker)
        stack.services.worker()
        with connect(gateway.address, 2) as client:
            if client.recommend("p1") != citewalk.open(stack.corpus).recommend("p1"):
                sys.exit("The gateway no longer answers rightly.")


def _quotas(gateway: Gateway) -> None:
    small = job(evaluation={"methods": ["cf"], "sample": 1})
    for _ in range(limits.UNFINISHED_JOBS):
        gateway.send(small, caller=0).result()
    gateway.refuses("unfinished jobs", small, "unfinished jobs", caller=0)
    # A call's share of the rate is back in 20 ms, so a few get as far as their bad k.
    calls = [recommend(k=-1)] * 100
    wait_until(lambda: "a second" in [gateway.send(it, 1) for it in calls][-1].details(), 30)
    gateway.refuses_all("rate, 100 at once", calls, "calls a second", caller=1)


def _queues(gateway: Gateway, broker: Any) -> None:
    """Behind consumers that take one task each, and never answer."""

    def wait_for(count: int, family: Family) -> None:
        wait_until(lambda: _waiting(broker, family) >= count - 1)

    walk, cf = (recommend(methods=[STALLED[it]]) for it in ("walk", "neighbourhood"))
    with Connection(broker.url) as connection:
        for family in STALLED:
            queue, channel = queue_for(family, "interactive"), connection.channel()
            connection.Consumer([queue], channel, prefetch_count=1, on_message=id).consume()

        heavy = of_bytes(limits.TASK_BYTES * 9 // 10, methods=[STALLED["metadata"]])
        with gateway.holding([heavy] * AT_ONCE) as calls:
            wait_until(lambda: any(call.done() for call in calls))
            wait_until(
                lambda: _waiting(broker, "metadata") + 1 == sum(not it.done() for it in calls)
            )
            gateway.refuses("open requests' memory", heavy, "Too many large requests")

        with gateway.holding([walk] * limits.WAITING_TASKS):
            wait_for(limits.WAITING_TASKS, "walk")
            gateway.refuses("a family's waiting requests", walk, "Too many requests")
            with gateway.holding([cf] * (limits.OPEN_CALLS - limits.WAITING_TASKS)):
                wait_for(limits.OPEN_CALLS - limits.WAITING_TASKS, "neighbourhood")
                gateway.refuses("open calls", cf, "Concurrent RPC limit")
        # Their tasks stay in RabbitMQ, which takes a few more than its limit.
        with gateway.holding([walk] * 50) as calls:
            wait_until(lambda: any(call.done() for call in calls))
            gateway.refuses("a queue in RabbitMQ", walk, "Too many requests")
    broker.delete_queues()


def _waiting(broker: Any, family: Family) -> int:
    return int(broker.queue_state(family, "interactive").message_count)
