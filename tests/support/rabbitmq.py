"""A private RabbitMQ on loopback, which shares nothing with any other on the machine."""

import os
import shutil
from pathlib import Path

from kombu import Connection

from citewalk.methods.base import FAMILIES
from citewalk.server.queues.topology import queue_for
from tests.support.processes import ROOT, Process, free_port, wait_until

# Not the wrappers on the PATH, which switch user and folder. The first that exists is the default.
SERVERS = {
    "tools": ROOT / ".tools/lib/rabbitmq/sbin/rabbitmq-server",
    "debian": Path("/usr/lib/rabbitmq/bin/rabbitmq-server"),
    "4": ROOT / ".tools/rabbitmq4/lib/rabbitmq/sbin/rabbitmq-server",
}


class RabbitMQ:
    def __init__(self, folder, build=None):
        self.folder = folder
        scripts = [SERVERS[build]] if build else SERVERS.values()
        self.script = next((path for path in scripts if path.exists()), None)
        package = "rabbitmq4" if build == "4" else "rabbitmq-server"
        assert self.script, f"RabbitMQ is not installed: run scripts/install-tools {package}"
        self.port = port = free_port()
        epmd_port = free_port()
        self.url = f"amqp://guest:guest@127.0.0.1:{port}/"
        (folder / "rabbitmq.conf").write_text(
            f"listeners.tcp.1 = 127.0.0.1:{port}\n"
            "distribution.listener.interface = 127.0.0.1\n"
            "log.console = true\n"
        )
        (folder / "plugins").write_text("[].\n")
        (folder / "env.conf").touch()
        self.env = {
            "HOME": str(folder),
            # Each build has its own Erlang.
            "PATH": f"{self.script.parents[3] / 'bin'}:{os.environ['PATH']}",
            "ERL_EPMD_PORT": str(epmd_port),
            "ERL_AFLAGS": "-start_epmd false -kernel inet_dist_use_interface {127,0,0,1}",
            "RABBITMQ_NODENAME": f"citewalk{port}@localhost",
            "RABBITMQ_DIST_PORT": str(free_port()),
            "RABBITMQ_CONFIG_FILE": str(folder / "rabbitmq.conf"),
            "RABBITMQ_CONF_ENV_FILE": str(folder / "env.conf"),
            "RABBITMQ_ENABLED_PLUGINS_FILE": str(folder / "plugins"),
            "RABBITMQ_MNESIA_BASE": str(folder / "data"),
            "RABBITMQ_LOG_BASE": str(folder / "log"),
        }
        self.server = None

    def __enter__(self):
        epmd = [shutil.which("epmd", path=self.env["PATH"]), "-address", "127.0.0.1"]
        self.epmd = Process([*epmd, "-port", self.env["ERL_EPMD_PORT"]], self.folder / "epmd.log")
        try:
            self.start()
        except BaseException:
            self.__exit__()
            raise
        return self

    def __exit__(self, *_):
        if self.server:
            self.server.kill()
        self.epmd.kill()

    def start(self):
        self.server = Process([self.script], self.folder / "server.log", self.env, cwd=self.folder)
        self.server.wait_for("Server startup complete")

    @property
    def version(self):
        return self.server.wait_for(r"Starting RabbitMQ (\S+)")[1]

    def stop(self):
        self.server.stop()

    def queue_state(self, family, lane):
        with Connection(self.url) as connection:
            queue = queue_for(family, lane)(connection.default_channel)
            queue.declare()
            return queue.queue_declare(passive=True)

    def delete_queues(self):
        with Connection(self.url) as connection:
            for family in FAMILIES:
                for lane in ("interactive", "bulk"):
                    connection.default_channel.queue_delete(queue_for(family, lane).name)

    def wait_for_consumers(self, family, lane, count):
        wait_until(lambda: self.queue_state(family, lane).consumer_count == count)
