"""The faults. Each returns once its cause has gone, and restarts only what it has ended."""

import os
import signal
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from math import inf
from typing import NamedTuple

import grpc
import pytest

import citewalk
from citewalk.operations.table import RECOMMEND
from citewalk.server.jobs.steps import LEASE_SECONDS
from citewalk.server.queues.topology import STEP_TASK
from citewalk.server.worker.tasks import MOST_LOST_WORKERS
from citewalk.v1 import recommender_pb2, recommender_pb2_grpc
from tests.server.faults.cluster import LINKS, SERVICES, WORKERS
from tests.server.faults.corpus_faults import (
    damage,
    end_update,
    fill_disk,
    hold_job,
    update_quickly,
)
from tests.server.faults.rigged import ENDLESS, MOMENTS, POISONS, SLOW
from tests.support.processes import wait_until
from tests.support.stack import CALLERS, connect, token

OUTAGE = ("UNAVAILABLE",)


class Fault(NamedTuple):
    inject: Callable
    errors: tuple[str, ...] = ()
    """The statuses that callers may get meanwhile, besides a missed deadline."""
    job_seconds: float = inf
    """How soon jobs must end again."""


def kill(name, cluster, rng):
    if name in WORKERS:
        wait_until(lambda: cluster.busy(name))
    cluster.running[name].kill()
    time.sleep(rng.uniform(0, 1))
    cluster.start(name)


def kill_process(name, cluster, rng):
    os.kill(rng.choice(wait_until(lambda: cluster.busy(name))), signal.SIGKILL)


def terminate(name, cluster, rng):
    """As in a rolling update, its successor is ready first."""
    old = cluster.running[name]
    cluster.start(name)
    cluster.running[name].wait_for("Worker ready|Listening on")
    assert old.stop() == 0, old.log.read_text()[-2000:]


def restart_broker(crash, cluster, rng):
    broker = cluster.stack.broker
    broker.server.kill() if crash else broker.stop()
    broker.start()


def restart_database(crash, cluster, rng):
    cluster.stack.database.stop(crash=crash)
    time.sleep(rng.uniform(0, 2))
    cluster.stack.database.start()


def lose_database(cluster, rng):
    """For a minute, which is longer than a worker waits to record a step that it has done."""
    wait_until(lambda: cluster.busy("bulk worker"))
    cluster.stack.database.stop()
    time.sleep(60)
    cluster.stack.database.start()


def lose_bulk_worker(cluster, rng):
    request = citewalk.RecommendRequest(seeds=["p1"], methods=["cf"])
    assert cluster.running["bulk worker"].stop() == 0
    with connect(cluster.address, CALLERS - 1) as client:
        job = client.jobs.create(citewalk.BulkRequest(requests=[request]))
        wait_until(lambda: "of the neighbourhood family" in client.jobs.get(job.id).error)
        cluster.start("bulk worker")
        assert client.jobs.wait(job.id).error == ""


def cancel_call(cluster, rng):
    log = cluster.news("interactive worker")
    with grpc.insecure_channel(cluster.address) as channel:
        call = recommender_pb2_grpc.RecommenderServiceStub(channel).Recommend.future(
            recommender_pb2.RecommendRequest(seeds=[ENDLESS], methods=["cf"]),
            timeout=500,
            metadata=[("authorization", f"Bearer {token(CALLERS - 1)}")],
        )
        wait_until(lambda: ENDLESS in log())
        call.cancel()
        wait_until(lambda: "recommend CANCELLED" in log(), 10)


def pause(link, cluster, rng):
    cluster.links[link].pause()
    time.sleep(rng.uniform(1, 12))
    cluster.links[link].resume()


def strand(link, cluster, rng):
    assert cluster.links[link].strand()


def deliver_twice(cluster, rng):
    repeats = {"gateway": RECOMMEND.task, "bulk worker": STEP_TASK}
    logs = {f"Sent {task} twice": cluster.news(name) for name, task in repeats.items()}
    cluster.twice_switch.touch()
    wait_until(lambda: all(log().count(line) >= 10 for line, log in logs.items()))
    cluster.twice_switch.unlink()


