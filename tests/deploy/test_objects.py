"""How the rendered objects fit together, which an API server does not check."""

import base64
import json
import re
from itertools import product
from urllib.parse import urlsplit

from citewalk.core import limits
from citewalk.methods.base import FAMILIES
from citewalk.server.gateway.server import GRACE_SECONDS
from citewalk.server.queues.topology import queue_for
from tests.support.chart import containers, environment, part_of

POOLS = {f"{it[0]}-{it[1]}": it for it in product(FAMILIES, ("interactive", "bulk"))}
del POOLS["catalog-bulk"]
SERVICES = {"gateway", *POOLS}


def main(objects, part):
    return containers(objects.pods()[part])[-1]


def test_each_family_and_lane_has_workers_and_a_scaler_on_its_queue(render):
    objects = render("everything")
    assert {part_of(it) for it in objects.of("Deployment")} == SERVICES
    for part, (family, lane) in POOLS.items():
        arguments = main(objects, part)["args"]
        assert arguments[:3] == ["worker", "--family", family]
        assert ("--bulk" in arguments) == (lane == "bulk")
        deployment, scaler = objects.one("Deployment", part), objects.one("ScaledObject", part)
        assert scaler["spec"]["scaleTargetRef"]["name"] == deployment["metadata"]["name"]
        assert "replicas" not in deployment["spec"], "an upgrade would undo the scaling"
        [trigger] = scaler["spec"]["triggers"]
        assert trigger["metadata"]["queueName"] == queue_for(family, lane).name
        access = objects.one("TriggerAuthentication", "broker")
        assert trigger["authenticationRef"]["name"] == access["metadata"]["name"]


def test_a_family_overrides_only_its_own_settings(render):
    objects = render("everything")
    fewest = {part_of(it): it["spec"]["minReplicaCount"] for it in objects.of("ScaledObject")}
    usual = {part: 1 if lane == "bulk" else 2 for part, (_, lane) in POOLS.items()}
    assert fewest == usual | {"walk-interactive": 4, "context-bulk": 0}
    walk, other = (main(objects, f"{it}-interactive")["resources"] for it in ("walk", "fusion"))
    assert (walk["limits"], other["limits"]) == ({"memory": "16Gi"}, {"memory": "4Gi"})
    assert walk["requests"] == other["requests"]


def test_each_selector_finds_its_own_pods(render, configuration):
    objects = render(configuration)
    assert {part_of(it) for it in objects.of("PodDisruptionBudget")} == SERVICES
    for it in objects.of("Deployment", "PodDisruptionBudget", "Service"):
        selector = it["spec"]["selector"]
        wanted = set(objects.pods()) if part_of(it) == "metrics" else {part_of(it)}
        assert objects.selected(selector.get("matchLabels", selector)) == wanted


def test_only_importing_updating_and_cleaning_can_write_the_corpus(render):
    access = {
        (part, mount["readOnly"])
        for part, pod in render("everything").pods().items()
        for container in containers(pod)
        for mount in container["volumeMounts"]
        if mount["name"] == "corpus"
    }
    writers = ("import", "update", "clean")
    assert access == {*((part, False) for part in writers), *((part, True) for part in POOLS)}


def test_a_volume_for_one_node_keeps_its_pods_together(render):
    objects, users = render("trial"), {"import", "clean", *POOLS}
    for part in users:
        affinity = objects.pods()[part]["spec"]["affinity"]["podAffinity"]
        [term] = affinity["requiredDuringSchedulingIgnoredDuringExecution"]
        assert objects.selected(term["labelSelector"]["matchLabels"]) == users


def test_an_existing_claim_replaces_the_charts_own(render):
    objects = render("default", "corpus.existingClaim=ours")
    volumes = [it for pod in objects.pods().values() for it in pod["spec"]["volumes"]]
    claims = {it["persistentVolumeClaim"]["claimName"] for it in volumes if it["name"] == "corpus"}
    assert (claims, objects.of("PersistentVolumeClaim")) == ({"ours"}, [])


def test_services_have_time_to_finish(render):
    objects = render("default")
    grace = {it: objects.pods()[it]["spec"]["terminationGracePeriodSeconds"] for it in SERVICES}
    sleep = main(objects, "gateway")["lifecycle"]["preStop"]["sleep"]["seconds"]
    assert grace.pop("gateway") > sleep + GRACE_SECONDS
    assert min(grace.values()) > limits.LONGEST_DEADLINE_SECONDS


def open_ports(objects, direction):
    """By part, for those that some policy closes in this direction."""
    ports = {}
    for policy in (it["spec"] for it in objects.of("NetworkPolicy")):
        if direction.title() in policy["policyTypes"]:
            rules = policy.get(direction, [])
            assert direction == "egress" or all(rule["from"] for rule in rules)
            for part in objects.selected(policy["podSelector"]["matchLabels"]):
                ports.setdefault(part, set()).update(it["port"] for r in rules for it in r["ports"])
    return ports


def test_policies_open_only_what_is_used(render):
    objects = render("trial")
    served = {"gateway": {50051, 8765}, "rabbitmq": {5672}, "postgresql": {5432}}
    inward, outward = open_ports(objects, "ingress"), open_ports(objects, "egress")
    for part in objects.pods():
        assert inward[part] == {9090} | served.get(part, set())
        if part in ("import", "rabbitmq", "postgresql"):
            assert not outward[part]
        else:
            assert outward[part] >= {53, 5432, 5672}


def test_no_peers_means_nobody(render):
    objects = render("default", "networkPolicy.clients=null", "networkPolicy.monitoring=null")
    assert open_ports(objects, "ingress") == {part: set() for part in objects.pods()}


def test_credentials_are_only_in_secrets(render, configuration):
    objects = render(configuration)
    secrets = [it for data in objects.secrets().values() for it in data.values()]
    assert bool(secrets) == (configuration == "trial")
    rest = json.dumps([it for it in objects if it["kind"] != "Secret"])
    for secret in secrets:
        assert json.dumps(secret)[1:-1] not in rest
        assert base64.b64encode(secret.encode()).decode() not in rest
    assert not re.search(r"amqps?://|postgres(ql)?://|://[^\"/]*@|PRIVATE KEY", rest)
    for pod in objects.pods().values():
        for variable in (it for container in containers(pod) for it in container["env"]):
            if re.search("URL|PASS", variable["name"]):
                assert "secretKeyRef" in variable["valueFrom"]


def test_the_trials_urls_lead_to_its_servers(render):
    objects = render("trial")
    gateway = environment(main(objects, "gateway"), objects.secrets())
    for name, part, user, password in [
        ("CITEWALK_BROKER_URL", "rabbitmq", "RABBITMQ_DEFAULT_USER", "RABBITMQ_DEFAULT_PASS"),
        ("CITEWALK_DATABASE_URL", "postgresql", "POSTGRES_USER", "POSTGRES_PASSWORD"),
    ]:
        url, service = urlsplit(gateway[name]), objects.one("Service", part)
        server = environment(main(objects, part), objects.secrets())
        assert (url.username, url.password) == (server[user], server[password])
        assert url.hostname == service["metadata"]["name"]
        assert url.port == service["spec"]["ports"][0]["port"]
