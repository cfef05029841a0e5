"""Jobs that wait: for a worker, behind a long shard, or for the database."""

import sys
import time
from contextlib import closing

import pytest
import sqlalchemy as sa

import citewalk
from citewalk.server.jobs.database import Database
from citewalk.server.jobs.schema import steps
from tests.support.postgresql import PostgreSQL
from tests.support.processes import wait_until
from tests.support.rabbitmq import RabbitMQ


def bulk(*methods):
    sets = [citewalk.RecommendRequest(seeds=["p1"], methods=[it]) for it in methods]
    return citewalk.BulkRequest(requests=sets)


def held_until(switch, setting=""):
    """citewalk's command, whose shards wait until a file exists."""
    program = f"""
import os, time
from citewalk.fronts.cli import main
from citewalk.server import jobs, worker
import citewalk.server.worker.runner, citewalk.server.worker.steps
{setting}
work = worker.steps.StepRunner._work
def held(self, step):
    if step.stage == "shard":
        print("holding", step.family, "attempt", step.attempt, flush=True)
        while not os.path.exists({str(switch)!r}):
            time.sleep(0.05)
    work(self, step)
worker.steps.StepRunner._work = held
main()
"""
    return [sys.executable, "-c", program]


def test_a_job_names_the_family_that_has_no_worker(cluster):
    with citewalk.connect(cluster.gateway().address) as client:
        job = client.jobs.create(bulk("paperrank", "cf"))
        cluster.worker("--bulk", "--family", "walk")
        wait_until(lambda: "--bulk --family neighbourhood`" in client.jobs.get(job.id).error)
        waiting = next(client.jobs.watch(job.id))
        assert (waiting.done, waiting.error_status) == (False, "UNAVAILABLE")
        assert [it.error for it in client.jobs.list()] == [waiting.error]
        cluster.worker("--bulk", "--family", "neighbourhood")
        assert client.jobs.wait(job.id).error == ""


def test_a_long_shard_keeps_its_lease_and_leaves_no_message_waiting(cluster, rabbitmq, tmp_path):
    setting = "worker.steps.RENEW_SECONDS = worker.upkeep.LONGEST_WAIT_SECONDS = 0.1"
    worker = cluster.worker("--bulk", command=held_until(tmp_path / "go", setting))
    with (
        citewalk.connect(cluster.gateway().address) as client,
        closing(Database(cluster.env["CITEWALK_DATABASE_URL"])) as database,
    ):

        def lease():
            with database.reading() as connection:
                query = sa.select(steps.c.due_at).where(steps.c.state == "running")
                return connection.scalar(query)

        job = client.jobs.create(bulk("paperrank", "cf"))
        worker.wait_for("holding")
        first = lease()
        assert first < time.time() + 45
        wait_until(lambda: lease() > first)
        # With the first unacknowledged, the broker would deliver no more from its queue.
        later = [client.jobs.create(bulk("logavk")) for _ in range(3)]
        wait_until(lambda: worker.log.read_text().count("has waited") >= 4)
        wait_until(lambda: not rabbitmq.queue_state("metadata", "bulk").message_count)
        (tmp_path / "go").touch()
        assert [client.jobs.wait(it.id).shards_done for it in (job, *later)] == [2, 1, 1, 1]
    assert "attempt 2" not in worker.log.read_text()


@pytest.mark.slow
def test_shards_that_wait_in_a_worker_do_not_reach_the_consumer_timeout(services, corpus, tmp_path):
    """At a smaller scale: each shard is within the timeout, and all three together are not."""
    (tmp_path / "broker").mkdir()
    broker = RabbitMQ(tmp_path / "broker")
    with (broker.folder / "rabbitmq.conf").open("a") as settings:
        settings.write("consumer_timeout = 12000\n")
    broker.env["RABBITMQ_SERVER_ADDITIONAL_ERL_ARGS"] = "-rabbit channel_tick_interval 500"
    setting = (
        "worker.upkeep.LONGEST_WAIT_SECONDS = 1; record = jobs.steps.StepStore.record_result; "
        "jobs.steps.StepStore.record_result = lambda *given: (time.sleep(6), record(*given))"
    )
    with broker:
        services.env = {
            "CITEWALK_BROKER_URL": broker.url,
            "CITEWALK_CORPUS": str(corpus),
            "CITEWALK_DATABASE_URL": f"sqlite:///{tmp_path / 'jobs.sqlite'}",
        }
        worker = services.worker("--bulk", command=held_until(tmp_path, setting))
        with citewalk.connect(services.gateway().address) as client:
            job = client.jobs.create(bulk("paperrank", "cf", "logavk"))
            wait_until(lambda: client.jobs.get(job.id).done or "PRECOND" in worker.log.read_text())
            assert "PRECONDITION_FAILED" not in worker.log.read_text()
            assert client.jobs.get(job.id).state == "succeeded"


@pytest.mark.slow
@pytest.mark.timeout(400)
def test_a_job_goes_on_soon_after_a_long_outage_of_the_database(cluster, tmp_path):
    with PostgreSQL() as server:
        cluster.env["CITEWALK_DATABASE_URL"] = server.new_database()
        worker = cluster.worker("--bulk", command=held_until(tmp_path / "go"))
        with citewalk.connect(cluster.gateway().address) as client:
            job = client.jobs.create(bulk("cf"))
            worker.wait_for("holding")
            server.stop()
            (tmp_path / "go").touch()
            time.sleep(100)  # Until RabbitMQ has dropped the message at its delivery limit.
            server.start()
            back = time.monotonic()
            wait_until(lambda: client.jobs.get(job.id).state == "succeeded", 60)
            print(f"It ended {time.monotonic() - back:.1f} s after the database returned.")
