"""Through a gateway, a private RabbitMQ and workers. These times are by the clock."""

import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from celery import Celery

import citewalk
from benchmarks.speed.timing import Query, Timed, draw_queries, header, private_megabytes, row
from citewalk.corpus.store import Corpus
from citewalk.fronts.client import Client
from tests.support.processes import Services
from tests.support.rabbitmq import RabbitMQ

NO_OP_WORKER = ["-A", "benchmarks.speed.no_op", "worker", "-c1", "-linfo", "--without-mingle"]
EVALUATED = 1000


def measure(corpus: Path, queries: int, seed: int) -> None:
    asked = draw_queries(Corpus(corpus).open(), queries, seed)
    with TemporaryDirectory() as folder, RabbitMQ(Path(folder)) as broker:
        env = {
            "CITEWALK_BROKER_URL": broker.url,
            "CITEWALK_CORPUS": str(corpus),
            "CITEWALK_DATABASE_URL": f"sqlite:///{folder}/jobs.sqlite",
        }
        with Services(Path(folder), env, fork=False) as services:
            client, worker = citewalk.connect(services.gateway().address), services.worker()
            _round_trips(citewalk.open(corpus), client, _no_op(services, broker.url), asked)
            services.worker("--bulk")
            _under_load(client, asked)
            _bulk(services, client)
            pid = worker.popen.pid
            [child] = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
            print(f"\nA worker's process has {private_megabytes(child):.0f} MB of private memory.")


def _no_op(services: Any, broker_url: str) -> float:
    worker = services.start("celery", *NO_OP_WORKER, command=[sys.executable, "-m"])
    worker.wait_for("ready")
    with Celery(broker=broker_url, backend="rpc://") as app:
        app.send_task("nothing").get(30)
        timed = Timed(
            lambda name: app.send_task(name).get(30), ["nothing"] * 300, time.perf_counter
        )
    worker.kill()
    return timed.p50


def _ask(way: citewalk.Recommender, queries: list[Query], method: str) -> Timed[Any]:
    return Timed(lambda query: way.recommend(query.seeds, method), queries, time.perf_counter)


def _round_trips(
    engine: citewalk.Recommender, client: Client, no_op: float, queries: list[Query]
) -> None:
    header("method", "in process, ms", "gateway p50", "p99", "no-op Celery", "added / no-op")
    for method in ("cocitation", "paperrank", "fusion"):
        # The first pass maps the pages.
        *_, near, far = (_ask(way, queries, method) for way in (engine, client) * 2)
        if near.results != far.results:
            sys.exit(f"The answers of {method} differ.")
        row(f"`{method}`", near.p50, far.p50, far.p99, no_op, (far.p50 - near.p50) / no_op)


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
