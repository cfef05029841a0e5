"""A call that its caller gives up stops on the worker too."""

import sys

import grpc
import pytest

import citewalk
from citewalk.v1 import recommender_pb2, recommender_pb2_grpc
from tests.support.processes import wait_until

PROGRAM = """
import time
from citewalk.fronts.cli import main
from citewalk.operations import recommend as operation
recommend = operation.recommend
def endless(snapshot, request, deadline):
    print("working on", request.seeds[0], flush=True)
    while request.seeds[0].startswith("endless"):
        deadline.check()
        time.sleep(0.01)
    return recommend(snapshot, request, deadline)
operation.recommend = endless
main()
"""
ENDLESS = [sys.executable, "-c", PROGRAM]


def begin(channel, seed, method="cf"):
    request = recommender_pb2.RecommendRequest(seeds=[seed], methods=[method])
    stub = recommender_pb2_grpc.RecommenderServiceStub(channel)
    return stub.Recommend.future(request, timeout=500)


def test_a_worker_stops_a_running_task_and_skips_a_waiting_one(cluster, engine, rabbitmq):
    gateway, worker = cluster.gateway(), cluster.worker(command=ENDLESS)
    with grpc.insecure_channel(gateway.address) as channel:
        running = begin(channel, "endless-running")
        worker.wait_for("working on endless-running")
        waiting = begin(channel, "endless-waiting")
        wait_until(lambda: rabbitmq.queue_state("neighbourhood", "interactive").message_count)
        waiting.cancel()
        gateway.wait_for("Recommend CANCELLED")
        running.cancel()
        wait_until(lambda: worker.log.read_text().count("recommend CANCELLED") == 2)
    with citewalk.connect(gateway.address) as client:
        assert client.recommend("p1", "cf") == engine.recommend("p1", "cf")
    assert worker.stop() == 0
    assert "Traceback" not in worker.log.read_text() + gateway.log.read_text()


def test_the_embedded_server_stops_only_the_cancelled_task(services, corpus):
    env = {"CITEWALK_LOG_LEVEL": "info"}
    server = services.serve("--corpus", corpus, command=ENDLESS, env=env)
    with grpc.insecure_channel(server.address) as channel:
        kept, cancelled = begin(channel, "endless-kept", "paperrank"), begin(channel, "endless-2")
        server.wait_for("endless-kept")
        server.wait_for("endless-2")
        cancelled.cancel()
        wait_until(lambda: "neighbourhood.recommend CANCELLED" in server.log.read_text())
        with pytest.raises(grpc.FutureTimeoutError):
            kept.result(timeout=0.3)
