"""A plain HTTP port for Prometheus and for probes. It holds nothing of any user's."""

import logging
import os
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from socket import AF_INET, AF_INET6
from typing import TypeAlias

from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, generate_latest

from citewalk.core.address import cannot_listen, split_address
from citewalk.server.telemetry.logs import announce

Probe: TypeAlias = Callable[[], str | None]
"""Gives what is wrong, if anything is."""

log = logging.getLogger(__name__)


@contextmanager
def monitor(
    address: str | None, registry: CollectorRegistry, *, live: Probe, ready: Probe
) -> Iterator[None]:
    if address is None:
        yield
        return
    host, port = split_address(address)
    probes = {"/livez": live, "/readyz": ready}

    class Handler(BaseHTTPRequestHandler):
        timeout = 10

        def do_GET(self) -> None:
            path = self.path.partition("?")[0]
            if path == "/metrics":
                self._send(HTTPStatus.OK, generate_latest(registry), CONTENT_TYPE_LATEST)
            elif path not in probes:
                self._send(HTTPStatus.NOT_FOUND, b"Ask for /metrics, /livez or /readyz.\n")
            elif problem := probes[path]():
                self._send(HTTPStatus.SERVICE_UNAVAILABLE, f"{problem}\n".encode())
            else:
                self._send(HTTPStatus.OK, b"ok\n")

        def _send(self, status: HTTPStatus, body: bytes, kind: str = "text/plain") -> None:
            self.send_response(status)
            self.send_header("Content-Type", kind)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    class Server(ThreadingHTTPServer):
        address_family = AF_INET6 if host.startswith("[") else AF_INET

        def handle_error(self, *_: object) -> None:
            log.warning("The monitor could not answer: %r", sys.exception())

    try:
        server = Server((host.strip("[]"), port), Handler)
    except OSError:
        raise cannot_listen(host, port, "--monitor") from None
    # A worker's child that outlived it would hold the port.
    os.register_at_fork(after_in_child=server.socket.close)
    threading.Thread(target=server.serve_forever, name="monitor", daemon=True).start()
    announce(f"Metrics and probes on {host}:{server.server_port}")
    with server:
        try:
            yield
        finally:
            server.shutdown()
