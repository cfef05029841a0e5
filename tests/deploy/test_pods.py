"""The chart's commands, with their environment, as local processes on real servers."""

import json
import ssl

import httpx
import pytest

import citewalk
from citewalk.corpus.store import Corpus
from citewalk.methods.registry import all_methods
from tests.support.chart import part_of
from tests.support.containers import Machine
from tests.support.corpora import import_papers, random_papers, write_jsonl
from tests.support.pods import Pod
from tests.support.processes import cli

SEED = "10.1002/asi.4630240406"


class Trial:
    """A trial install, whose own RabbitMQ and PostgreSQL are replaced by the tests'."""

    def __init__(self, machine, objects):
        self.machine, self.objects = machine, objects
        self.secret = objects.secrets()["citewalk-trial"]
        self.ca_file = machine.volume("client", {"ca.crt": self.secret["ca.crt"]}) / "ca.crt"
        self.corpus = machine.volume("citewalk-corpus")
        for part in ("migrate", "import"):
            self.pod(part).start().succeed()
        self.imported = self.corpus_files()
        parts = map(part_of, objects.of("PodDisruptionBudget"))
        self.services = {part: self.pod(part) for part in parts}
        for pod in self.services.values():
            pod.start()
        for pod in self.services.values():
            pod.wait_for_probes()
        self.server = "tls://" + self.services["gateway"].address(objects.one("Service", "gateway"))

    def pod(self, part):
        return Pod(self.machine, self.objects, part)

    def connect(self, token):
        return citewalk.connect(self.server, token=token, ca_file=self.ca_file)

    def corpus_files(self):
        return {path: path.stat().st_mtime_ns for path in self.corpus.rglob("*")}


@pytest.fixture(scope="module")
def trial(tmp_path_factory, render, rabbitmq, postgresql):
    rabbitmq.delete_queues()
    hosts = {
        "citewalk-rabbitmq:5672": rabbitmq.url,
        "citewalk-postgresql:5432": postgresql.new_database(),
    }
    with Machine(tmp_path_factory.mktemp("trial"), hosts) as machine:
        yield Trial(machine, render("trial"))


def test_every_method_answers_over_tls_with_the_token(trial):
    with trial.connect(trial.secret["token"]) as client:
        answer = client.compare(SEED, all_methods("seeds"))
        assert answer == citewalk.open(trial.corpus).compare(SEED, all_methods("seeds"))
        assert len(answer.lists) == len(all_methods("seeds"))
        assert client.cite("Google Scholar covers more than Scopus [?].").placeholders[0].papers
    assert trial.corpus_files() == trial.imported, "the workers' mount is read-only"


def test_the_service_leads_to_the_page(trial):
    address = trial.services["gateway"].address(trial.objects.one("Service", "gateway"), "page")
    trusted = ssl.create_default_context(cafile=trial.ca_file)
    assert "<title>citewalk" in httpx.get(f"https://{address}/", verify=trusted).text


def test_a_job_finishes(trial):
    command = ["evaluate", "--method=paperrank", "--method=cf", "--min-references=10", "--sample=8"]
    env = {"CITEWALK_TOKEN": trial.secret["token"], "CITEWALK_TLS_CA_FILE": str(trial.ca_file)}
    queued = cli(*command, "--format=json", "--server", trial.server, env=env)
    local = cli(*command, "--format=json", "--corpus", trial.corpus)
    assert json.loads(queued.stdout)["methods"] == json.loads(local.stdout)["methods"]
    with trial.connect(trial.secret["token"]) as client:
        assert [job.state for job in client.jobs.list()] == ["succeeded"]
    assert trial.corpus_files() == trial.imported, "the workers' mount is read-only"


def test_a_call_without_the_token_is_refused(trial):
    with trial.connect(None) as client, pytest.raises(citewalk.CitewalkError, match="token"):
        client.recommend(SEED)


def test_every_service_has_metrics_where_the_monitor_looks(trial, render):
    objects = render("everything")
    [endpoint] = objects.one("ServiceMonitor", "metrics")["spec"]["endpoints"]
    ports = {
        it["name"]: it["targetPort"] for it in objects.one("Service", "metrics")["spec"]["ports"]
    }
    for pod in trial.services.values():
        reply = pod.process.get(pod.ports[ports[endpoint["port"]]], endpoint["path"])
        assert "\nprocess_resident_memory_bytes " in reply.text


def test_cleaning_removes_a_replaced_snapshot(trial, render):
    corpus = trial.machine.volume("other")
    *_, live = (import_papers(corpus, random_papers(seed)).snapshot for seed in (0, 1))
    objects = render("trial", "corpus.existingClaim=other", "clean.keepHours=0")
    Pod(trial.machine, objects, "clean").start().succeed()
    assert [it.name for it in (corpus / "snapshots").iterdir()] == [live]


def test_a_gateway_can_go_without_tls_and_tokens(trial, render):
    objects = render("trial", "tls.enabled=false", "tokens.enabled=false")
    gateway = Pod(trial.machine, objects, "gateway")
    gateway.start()
    gateway.wait_for_probes()
    with citewalk.connect(gateway.address(objects.one("Service", "gateway"))) as client:
        assert client.recommend(SEED).papers
    assert gateway.process.stop() == 0


def test_a_worker_waits_for_the_import_of_ones_own_files_which_are_updated(tmp_path, render):
    own = "import.claim=dumps,import.args={/data/papers.jsonl,--min-year,1995},import.train=true"
    objects = render("trial", own, "update.args={/data/changes}")
    papers = random_papers(seed=0)
    with Machine(tmp_path, {"citewalk-rabbitmq:5672": "unused"}) as machine:
        write_jsonl(machine.volume("dumps") / "papers.jsonl", papers)
        worker = Pod(machine, objects, "walk-interactive")
        waiting = worker.start_container(*worker.inits)
        waiting.wait_for("Waiting for a corpus")
        assert waiting.popen.poll() is None
        Pod(machine, objects, "import").start().succeed()
        waiting.succeed()
        imported = Corpus(machine.volume("citewalk-corpus")).open()
        assert 0 < imported.size < len(papers)
        write_jsonl(machine.volume("dumps") / "changes/new.jsonl", [{"id": "new", "title": "New"}])
        Pod(machine, objects, "update").start().succeed()
        assert Corpus(machine.volume("citewalk-corpus")).open().size == imported.size + 1
