"""Through a gateway, a private RabbitMQ and workers. These times are by the clock.

`python -m benchmarks.speed.services CORPUS` measures only the round trips and calls a second.
"""

import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import cycle, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import typer
from celery import Celery

import citewalk
from benchmarks.speed.timing import Query, Timed, draw_queries, header, private_megabytes, row
from citewalk.corpus.store import Corpus
from citewalk.fronts.client import Client
from tests.support.processes import Services
from tests.support.rabbitmq import RabbitMQ

NO_OP_WORKER = ["-A", "benchmarks.speed.no_op", "worker", "-c1", "-linfo", "--without-mingle"]
EVALUATED = 1000
METHODS = ("cocitation", "paperrank", "fusion")
BLOCK = 25
"""Each way of asking takes this many queries in turn, so that all meet the same machine."""
CALLERS, LOAD_SECONDS, SLOWEST_P99_MS = (1, 2, 4, 8), 2, 100


def measure(corpus: Path, queries: int, seed: int) -> None:
    calls(corpus, queries, seed)
    asked = draw_queries(Corpus(corpus).open(), queries, seed)
    with _running(corpus) as services, citewalk.connect(services.gateway().address) as client:
        worker = services.worker()
        services.worker("--bulk")
        _ask(client, asked, "fusion")  # It maps the pages.
        _under_load(client, asked)
        _bulk(services, client)
        [child] = worker.children()
        print(f"\nA worker's process has {private_megabytes(child):.0f} MB of private memory.")


def calls(corpus: Path, queries: int = 200, seed: int = 7) -> None:
    """What the gateway adds to a call, and how many calls a second it answers."""
    asked = draw_queries(Corpus(corpus).open(), queries, seed)
    with _running(corpus) as services, citewalk.connect(services.gateway().address) as client:
        services.worker()
        with _no_op(services) as no_op:
            _round_trips(citewalk.open(corpus), client, no_op, asked)
        header(
            "method", "workers", f"calls a second at p99 < {SLOWEST_P99_MS} ms", "p99", "callers"
        )
        for method in METHODS:
            row(f"`{method}`", 1, *_most_calls(client, asked, method))
        services.worker()
        for method in METHODS:
            _load(client, asked, method, 4)  # The new worker maps the pages.
            row(f"`{method}`", 2, *_most_calls(client, asked, method))


@contextmanager
def _running(corpus: Path) -> Iterator[Any]:
    with TemporaryDirectory() as folder, RabbitMQ(Path(folder)) as broker:
        env = {
            "CITEWALK_BROKER_URL": broker.url,
            "CITEWALK_CORPUS": str(corpus),
            "CITEWALK_DATABASE_URL": f"sqlite:///{folder}/jobs.sqlite",
        }
        with Services(Path(folder), env, fork=False) as services:
            yield services


@contextmanager
def _no_op(services: Any) -> Iterator[Callable[[Query], object]]:
    worker = services.start("celery", *NO_OP_WORKER, command=[sys.executable, "-m"])
    worker.wait_for("ready")
    with Celery(broker=services.env["CITEWALK_BROKER_URL"], backend="rpc://") as app:
        app.send_task("nothing").get(30)
        yield lambda _: app.send_task("nothing").get(30)
    worker.kill()


def _recommend(way: citewalk.Recommender, method: str, query: Query) -> object:
    return way.recommend(query.seeds, method)


def _ask(way: citewalk.Recommender, queries: list[Query], method: str) -> Timed[Any]:
    return Timed(partial(_recommend, way, method), queries, time.perf_counter)


def _milliseconds(ask: Callable[[Query], object], query: Query) -> float:
    start = time.perf_counter()
    ask(query)
    return 1000 * (time.perf_counter() - start)


def _round_trips(
    engine: citewalk.Recommender,
    client: Client,
    no_op: Callable[[Query], object],
    queries: list[Query],
) -> None:
    header("method", "in process, ms", "gateway p50", "p99", "no-op Celery", "added / no-op")
    for method in METHODS:
        # This pass also maps the pages.
        if _ask(engine, queries, method).results != _ask(client, queries, method).results:
            sys.exit(f"The answers of {method} differ.")
        ways: list[Callable[[Query], object]] = [
            *(partial(_recommend, way, method) for way in (engine, client)),
            no_op,
        ]
        taken: list[list[float]] = [[] for _ in ways]
        for start in range(0, len(queries), BLOCK):
            for way, times in zip(ways, taken, strict=True):
                times.extend(_milliseconds(way, it) for it in queries[start : start + BLOCK])
        near, far, nothing = np.median(taken, axis=1)
        p99 = np.percentile(taken[1], 99)
        row(f"`{method}`", near, far, p99, nothing, (far - near) / nothing)


def _most_calls(client: Client, queries: list[Query], method: str) -> tuple[float | str, ...]:
    """With ever more callers, until the p99 is too slow."""
    loads = (_load(client, queries, method, callers) for callers in CALLERS)
    return max(takewhile(lambda it: it[1] < SLOWEST_P99_MS, loads), default=("none", "", ""))


def _load(
    client: Client, queries: list[Query], method: str, callers: int
) -> tuple[float, float, int]:
    """Calls a second, their p99 and the callers, who each ask again as soon as they are told."""
    ask, start = partial(_recommend, client, method), time.perf_counter()

    def keep_asking(caller: int) -> list[float]:
        own = cycle(queries[caller::callers])
        in_time = takewhile(lambda _: time.perf_counter() < start + LOAD_SECONDS, own)
        return [_milliseconds(ask, query) for query in in_time]

    with ThreadPoolExecutor(callers) as pool:
        taken = np.concatenate(list(pool.map(keep_asking, range(callers))))
    return len(taken) / (time.perf_counter() - start), float(np.percentile(taken, 99)), callers


def _under_load(client: Client, queries: list[Query]) -> None:
    idle = _ask(client, queries, "fusion")
    job = client.jobs.create(citewalk.EvaluationRequest(methods=["fusion", "c+a"], sample=2000))
    while not client.jobs.get(job.id).shards_done:
        time.sleep(0.2)
    busy = _ask(client, queries, "fusion")
    if client.jobs.cancel(job.id).state != "cancelled":
        sys.exit("The evaluation ended before the queries did.")
    header("`fusion` p99: idle, ms", "during an evaluation", "ratio")
    row(idle.p99, busy.p99, busy.p99 / idle.p99)


def _bulk(services: Any, client: Client) -> None:
    def seconds() -> float:
        request = citewalk.EvaluationRequest(methods=["fusion"], sample=EVALUATED)
        return Timed(client.evaluate, [request], time.perf_counter).p50 / 1000

    one = seconds()
    services.worker("--bulk")
    two = seconds()
    header("evaluation: one worker, s", "two workers", "ratio")
    row(one, two, one / two)


if __name__ == "__main__":
    typer.run(calls)
