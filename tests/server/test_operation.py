"""What an operator sees and does: status, probes, metrics, logs, traces and snapshots."""

import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import grpc
import httpx
import pytest
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest
from prometheus_client.parser import text_string_to_metric_families

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.operations.messages.jobs import JobRequest
from citewalk.server.jobs.database import Database
from citewalk.server.jobs.steps import StepStore
from citewalk.server.jobs.store import JobStore
from citewalk.server.worker.snapshots import Snapshots
from citewalk.v1 import recommender_pb2, recommender_pb2_grpc
from tests.support.corpora import ids, import_papers
from tests.support.processes import cli, cli_json, wait_until

WORK = citewalk.EvaluationRequest(methods=["cf"], sample=2)
MONITOR = ("--monitor", "127.0.0.1:0")


def citing(cited):
    return [{"id": "a", "references": [cited]}, {"id": cited, "title": "Title"}]


def spoil(folder, snapshot):
    """The size stays, and the text is still valid, so that only a checksum shows it."""
    with (folder / "snapshots" / snapshot / "titles.text.bin").open("r+b") as file:
        file.write(b"X")


def metric(service, sample_name, **labels):
    families = text_string_to_metric_families(httpx.get(f"{service.monitor}/metrics").text)
    samples = [sample for family in families for sample in family.samples]
    [value] = [it.value for it in samples if (it.name, it.labels) == (sample_name, labels)]
    return value


@pytest.fixture
def collector():
    spans = []

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            for resource in ExportTraceServiceRequest.FromString(body).resource_spans:
                spans.extend(span for scope in resource.scope_spans for span in scope.spans)
            self.send_response(200)
            self.end_headers()

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}", spans
        server.shutdown()


def test_status_probes_and_metrics(cluster, engine):
    gateway = cluster.gateway(*MONITOR)
    worker = cluster.worker("--family", "walk", *MONITOR, concurrency=2)
    with citewalk.connect(gateway.address) as client:
        for _ in range(5):
            client.recommend("p1", "paperrank")
        with pytest.raises(citewalk.NotFoundError):
            client.recommend("nope", "paperrank")
        client.jobs.create(WORK)
    wait_until(
        lambda: metric(gateway, "citewalk_queue_waiting", family="neighbourhood", lane="bulk")
    )

    status = cli_json("status", "--server", gateway.address)
    queues = {(it["family"], it["lane"]): it for it in status["queues"]}
    assert [name for name in queues if queues[name]["workers"]] == [("walk", "interactive")]
    assert queues["walk", "interactive"]["snapshot"] == engine.recommend("p1").snapshot
    assert (queues["neighbourhood", "bulk"]["waiting"], status["problems"]) == (1, [])
    assert queues["walk", "bulk"]["problem"]
    assert not queues["catalog", "bulk"]["problem"]
    assert "No worker is running" in cli("status", "--server", gateway.address).stdout

    assert metric(gateway, "citewalk_calls_total", name="Recommend", status="OK") == 5
    assert metric(gateway, "citewalk_jobs", state="queued") == 1
    assert metric(worker, "citewalk_tasks_total", name="walk.recommend", status="NOT_FOUND") == 1
    assert metric(worker, "citewalk_task_seconds_count", name="walk.recommend") == 6
    for service in (gateway, worker):
        for probe in ("livez", "readyz"):
            assert httpx.get(f"{service.monitor}/{probe}").status_code == 200
    assert (worker.stop(), gateway.stop()) == (0, 0)


def test_without_the_broker_services_are_alive_and_not_ready(services, corpus):
    env = {"CITEWALK_BROKER_URL": "amqp://me:a-password@127.0.0.1:1/"}
    gateway = services.gateway(*MONITOR, env=env)
    worker = services.start("worker", "--corpus", corpus, *MONITOR, env=env)
    for service in (gateway, worker):
        assert httpx.get(f"{service.monitor}/livez").status_code == 200
        assert httpx.get(f"{service.monitor}/readyz").status_code == 503
    assert metric(gateway, "citewalk_up", dependency="broker") == 0
    assert "broker cannot be reached" in cli("status", "--server", gateway.address).stderr
    worker.wait_for("Cannot connect")
    assert "a-password" not in gateway.log.read_text() + worker.log.read_text()


def test_a_gateway_starts_without_its_job_store(cluster, postgresql):
    cluster.env["CITEWALK_DATABASE_URL"] = postgresql.new_database()
    cluster.worker()
    postgresql.stop()
    try:
        client = citewalk.connect(cluster.gateway().address)
        assert client.recommend("p1").papers
        assert "job store" in client.status().problems[0]
        assert "cannot be used" in cli("migrate", env=cluster.env, status=1).stderr
    finally:
        postgresql.start()
    with client:
        assert client.jobs.create(WORK).state == "queued"


