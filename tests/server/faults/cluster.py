"""One of each service, so that none can cover for another, with a proxy on every link."""

import sys
from contextlib import suppress
from pathlib import Path

from tests.server.faults.rigged import BUSY
from tests.support.proxy import Proxy

RIGGED = [sys.executable, "-m", "tests.server.faults.rigged"]
WORKERS = ("interactive worker", "bulk worker")
SERVICES = ("gateway", *WORKERS)
LINKS = [
    ("client", "gateway"),
    *((service, "broker") for service in SERVICES),
    ("gateway", "database"),
    ("bulk worker", "database"),
]
PROCESSES = 2


class Cluster:
    def __init__(self, stack, updates, work_seconds):
        self.stack, self.updates, self.running, self.gateways = stack, updates, {}, []
        self._work_seconds = work_seconds
        self.hold_switch = stack.services.folder / "hold"
        self.twice_switch = stack.services.folder / "twice"
        self._ports = {
            "gateway": None,
            "broker": stack.broker.port,
            "database": stack.database.port,
        }
        self.links = {link: Proxy(self._ports[link[1]]) for link in LINKS}
        self.address = f"127.0.0.1:{self.links['client', 'gateway'].port}"

    def close(self):
        for proxy in self.links.values():
            proxy.close()

    def start(self, name):
        services = self.stack.services
        env = {
            "RIGGED_TWICE_SWITCH": str(self.twice_switch),
            "RIGGED_HOLD_SWITCH": str(self.hold_switch),
            "RIGGED_WORK_SECONDS": str(self._work_seconds),
            "CITEWALK_LOG_FORMAT": "json",
        }
        for server in ("broker", "database"):
            if proxy := self.links.get((name, server)):
                setting, port = f"CITEWALK_{server.upper()}_URL", self._ports[server]
                env[setting] = services.env[setting].replace(f":{port}/", f":{proxy.port}/")
        if name == "gateway":
            self.running[name] = gateway = services.gateway(env=env, command=RIGGED)
            self.links["client", "gateway"].target_port = int(gateway.address.rpartition(":")[2])
            self.gateways.append(gateway)
        else:
            lane = ["--bulk"] * (name == "bulk worker")
            command = ["worker", "--concurrency", PROCESSES, *lane]
            self.running[name] = services.start(*command, env=env, command=RIGGED)

    def busy(self, name):
        """The worker's processes that are at work."""
        found = []
        for pid in self.running[name].children():
            with suppress(OSError):
                found += [pid] * (Path(f"/proc/{pid}/comm").read_text().strip() == BUSY)
        return found

    def news(self, name):
        """A function that gives what the service has logged from now on."""
        log = self.running[name].log
        start = log.stat().st_size

        def read():
            with log.open("rb") as file:
                file.seek(start)
                return file.read().decode(errors="replace")

        return read

    def exited(self):
        return [name for name, it in self.running.items() if it.popen.poll() is not None]
