"""The chart before a real kube-apiserver, under the restricted Pod Security profile."""

import json
from copy import deepcopy
from pathlib import Path

import pytest

from tests.support.chart import CHART, CONFIGURATIONS, Objects
from tests.support.kubernetes import ApiServer

DRY_RUN = "--dry-run=server"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    definitions = Objects.parse(Path(__file__).with_name("definitions.yaml").read_text())
    with ApiServer(tmp_path_factory.mktemp("kubernetes")) as server:
        server.create(definitions)
        server.add_restricted_namespace("library")
        server.run("kubectl", "wait", "--for=condition=Established", "crd", "--all")
        yield server


def as_pods(objects):
    """The profile is enforced on pods. A workload only gets a warning."""
    return [
        {
            "apiVersion": "v1",
            "kind": "Pod",
            "metadata": {"name": part, "namespace": "library", **template["metadata"]},
            "spec": deepcopy(template["spec"]),
        }
        for part, template in objects.pods().items()
    ]


def test_every_object_and_pod_is_admitted(server, render, configuration):
    objects = render(configuration)
    wanted = [*objects, *as_pods(objects)]
    assert server.create(wanted, DRY_RUN).count(" created ") == len(wanted)


def test_the_longest_release_name_fits(server, render):
    objects = render("everything", release="x" * 53)
    assert server.create(objects, DRY_RUN).count(" created ") == len(objects)
    assert max(len(f"keda-hpa-{it['metadata']['name']}") for it in objects) <= 63


def test_the_server_would_refuse_a_careless_pod(server, render):
    root, misspelt, *_ = as_pods(render("default"))
    root["spec"]["securityContext"]["runAsUser"] = 0
    misspelt["spec"]["volume"] = []
    complaints = server.create([root, misspelt], DRY_RUN, ok=False)
    assert 'violates PodSecurity "restricted' in complaints
    assert 'unknown field "spec.volume"' in complaints


def test_a_trial_installs_upgrades_and_leaves_nothing(server):
    def release(action, *flags):
        # Nothing here would run the migration's Job, and Helm would wait for it.
        return server.run("helm", action, "citewalk", *flags, "--namespace=trial", "--no-hooks")

    def stored():
        kinds = "secrets,jobs,deployments,persistentvolumeclaims"
        ours = ["--namespace=trial", "--selector=app.kubernetes.io/name=citewalk"]
        found = server.run("kubectl", "get", kinds, *ours, "--output=json")
        return Objects(json.loads(found)["items"])

    server.add_restricted_namespace("trial")
    trial = [CHART, *CONFIGURATIONS["trial"]]
    notes = release("install", *trial)
    before = stored()
    assert before.secrets()["citewalk-trial"]["token"] not in notes

    release("upgrade", *trial, "--set=gateway.replicas=2")
    assert stored().one("Job", "import") == before.one("Job", "import")

    release("upgrade", *trial, "--set=image.tag=next")
    after = stored()
    assert after.secrets() == before.secrets()
    assert after.pods()["import"]["spec"]["containers"][0]["image"] == "citewalk:next"

    release("uninstall")
    assert stored() == []