def test_a_request_keeps_its_id_and_its_trace_across_services(cluster, collector):
    endpoint, spans = collector
    cluster.env |= {
        "CITEWALK_LOG_FORMAT": "json",
        "OTEL_EXPORTER_OTLP_ENDPOINT": endpoint,
        "OTEL_BSP_SCHEDULE_DELAY": "50",
    }
    gateway, worker, trace = cluster.gateway(), cluster.worker(), "ab" * 16
    headers = [("x-request-id", "mine-1"), ("traceparent", f"00-{trace}-{'cd' * 8}-01")]
    with grpc.insecure_channel(gateway.address) as channel:
        ask = recommender_pb2_grpc.RecommenderServiceStub(channel).Recommend
        with pytest.raises(grpc.RpcError) as raised:
            ask(recommender_pb2.RecommendRequest(seeds=["unpublished idea"]), metadata=headers)
    assert dict(raised.value.trailing_metadata())["x-request-id"] == "mine-1"
    for service, activity in ((gateway, "Recommend"), (worker, "fusion.recommend")):
        lines = [json.loads(line) for line in service.log.read_text().splitlines()]
        [line] = [it for it in lines if it.get("request_id") == "mine-1"]
        assert (line["activity"], line["status"]) == (activity, "NOT_FOUND")
        assert "unpublished" not in service.log.read_text()
    wait_until(lambda: len(spans) == 2)
    call, task = sorted(spans, key=lambda span: span.name)
    assert (call.trace_id.hex(), task.trace_id.hex()) == (trace, trace)
    assert task.parent_span_id == call.span_id


def test_snapshots_go_live_under_load_and_a_damaged_one_does_not(cluster, tmp_path):
    folder = tmp_path / "corpus"
    expected = {import_papers(folder, citing("b")).snapshot: ["b"]}
    cluster.worker("--corpus", folder, concurrency=2)
    done, seen = threading.Event(), {}

    def keep_asking():
        while not done.is_set():
            found = client.recommend("a", "paperrank")
            assert seen.setdefault(found.snapshot, ids(found)) == ids(found)

    with citewalk.connect(cluster.gateway().address) as client, ThreadPoolExecutor() as pool:
        asking = [pool.submit(keep_asking) for _ in range(3)]
        try:
            wait_until(lambda: seen)
            for cited in "ccd":
                expected[import_papers(folder, citing(cited)).snapshot] = [cited]
                wait_until(lambda: seen == expected or any(it.done() for it in asking))
            spoilt = import_papers(tmp_path / "elsewhere", citing("e")).snapshot
            shutil.copytree(
                tmp_path / "elsewhere/snapshots", folder / "snapshots", dirs_exist_ok=True
            )
            spoil(folder, spoilt)
            (tmp_path / "elsewhere/CURRENT").replace(folder / "CURRENT")
            walk = client.status().queues[0]
        finally:
            done.set()
        for it in asking:
            it.result()
    assert seen == expected
    assert walk.snapshot in expected
    assert "does not match its checksum" in walk.problem


def test_work_on_a_snapshot_that_is_damaged_meanwhile_is_not_used(tmp_path):
    snapshot = import_papers(tmp_path / "corpus", citing("b")).snapshot
    with pytest.raises(citewalk.CorpusError, match="checksum"):
        Snapshots(Corpus(tmp_path / "corpus")).read(lambda _: spoil(tmp_path / "corpus", snapshot))


def test_clean_keeps_the_current_the_recent_and_the_pinned(tmp_path, database_url):
    folder, env = tmp_path / "corpus", {"CITEWALK_DATABASE_URL": database_url}
    old, pinned, current = (import_papers(folder, citing(it)).snapshot for it in "bcd")
    with closing(Database(database_url)) as database:
        database.migrate()
        job, steps = (
            JobStore(database).create(JobRequest.holding(WORK), "walk"),
            StepStore(database),
        )
        steps.record_plan(steps.claim(job.id, 0, redelivered=False), pinned, b"", [("walk", b"")])
    assert cli_json("clean", "--corpus", folder, env=env) == {"removed": []}
    assert cli_json("clean", "--corpus", folder, "--keep-hours", 0, env=env) == {"removed": [old]}
    assert {it.name for it in (folder / "snapshots").iterdir()} == {pinned, current}
    spoil(folder, current)
    assert "damaged" in cli("clean", "--corpus", folder, "--keep-hours", 0, status=2).stderr
    assert (folder / "snapshots" / pinned).exists()


def test_only_a_whole_snapshot_can_be_activated(tmp_path):
    folder = tmp_path / "corpus"
    whole, spoilt, current = (import_papers(folder, citing(it)).snapshot for it in "bcd")
    spoil(folder, spoilt)
    for wrong in (spoilt, "0" * 16, f"../snapshots/{whole}"):
        cli("activate", wrong, "--corpus", folder, status=2)
    assert Corpus(folder).current_id() == current
    cli("activate", whole, "--corpus", folder)
    assert ids(citewalk.open(folder).recommend("a")) == ["b"]
