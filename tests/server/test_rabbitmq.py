"""A gateway and workers as separate processes, on a real RabbitMQ."""

import re
import signal
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import grpc
import pytest
from amqp.exceptions import PreconditionFailed
from grpc_health.v1 import health_pb2, health_pb2_grpc
from kombu import Connection

import citewalk
from citewalk.methods.registry import all_methods
from citewalk.operations.table import RECOMMEND
from citewalk.server.queues.publisher import Publisher
from citewalk.server.queues.topology import queue_for
from tests.support.processes import cli, wait_until

SEEDS = ["p1", "p2", "p3"]


def is_serving(address):
    with grpc.insecure_channel(address) as channel:
        reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
    return reply.status == reply.SERVING


def test_answers_equal_those_in_process(cluster, engine, rabbitmq):
    gateway, worker = cluster.gateway(), cluster.worker(concurrency=2)
    seeds = [f"p{number}" for number in range(60)]
    with citewalk.connect(gateway.address) as client, ThreadPoolExecutor(8) as pool:
        assert client.compare(SEEDS, all_methods("seeds")) == engine.compare(
            SEEDS, all_methods("seeds")
        )
        assert list(pool.map(client.recommend, seeds)) == list(map(engine.recommend, seeds))
        with pytest.raises(citewalk.NotFoundError, match="nope"):
            client.recommend("nope")
    arguments = queue_for("walk", "interactive").queue_arguments | {"x-queue-type": "classic"}
    with Connection(rabbitmq.url) as connection, pytest.raises(PreconditionFailed, match="quorum"):
        connection.default_channel.queue_declare(
            "citewalk.walk.interactive", durable=True, auto_delete=False, arguments=arguments
        )
    assert (worker.stop(), gateway.stop()) == (0, 0)


def test_a_family_that_is_down_costs_only_its_own_list(cluster, engine, rabbitmq):
    gateway = cluster.gateway()
    cluster.worker("--family", "walk")
    with citewalk.connect(gateway.address) as client:
        answer = client.compare(SEEDS, ["cf", "paperrank"])
        assert answer.lists == [engine.recommend(SEEDS, "paperrank")]
        assert [(it.method, it.status) for it in answer.failures] == [("cf", "UNAVAILABLE")]
        with pytest.raises(citewalk.UnavailableError, match="--family neighbourhood"):
            client.recommend(SEEDS, "cf")
        assert rabbitmq.queue_state("neighbourhood", "interactive").message_count == 1
        done = cli("recommend", "p1", "--method", "cf,c+a", "--server", gateway.address)
        assert "No list from cf: No worker of the neighbourhood family" in done.stderr

        stalled = cluster.worker("--family", "neighbourhood")
        assert client.recommend(SEEDS, "cf") == engine.recommend(SEEDS, "cf")
        stalled.signal_all(signal.SIGSTOP)
        answer = client.compare(SEEDS, ["cf", "paperrank"], timeout=3)
        assert [found.method for found in answer.lists] == ["paperrank"]
        assert [it.status for it in answer.failures] == ["DEADLINE_EXCEEDED"]


def test_the_deadline_travels_with_the_task(cluster, rabbitmq):
    with citewalk.connect(cluster.gateway().address) as client, Connection(rabbitmq.url) as broker:
        before = time.time()
        with pytest.raises(citewalk.UnavailableError):
            client.recommend(SEEDS, "paperrank", timeout=100)
        message = queue_for("walk", "interactive")(broker.default_channel).get(accept=["json"])
        (_, deadline), _, _ = message.payload
        assert before + 99 < deadline < time.time() + 101

        worker = cluster.worker()
        replies = broker.SimpleQueue("replies")
        publisher = Publisher(rabbitmq.url)
        late = ['{"seeds": ["p1"]}', time.time() - 1]
        publisher.send(RECOMMEND.task, queue_for("walk", "interactive"), late, reply_to="replies")
        assert replies.get(timeout=60).payload["result"]["status"] == "DEADLINE_EXCEEDED"
        publisher.close()
    assert "Traceback" not in worker.log.read_text()


