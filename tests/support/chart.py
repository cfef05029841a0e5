"""The Helm chart, and ways into the objects that it renders."""

import base64

import yaml

from tests.support.processes import ROOT

CHART = ROOT / "deploy/chart"
CONFIGURATIONS = {
    "default": [],
    "trial": ["--values", CHART / "values-trial.yaml"],
    "everything": ["--values", ROOT / "tests/deploy/everything.yaml"],
}


class Objects(list):
    @classmethod
    def parse(cls, text):
        return cls(filter(None, yaml.load_all(text, yaml.CSafeLoader)))

    def of(self, *kinds):
        return [it for it in self if it["kind"] in kinds]

    def one(self, kind, part):
        [found] = [it for it in self.of(kind) if part_of(it) == part]
        return found

    def pods(self):
        """The pod template of each workload, by its part."""
        workloads = self.of("Deployment", "Job", "CronJob")
        return {
            part_of(it): it["spec"].get("jobTemplate", it)["spec"]["template"] for it in workloads
        }

    def secrets(self):
        return {it["metadata"]["name"]: decoded(it) for it in self.of("Secret")}

    def selected(self, labels):
        """The parts whose pods have these labels."""
        pods = self.pods()
        return {part for part in pods if labels.items() <= pods[part]["metadata"]["labels"].items()}


def part_of(item):
    return item["metadata"]["labels"]["app.kubernetes.io/component"]


def decoded(secret):
    return {key: base64.b64decode(value).decode() for key, value in secret["data"].items()}


def containers(pod):
    """In the order in which they run."""
    return [*pod["spec"].get("initContainers", []), *pod["spec"]["containers"]]


def environment(container, secrets):
    def value(name, key):
        return secrets[name][key]

    return {
        it["name"]: it["value"] if "value" in it else value(**it["valueFrom"]["secretKeyRef"])
        for it in container["env"]
    }
