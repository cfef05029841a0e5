"""Runs what a container would run as a local process, with its paths, ports and hosts mapped.

The entry point and the environment are the Dockerfile's. The code is this checkout's.
"""

import json
import os
import re
import shlex
import sys
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import httpx

from tests.support.processes import ROOT, Process, free_port, wait_until
from tests.support.tools import tool

_LAST_STAGE = (ROOT / "deploy/Dockerfile").read_text().rpartition("\nFROM ")[2]
_HTTP = httpx.Client(trust_env=False, headers={"Connection": "close"})
_PATH = re.compile(r"(?<![^ ])/[\w./-]+")


def _instructions(name):
    return re.findall(rf"^{name} (.*)", _LAST_STAGE, re.MULTILINE)


ENTRYPOINT = json.loads(_instructions("ENTRYPOINT")[-1])
IMAGE_ENV = dict(it.split("=", 1) for line in _instructions("ENV") for it in shlex.split(line))
IMAGE_FILES = {
    words[1]: ROOT / words[0] for words in map(str.split, _instructions("COPY")) if len(words) == 2
}


class Container(Process):
    """`mounts` maps its paths to local ones, and `hosts` maps HOST:PORT to a loopback URL."""

    def __init__(self, log, command, env, mounts, hosts):
        self._mounts, self._hosts = IMAGE_FILES | mounts, hosts
        self.ports = defaultdict(free_port)
        env = {name: self._local(it) for name, it in (IMAGE_ENV | env).items() if name != "PATH"}
        env["PATH"] = f"{Path(sys.executable).parent}:{tool('tini').parent}:{os.defpath}"
        # `env -i` keeps out whatever the tests themselves were started with.
        settings = [f"{name}={value}" for name, value in env.items()]
        super().__init__(["env", "-i", *settings, *map(self._local, command)], log, cwd=log.parent)

    def _local(self, text):
        if "://" in text:
            url = urlsplit(text)
            return self._hosts[f"{url.hostname}:{url.port}"]
        if address := re.fullmatch(r"[\d.]+:(\d+)", text):
            return f"127.0.0.1:{self.ports[int(address[1])]}"
        return _PATH.sub(lambda path: self._local_path(Path(path[0])), text)

    def _local_path(self, path):
        for mount, local in self._mounts.items():
            if path.is_relative_to(mount):
                return str(local / path.relative_to(mount))
        raise AssertionError(f"{path} is neither in the image nor on a volume")

    def signal_all(self, number):
        """By session, because tini gives its child a process group of its own."""
        for process in Path("/proc").glob("[0-9]*"):
            with suppress(ProcessLookupError):
                if os.getsid(int(process.name)) == self.popen.pid:
                    os.kill(int(process.name), number)

    def succeed(self):
        assert self.popen.wait(90) == 0, self.log.read_text()

    def get(self, port, path):
        """The reply, or None while nothing listens."""
        assert self.popen.poll() is None, self.log.read_text()
        with suppress(httpx.TransportError):
            return _HTTP.get(f"http://127.0.0.1:{self.ports[port]}{path}")
        return None

    def wait_until_ok(self, port, path):
        assert port in self.ports, f"the command does not listen on {port}"
        wait_until(lambda: (reply := self.get(port, path)) and reply.is_success)


class Machine:
    """Starts containers, keeps their volumes, and kills whatever is left at the end."""

    def __init__(self, folder, hosts):
        self.folder, self.hosts = folder, hosts
        self.started = []

    def volume(self, name, files=None):
        (folder := self.folder / "volumes" / name).mkdir(parents=True, exist_ok=True)
        for file, content in (files or {}).items():
            (folder / file).write_text(content)
        return folder

    def start(self, name, command, env, mounts):
        log = self.folder / f"{name}-{len(self.started)}.log"
        self.started.append(Container(log, command, env, mounts, self.hosts))
        return self.started[-1]

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for container in self.started:
            container.kill()