def poison_request(cluster, rng):
    with (
        connect(cluster.address, CALLERS - 1) as client,
        pytest.raises(citewalk.CitewalkError, match="Workers keep dying on this request"),
    ):
        client.recommend("kills-its-process", "cf", timeout=90)


def poison_request_wholly(cluster, rng):
    """The gateway may see that there is no worker before one refuses the request."""
    with connect(cluster.address, CALLERS - 1) as client, ThreadPoolExecutor() as pool:
        call = pool.submit(client.recommend, "kills-its-worker", "cf", timeout=200)
        for _ in range(MOST_LOST_WORKERS):
            assert wait_until(cluster.exited) == ["interactive worker"]
            cluster.start("interactive worker")
        with pytest.raises(citewalk.CitewalkError, match=r"Workers keep dying|No worker"):
            call.result()


def poison_job(poison, cluster, rng):
    """A slow job beside it must not take the blame."""

    def create(seed):
        request = citewalk.RecommendRequest(seeds=[seed], methods=["cf"])
        return client.jobs.create(citewalk.BulkRequest(requests=[request], shard_size=1)).id

    def ended():
        if poison == "kills-its-worker" and "bulk worker" in cluster.exited():
            cluster.start("bulk worker")
        found = list(map(client.jobs.get, jobs))
        return all(job.done for job in found) and found

    with connect(cluster.address, CALLERS - 1) as client:
        jobs = [create(SLOW), create(poison)]
        bystander, job = wait_until(ended, 150)
    assert (bystander.state, job.state) == ("succeeded", "failed"), (bystander, job)
    assert "Shard 1 (neighbourhood) was tried 5 times, and its worker died" in job.error, job


def _faults():
    for name in SERVICES:
        yield f"kill the {name}", partial(kill, name), OUTAGE
        # A call may be on its way to the old gateway as that closes its port.
        yield f"SIGTERM to the {name}", partial(terminate, name), OUTAGE * (name == "gateway")
    for name in WORKERS:
        yield f"kill a process of the {name}", partial(kill_process, name), ()
    for verb, crash in (("restart", False), ("crash", True)):
        yield f"{verb} the broker", partial(restart_broker, crash), OUTAGE
        yield f"{verb} the database", partial(restart_database, crash), OUTAGE
    yield "lose the database for a minute", lose_database, OUTAGE, 60
    yield "lose every bulk worker", lose_bulk_worker, ()
    yield "cancel a call", cancel_call, ()
    for link in LINKS:
        yield "pause {} to {}".format(*link), partial(pause, link), OUTAGE
        yield "strand {} to {}".format(*link), partial(strand, link), OUTAGE
    yield "deliver twice", deliver_twice, ()
    for poison in POISONS:
        yield f"a job that {poison.replace('-', ' ')}", partial(poison_job, poison), ()
    yield "a request that kills its process", poison_request, ()
    # Another request that was there both times is refused with it.
    yield "a request that kills its worker", poison_request_wholly, (*OUTAGE, "INTERNAL")
    yield "fill the disk in an import", partial(fill_disk, True), ()
    yield "limit file sizes in an import", partial(fill_disk, False), ()
    for moment in MOMENTS:
        yield f"kill an update {moment}", partial(end_update, signal.SIGKILL, moment), ()
    yield "Ctrl-C in an update", partial(end_update, signal.SIGINT, MOMENTS[0]), ()
    yield "updates in quick succession", update_quickly, ()
    yield "a job outlasts its snapshot", partial(hold_job, 0), ()
    yield "a shard outlasts its lease", partial(hold_job, LEASE_SECONDS + 5), ()
    for how in ("change", "truncate", "remove"):
        yield f"{how} a snapshot's file", partial(damage, how), ("DATA_LOSS",)


FAULTS = {name: Fault(*rest) for name, *rest in _faults()}
