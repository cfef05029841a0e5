"""Does a kubelet's part for the chart's pods, with local processes for containers."""

from tests.support.chart import containers, environment
from tests.support.containers import ENTRYPOINT


class Pod:
    def __init__(self, machine, objects, part):
        self.machine, self.part = machine, part
        self.secrets = objects.secrets()
        template = objects.pods()[part]
        *self.inits, self.main = containers(template)
        self.volumes = {it["name"]: self._volume(it) for it in template["spec"]["volumes"]}
        self.ports = {it["name"]: it["containerPort"] for it in self.main.get("ports", [])}

    def start(self):
        for container in self.inits:
            self.start_container(container).succeed()
        self.process = self.start_container(self.main)
        return self.process

    def start_container(self, container):
        command = [*container.get("command", ENTRYPOINT), *container.get("args", [])]
        mounts = {it["mountPath"]: self.volumes[it["name"]] for it in container["volumeMounts"]}
        return self.machine.start(self.part, command, environment(container, self.secrets), mounts)

    def wait_for_probes(self):
        for name in ("startupProbe", "readinessProbe", "livenessProbe"):
            probe = self.main[name]["httpGet"]
            self.process.wait_until_ok(self.ports[probe["port"]], probe["path"])

    def address(self, service, name="grpc"):
        """Where one of the Service's ports leads."""
        [port] = [it for it in service["spec"]["ports"] if it["name"] == name]
        return f"127.0.0.1:{self.process.ports[self.ports[port['targetPort']]]}"

    def _volume(self, volume):
        if claim := volume.get("persistentVolumeClaim"):
            return self.machine.volume(claim["claimName"])
        files = {}
        if secret := volume.get("secret"):
            data = self.secrets[secret["secretName"]]
            files = {it["path"]: data[it["key"]] for it in secret["items"]}
        return self.machine.volume(f"{self.part}-{volume['name']}", files)
