"""The faults. Each returns once its cause has gone, and restarts only what it has ended."""

import os
import signal
import subprocess
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import pytest

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.operations.table import RECOMMEND
from citewalk.server.queues.topology import STEP_TASK
from citewalk.server.worker.tasks import MOST_LOST_WORKERS
from tests.server.faults.cluster import LINKS, RIGGED, SERVICES, WORKERS
from tests.server.faults.rigged import POISONS, SLOW
from tests.support.corpora import random_papers, write_jsonl
from tests.support.processes import wait_until
from tests.support.stack import CALLERS, connect

OUTAGE = ("UNAVAILABLE",)


class Fault(NamedTuple):
    inject: Callable
    errors: tuple[str, ...] = ()
    """The statuses that callers may get meanwhile, besides a missed deadline."""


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


def pause(link, cluster, rng):
    cluster.links[link].pause()
    time.sleep(rng.uniform(1, 12))
    cluster.links[link].resume()


def strand(link, cluster, rng):
    assert cluster.links[link].strand()


def deliver_twice(cluster, rng):
    repeats = {"gateway": RECOMMEND.task, "bulk worker": STEP_TASK}
    logs = {cluster.running[name].log: f"Sent {task} twice" for name, task in repeats.items()}
    before = {log: log.read_text().count(line) for log, line in logs.items()}
    cluster.twice_switch.touch()
    wait_until(lambda: all(it.read_text().count(logs[it]) >= before[it] + 10 for it in logs))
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


def fill_disk(for_real, cluster, rng):
    """A small tmpfs that only the import sees, or a limit on the size of its files."""
    corpus, size = Corpus(cluster.stack.corpus), rng.randrange(4_000, 100_000)
    papers = write_jsonl(corpus.path.with_name("more.jsonl"), random_papers(1, 10_000))
    before = corpus.current_id(), sorted(corpus.path.rglob("*"))
    namespace = ["unshare", "--map-root-user", "--mount"] * for_real
    env = {"RIGGED_DISK_BYTES": str(10 * size)} if for_real else {"RIGGED_FILE_BYTES": str(size)}
    done = subprocess.run(
        [*namespace, *RIGGED, "import", papers],
        # Python would keep the bytecode that the limit has cut short.
        env=os.environ | cluster.stack.services.env | env | {"PYTHONDONTWRITEBYTECODE": "1"},
        capture_output=True,
        text=True,
        check=False,
    )
    assert done.returncode == 2, (size, done)
    assert ("No space left" if for_real else "File too large") in done.stderr, (size, done)
    assert (corpus.current_id(), sorted(corpus.path.rglob("*"))) == before


def damage(how, cluster, rng):
    """Mended by importing again, once a request and a job have both met it."""
    folder = Corpus(cluster.stack.corpus).open().folder
    path = rng.choice(sorted(it for it in folder.glob("*.bin") if it.stat().st_size > 1))
    content = path.read_bytes()
    place = rng.randrange(len(content))
    logs = [cluster.running[name].log for name in WORKERS]
    before = [log.read_text().count("is damaged") for log in logs]
    if how == "change":
        with path.open("r+b") as file:
            os.pwrite(file.fileno(), bytes([content[place] ^ 0xFF]), place)
    else:
        os.truncate(path, place) if how == "truncate" else path.unlink()
    for log, count in zip(logs, before, strict=True):
        wait_until(lambda log=log, count=count: log.read_text().count("is damaged") > count)
    cluster.stack.import_corpus()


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
    for how in ("change", "truncate", "remove"):
        yield f"{how} a snapshot's file", partial(damage, how), ("DATA_LOSS",)


FAULTS = {name: Fault(inject, errors) for name, inject, errors in _faults()}
