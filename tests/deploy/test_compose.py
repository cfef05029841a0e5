"""The Compose file, as Compose reads it, and its commands as local processes."""

import json
import re
import secrets
from graphlib import TopologicalSorter
from pathlib import Path
from urllib.parse import urlsplit

import pytest

import citewalk
from tests.support.containers import ENTRYPOINT, Machine
from tests.support.corpora import import_papers, random_papers
from tests.support.processes import ROOT, cli_json
from tests.support.tools import run_tool

SEED = "10.1002/asi.4630240406"
ENV = {
    it: secrets.token_hex() for it in ("RABBITMQ_PASSWORD", "POSTGRES_PASSWORD", "CITEWALK_TOKEN")
}


def read(home, env, ok=True):
    files = ["--file", ROOT / "deploy/compose.yaml", "--env-file", "/dev/null"]
    return run_tool("docker-compose", *files, "config", "--format=json", home=home, env=env, ok=ok)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    return json.loads(read(tmp_path_factory.mktemp("compose"), ENV))


def start(machine, project, name):
    service = project["services"][name]
    mounts = {path: machine.volume(f"{name}-tmp") for path in service["tmpfs"]}
    mounts |= {it["target"]: machine.volume(it["source"]) for it in service.get("volumes", [])}
    for it in service.get("configs", []):
        files = {it["source"]: project["configs"][it["source"]]["content"]}
        mounts[it["target"]] = machine.volume("configs", files) / it["source"]
    command = [*(service["entrypoint"] or ENTRYPOINT), *service["command"]]
    return machine.start(name, command, service["environment"], mounts)


@pytest.mark.parametrize("name", ENV)
def test_no_credential_has_a_default(tmp_path, name):
    assert name in read(tmp_path, ENV | {name: ""}, ok=False)


def test_only_the_gateway_is_published_and_on_loopback(project):
    services = project["services"]
    ports = [(name, it["host_ip"]) for name in services for it in services[name].get("ports", [])]
    assert set(ports) == {("gateway", "127.0.0.1")}


def test_it_builds_from_the_repositorys_root(project):
    build = project["services"]["gateway"]["build"]
    assert Path(build["context"]) == ROOT
    assert (ROOT / build["dockerfile"]).is_file()


def test_starting_again_leaves_a_corpus_alone(project, tmp_path):
    with Machine(tmp_path, {}) as machine:
        report = import_papers(machine.volume("corpus"), random_papers(seed=0))
        start(machine, project, "sample").succeed()
        assert (machine.volume("corpus") / "CURRENT").read_text().strip() == report.snapshot


def test_its_services_answer_and_finish_a_job(project, tmp_path, rabbitmq, postgresql):
    rabbitmq.delete_queues()
    hosts = {"rabbitmq:5672": rabbitmq.url, "postgresql:5432": postgresql.new_database()}
    services = project["services"]
    order = TopologicalSorter({name: it.get("depends_on", {}) for name, it in services.items()})
    with Machine(tmp_path, hosts) as machine:
        running = {}
        for name in (it for it in order.static_order() if "build" in services[it]):
            running[name] = start(machine, project, name)
            if "healthcheck" not in services[name]:
                running.pop(name).succeed()
        for name, container in running.items():
            url = urlsplit(re.search("http://[^']+", services[name]["healthcheck"]["test"][-1])[0])
            container.wait_until_ok(url.port, url.path)

        server = f"127.0.0.1:{running['gateway'].ports[services['gateway']['ports'][0]['target']]}"
        with citewalk.connect(server, token=ENV["CITEWALK_TOKEN"]) as client:
            assert client.recommend(SEED) == citewalk.open(machine.volume("corpus")).recommend(SEED)
        job = ["evaluate", "--method=cf", "--min-references=10", "--sample=8", "--server", server]
        assert cli_json(*job, env=ENV)["methods"]["cf"]["recall@10"] > 0
        assert [container.stop() for container in running.values()] == [0, 0, 0]