def test_a_full_queue_is_refused(cluster, rabbitmq):
    publisher = Publisher(rabbitmq.url)
    with ThreadPoolExecutor(8) as pool:
        for _ in range(1100):
            pool.submit(publisher.send, RECOMMEND.task, queue_for("walk", "interactive"), [])
    publisher.close()
    with citewalk.connect(cluster.gateway().address) as client, pytest.raises(citewalk.BusyError):
        client.recommend(SEEDS, "paperrank")


def test_a_stopping_gateway_finishes_its_calls(cluster, engine, rabbitmq):
    gateway, worker = cluster.gateway(fork=False), cluster.worker()
    worker.signal_all(signal.SIGSTOP)
    with citewalk.connect(gateway.address) as client, ThreadPoolExecutor() as pool:
        call = pool.submit(client.compare, SEEDS, ["paperrank", "locrank"])
        wait_until(lambda: rabbitmq.queue_state("walk", "interactive").message_count)
        gateway.popen.terminate()

        def refuses_new_calls():
            with suppress(grpc.RpcError):
                return not is_serving(gateway.address)
            return True

        wait_until(refuses_new_calls)
        worker.signal_all(signal.SIGCONT)
        assert call.result() == engine.compare(SEEDS, ["paperrank", "locrank"])
    assert gateway.popen.wait(60) == 0


def test_services_recover_when_the_broker_returns(cluster, engine, rabbitmq):
    gateway = cluster.gateway()
    cluster.worker()
    with citewalk.connect(gateway.address) as client:
        assert client.recommend(SEEDS) == engine.recommend(SEEDS)
        rabbitmq.stop()
        try:
            wait_until(lambda: not is_serving(gateway.address))
            with pytest.raises(citewalk.UnavailableError, match="broker"):
                client.recommend(SEEDS)
        finally:
            rabbitmq.start()
        wait_until(lambda: is_serving(gateway.address))

        def answer():
            with suppress(citewalk.UnavailableError):
                return client.recommend(SEEDS)

        assert wait_until(answer) == engine.recommend(SEEDS)
    assert "guest:guest" not in "".join(process.log.read_text() for process in cluster.started)


def test_a_wrong_password_is_one_message(rabbitmq, corpus):
    env = {"CITEWALK_BROKER_URL": rabbitmq.url.replace(":guest", ":not-this")}
    done = cli("worker", "--corpus", corpus, env=env, status=2)
    assert "refused the user" in done.stderr
    assert "not-this" not in done.stderr


def test_a_call_outlasts_a_worker_that_gives_its_task_back(cluster, engine, rabbitmq):
    """Celery says RETRY for the tasks that it drops when it loses the broker."""
    queue = queue_for("walk", "interactive")
    with (
        citewalk.connect(cluster.gateway().address) as client,
        ThreadPoolExecutor() as pool,
        Connection(rabbitmq.url) as broker,
    ):
        taken = []
        with broker.Consumer([queue], on_message=taken.append):
            call = pool.submit(client.recommend, SEEDS, "paperrank", timeout=150)
            while not taken:
                broker.drain_events(timeout=60)
            reply = {"task_id": taken[0].headers["id"], "status": "RETRY", "result": None}
            broker.Producer().publish(reply, routing_key=taken[0].properties["reply_to"])
            cluster.worker()
            rabbitmq.wait_for_consumers("walk", "interactive", 2)
        broker.close()
        assert call.result() == engine.recommend(SEEDS, "paperrank")


def test_a_worker_keeps_no_timer_for_a_task_that_has_ended(cluster):
    program = (
        "from citewalk.server.worker import upkeep; forget = upkeep.forget_cancelled; "
        "upkeep.forget_cancelled = lambda it: (forget(it), print('timers', len(it), flush=True)); "
        "from citewalk.fronts.cli import main; main()"
    )
    worker = cluster.worker(command=[sys.executable, "-c", program])
    with citewalk.connect(cluster.gateway().address) as client:
        for _ in range(30):
            client.recommend(SEEDS, "cf")
    end = len(worker.log.read_text())
    timers = wait_until(lambda: re.search(r"timers (\d+)\n", worker.log.read_text()[end:]))
    assert int(timers[1]) < 10
